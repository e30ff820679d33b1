import type { Narrowing } from "../hub/locate.ts";
import type { ShellCall, ShellTools } from "../mcp/gateway/shell.ts";
import type { Operation, RequestOf } from "../runtime/operations.ts";
import type { ErrorCode, Problem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";

// The daemon's socket carries lines of JSON. The caller sends a `Hello`, and the daemon a `Verdict`. If that is
// "accepted", a `Reply` follows, and after the reply to `serve`, MCP in both directions. Every release has to keep
// `version`, `stop` and the verdict as they are, since that is how one replaces another.

export type Ask =
  | { ask: "serve"; only?: string; clientName?: string }
  | ({ ask: "call" } & ShellCall)
  | ({ ask: "tools" } & ShellTools)
  | { ask: "search"; text: string; limit?: number }
  | { ask: "runtime"; operation: Operation; request: RequestOf<Operation> }
  /** The model proxy is to stay up, and to read `${VAR}` in this caller's environment. */
  | { ask: "wake" }
  /** A one-time link to the app, which then acts as this caller. */
  | { ask: "link" }
  | { ask: "status" }
  | { ask: "stop" };

export interface Caller extends Narrowing {
  targets?: string[];
}

export type Hello = Ask & { version: string; host: Host; caller: Caller };

/** A daemon that is "leaving" has done nothing, and ends the connection when it has gone. */
export type Verdict = "accepted" | "leaving";

export type Reply = { result: unknown; error?: undefined } | { error: Problem & { code: ErrorCode } };

export interface Status {
  pid: number;
  url: string;
  /** Where `--host` has it listen besides. */
  hostUrl?: string;
  version: string;
  /** It was started by hand, and stays until it is stopped. */
  isForeground: boolean;
}
