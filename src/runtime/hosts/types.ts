import type { SandboxMode } from "../../hub/runtime-policy.ts";
import type { Run } from "../../system/run.ts";
import type { Fields } from "../../system/values.ts";

/** All that decides how a skill's process is started. Calls with equal specs share warm processes. */
export interface HostSpec {
  /** `skill/NAME` */
  item: string;
  /** The declaration, for errors. */
  file: string;
  type: "python" | "node" | "subprocess";
  /** The working folder, which it may always read. */
  folder: string;
  hubDir: string;
  /** The folders in which `module` is looked for, in order. A kept copy of the last good code can stand first. */
  roots: string[];
  /** A dotted name, or a path with or without its ending. */
  module?: string;
  /** Without it, the module has to hold exactly one `Skill` class. */
  class?: string;
  command?: string[];
  /** As declared: a program's name or a path. */
  python?: string;
  /** The commands that it requires, which the sandbox lets it run wherever they live. */
  programs?: string[];
  /** Its declared variables, resolved. */
  env: Record<string, string>;
  project: string;
  /** Absolute paths, and host names with an optional port or a leading `*.`. */
  permissions: { read: string[]; write: string[]; network: string[] };
  sandbox: SandboxMode;
  /** How many processes may run it at once. Each takes one call at a time. */
  concurrency: number;
  /** Changes whenever its code does. */
  revision: string;
}

/** What a process that has loaded the skill can say of it. */
export interface Loaded {
  /** The source files below `roots` that it imported. None for a subprocess. */
  files: string[];
  isSandboxed: boolean;
  warnings: string[];
  pid: number;
}

/** A skill's requests to Loadout: by method, the params and the result. `log` is a notification, and the host's to handle. */
export interface Callbacks {
  /** Fails unless the skill has declared it, and it is of that kind. */
  "client.open": [{ kind: "api" | "mcp" | "skill"; name: string }, object];
  /** A Chat Completions request, and a `chat.completion`. */
  "api.chat": [{ api: string; request: Fields }, Fields];
  "api.request": [
    { api: string; method?: string; path?: string; params?: Fields; headers?: Fields; json?: unknown; text?: string },
    { status: number; headers: Fields; text: string },
  ];
  /** `server` may be a capability. The result is the tool's, with `text` for its text parts, and its structured keys on top. */
  "mcp.call": [{ server: string; tool: string; arguments?: Fields }, Fields];
  "mcp.tools": [{ server: string }, Fields[]];
  "skill.call": [{ skill: string; input?: Fields }, unknown];
  "prompt.render": [
    { name: string; values?: Fields },
    { text: string; messages: { role: string; content: string }[]; tokens: number; model?: string },
  ];
  /** `text`, or `messages` and `tools` in the Chat shape. */
  "tokens.count": [
    { text?: string; messages?: Fields[]; tools?: Fields[]; model?: string },
    { tokens: number; estimated: boolean },
  ];
  "cache.get": [{ key: string }, { found: boolean; value?: unknown }];
  "cache.set": [{ key: string; value: unknown; ttl?: number }, object];
  "cache.delete": [{ key: string }, object];
}

export interface Execution {
  input: Fields;
  config: Fields;
  /** Milliseconds, after which its process is ended. */
  timeout: number;
  run: Run;
  /** Both arguments are as the skill sent them. It rejects with an error for the skill. */
  callback(method: string, params: unknown, signal: AbortSignal): Promise<unknown>;
}

/** With these, a load also constructs the class, and code at import time can call back. */
export interface Preparation extends Pick<Execution, "config" | "callback"> {
  /** Files that have to compile, even if they are imported only during a call. */
  edited?: string[];
}
