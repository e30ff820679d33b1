// The types that the `loadout` export publishes. They import nothing, and have to keep working.

type Json = Record<string, unknown>;

export interface AgentTool {
  name: string;
  description: string;
  /** JSON Schema of an object, against which each call is checked. */
  input?: Json;
  /** Its calls may then run side by side. */
  readOnly?: boolean;
  /** What it returns or throws goes to the model. Like any tool, it needs a rule in `allow`. */
  run(input: Json, context: { agent: string; signal: AbortSignal }): unknown;
}

/** Each value is text. `context` goes to the model, and `ask` has the user asked about a call. */
export interface HookVerdict {
  block?: string;
  ask?: string;
  context?: string;
}

type AgentHook<Event> = (event: Event & { agent: string }) => Promise<HookVerdict | void> | HookVerdict | void;

export interface AgentHooks {
  /** A block refuses the prompt. */
  promptSubmit?: AgentHook<{ prompt: string }>;
  /** A block is the call's result. */
  beforeTool?: AgentHook<{ tool: string; input: Json }>;
  afterTool?: AgentHook<{ tool: string; input: Json; result: string; isError: boolean }>;
  /** A block goes to the model, which has to go on. */
  stop?: AgentHook<{ result: string; isRepeat: boolean }>;
}

/** `agent` is `lead`, or the name of a subagent or a teammate. A later release may add types. */
export type AgentEvent = { agent: string } & (
  | { type: "start"; run_id: string }
  | { type: "text" | "warning"; text: string }
  /** The reply that was streaming has broken off, and its text does not count. */
  | { type: "discard" }
  | { type: "call"; id: string; tool: string; input: Json }
  | { type: "result"; id: string; tool: string; text: string; is_error: boolean }
  | {
      type: "compaction";
      level: "messages" | "old_results" | "large_results" | "summary";
      before: number;
      after: number;
    }
);

export interface AgentQuestion {
  agent: string;
  tool: string;
  input: Json;
  /** Why it is asked. */
  reason: string;
}

/** `always` holds for the same command, file or tool until the run ends. */
export type AgentAsk = (
  question: AgentQuestion,
  signal: AbortSignal,
) => Promise<boolean | "always"> | boolean | "always";

/** The same from the CLI, the daemon's API and the library. */
export interface AgentOptions {
  /** `provider/model` or an alias. Defaults to the resumed run's, else to the one in loadout.yaml. */
  model?: string;
  /** The `run_id` of a saved run, or `last`, whose conversation goes on. */
  resume?: string;
  /** Rules such as `write_file` or `bash(git *)`. */
  allow?: string[];
  deny?: string[];
  /** For each agent. */
  maxTurns?: number;
  /** Input and output of all agents, cached or not. */
  maxTokens?: number;
  /** US dollars. */
  maxCost?: number;
  /** The model's, in tokens. */
  window?: number;
  /** A list of tasks that the project's runs share. */
  tasks?: string;
  /** Milliseconds after which an idle teammate leaves. */
  idleTimeout?: number;
  tools?: AgentTool[];
  hooks?: AgentHooks;
  /** Decides a call that no rule does. Without it, such a call is denied. */
  ask?: AgentAsk;
  onEvent?: (event: AgentEvent) => void;
}
