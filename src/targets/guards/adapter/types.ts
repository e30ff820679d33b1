import type { Hook } from "../../../hub/hooks.ts";
import type { Check } from "../checks.ts";

export type { Check };

/** A hook as the adapter is told of it. */
export type HookJob = Omit<Hook, "event"> & { event: string };
export type Job = HookJob | "permissions";

/** A call's arguments. Only those that the adapter reads are named. */
export interface Input {
  [key: string]: unknown;
  command?: string;
  edits?: Input[];
  input?: string;
  patchText?: string;
  prompt?: string;
  url?: string;
}

/** What a tool says of an event. */
export interface Payload {
  cwd: string;
  hook_event_name?: string;
  session_id?: string;
  tool_name?: string;
  /** Text is a patch. */
  tool_input?: Input | string;
  tool_response?: unknown;
  tool_result?: unknown;
  mcp_context?: { server_name: string; tool_name: string };
  prompt?: string;
  source?: string;
  reason?: string;
}

/** A call as Claude Code would have made it. */
export interface Call {
  name: string;
  input: Input;
  /** For a server's tool that is called through Loadout's gateway: that call. */
  through?: Call;
}

/** What a shell line runs, and the files that it plainly reads or writes. */
export interface ShellUse {
  commands: string[];
  /** Where the last `cd` led, from the tool's working directory. */
  folder: string;
  Read: Set<string>;
  Write: Set<string>;
}

/** How a hook's command ended. No code if it was killed. */
export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** A hook's JSON on stdout. */
export interface Reply {
  continue?: boolean;
  decision?: string;
  reason?: string;
  stopReason?: string;
  hookSpecificOutput?: {
    permissionDecision?: string;
    permissionDecisionReason?: string;
    additionalContext?: string;
    updatedInput?: unknown;
  };
}

/** Each value is the text for the model or the user. An empty verdict lets the call pass. */
export type Verdict = Partial<Record<"block" | "ask" | "context" | "error", string>>;

/** Patterns for OpenCode's `permission.bash`. */
export interface BashRules {
  allow: string[];
  ask: string[];
}

/** The file of rules beside the adapter. Only OpenCode's has `bash`. */
export interface Checks {
  deny: Check[];
  ask: Check[];
  bash?: BashRules;
}
