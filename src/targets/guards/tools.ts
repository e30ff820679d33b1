import { HOOK_EVENTS, type HookEvent } from "../../hub/hooks.ts";
import type { Scope } from "../../hub/items.ts";

/**
 * How a tool keeps hooks: `nested` is Claude Code's list of matchers with their handlers, `flat` a list of handlers,
 * `file` a JSON file for each hook, and `plugin` a JavaScript module for each.
 */
export type HookForm = "nested" | "flat" | "file" | "plugin";

export type RuleForm = "claude" | "qwen" | "gemini" | "codex" | "opencode";

/** A tool whose hook payloads and permission rules are confirmed. Paths start at its own folder. */
export interface Guarded {
  id: string;
  /** Its folder in a project. The user's is the catalogue's `root`. */
  folder: string;
  form: HookForm;
  /** The config file or, for a form with a file for each hook, their folder. */
  hooks: string;
  /** Its own name for each event that it is confirmed for. */
  events: Partial<Record<HookEvent, string>>;
  /** The folder of the adapter. None for a tool that takes Claude Code's hooks as they are. */
  adapter?: string;
  /** Its own matcher for each of Claude Code's tools. Without one, the adapter is started for every call. */
  matchers?: Record<string, string>;
  /** Only these tools' payloads are confirmed. */
  only?: string[];
  /** Claude Code's tools whose work it does in the shell, or where no hook sees it. */
  lacks?: string[];
  /** The handler's key that holds the hook's name. */
  label?: string;
  timeout?: (milliseconds: number) => number;
  /** A hook can make it ask the user. */
  canAsk?: true;
  /** Its own permission rules. With `isLeaky` they miss some spellings of a command, so the adapter backs them up. */
  rules?: { form: RuleForm; path?: string; scopes?: Scope[]; isLeaky?: true };
}

const same = (events: readonly HookEvent[]) => Object.fromEntries(events.map((event) => [event, event]));
const COMMON_EVENTS = same(["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"]);
const seconds = (milliseconds: number) => Math.ceil(milliseconds / 1000);

export const CLAUDE: Guarded = {
  id: "claude-code",
  folder: ".claude",
  form: "nested",
  hooks: "settings.json",
  events: same(HOOK_EVENTS),
  label: "statusMessage",
  timeout: seconds,
  rules: { form: "claude", path: "settings.json" },
};

export const COPILOT: Guarded = {
  id: "copilot-cli",
  folder: ".github",
  form: "file",
  hooks: "hooks",
  events: COMMON_EVENTS,
  adapter: "hooks",
  matchers: { Bash: "Bash", Read: "Read", Edit: "Edit", Write: "Write|Edit" },
  timeout: seconds,
  canAsk: true,
};

/** From its documentation, which gives the arguments of no tool but the shell. */
export const CURSOR: Guarded = {
  id: "cursor",
  folder: ".cursor",
  form: "flat",
  hooks: "hooks.json",
  events: { PreToolUse: "preToolUse" },
  adapter: ".",
  matchers: { Bash: "Shell" },
  only: ["Bash"],
  timeout: seconds,
};

export const CODEX: Guarded = {
  id: "codex",
  folder: ".codex",
  form: "nested",
  hooks: "hooks.json",
  events: COMMON_EVENTS,
  adapter: ".",
  matchers: { Bash: "Bash", Edit: "apply_patch", Write: "apply_patch" },
  lacks: ["Read", "Grep", "Glob", "WebFetch", "WebSearch"],
  label: "statusMessage",
  timeout: seconds,
  rules: { form: "codex", path: "rules/loadout.rules", isLeaky: true },
};

const GEMINI_MATCHERS = { Bash: "run_shell_command", Read: "read_file", Write: "write_file" };

/** Claude Code comes first: what others get depends on what they will find in its file. */
export const GUARDED: Guarded[] = [
  CLAUDE,
  CODEX,
  {
    id: "gemini-cli",
    folder: ".gemini",
    form: "nested",
    hooks: "settings.json",
    events: {
      ...same(["SessionStart", "SessionEnd"]),
      UserPromptSubmit: "BeforeAgent",
      PreToolUse: "BeforeTool",
      PostToolUse: "AfterTool",
      Stop: "AfterAgent",
    },
    adapter: ".",
    matchers: { ...GEMINI_MATCHERS, Edit: "replace" },
    label: "name",
    timeout: Math.ceil,
    // It does not load a project's policies.
    rules: { form: "gemini", path: "policies/loadout.toml", scopes: ["user"], isLeaky: true },
  },
  {
    id: "opencode",
    folder: ".opencode",
    form: "plugin",
    hooks: "plugins",
    events: same(["PreToolUse", "PostToolUse"]),
    adapter: ".",
    rules: { form: "opencode" },
  },
  {
    id: "qwen-code",
    folder: ".qwen",
    form: "nested",
    hooks: "settings.json",
    // A headless run ends without SessionEnd.
    events: { ...COMMON_EVENTS, SessionEnd: undefined },
    adapter: ".",
    matchers: { ...GEMINI_MATCHERS, Edit: "edit" },
    label: "name",
    // It reads 1000 and over as milliseconds.
    timeout: (milliseconds) => (seconds(milliseconds) < 1000 ? seconds(milliseconds) : Math.ceil(milliseconds)),
    canAsk: true,
    rules: { form: "qwen", path: "settings.json" },
  },
  COPILOT,
  {
    id: "pi",
    folder: ".pi",
    form: "plugin",
    hooks: "extensions",
    events: same(["UserPromptSubmit", "PreToolUse", "PostToolUse"]),
    adapter: ".",
    canAsk: true,
  },
  CURSOR,
];

export const ADAPTER_FILE = "loadout.mjs";
/** Beside the adapter. It does not end in `.json`, since Copilot CLI reads every such file there as hooks. */
export const CHECKS_FILE = "loadout.permissions";
