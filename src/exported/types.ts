// The types of the `loadout` export. They import nothing, so that they can be published without the rest.

type Json = Record<string, unknown>;

export interface OpenOptions {
  /** The only hub, trusted as `--config` is. Without it, the user's hub and that of the project at `cwd`. */
  config?: string;
  /** Defaults to the process's. */
  cwd?: string;
  /** Takes the place of the process's variables, for references, `HOME` and `LOADOUT_STATE` alike. */
  env?: Record<string, string | undefined>;
}

export interface RunOptions {
  /** Who is asking. A canary gives one caller one version. */
  caller?: string;
  /** As `--inject-failure` takes them, such as `summarize:0.3`. */
  inject?: string[];
  /** For injected failures and for samples. */
  seed?: number;
  /** A W3C `traceparent`, whose trace this run joins. */
  traceparent?: string;
  signal?: AbortSignal;
}

export interface RenderOptions extends RunOptions {
  model?: string;
  window?: number;
}

/** What every run reports. */
export interface Account {
  trace_id: string;
  warnings: string[];
  /** Model calls. */
  turns: number;
  usage: { input: number; cache_read: number; cache_write: number; output: number };
}

export interface SkillResult<T = unknown> extends Account {
  result: T;
  version: string;
  cached: boolean;
}

export interface RenderedPrompt extends Account {
  messages: { role: string; content: string }[];
  tokens: number;
  estimated: boolean;
  /** `before` and `after` are tokens. `failed` is the strategy that `truncate` stood in for. */
  compactions: {
    parameter: string;
    strategy: string;
    before: number;
    after: number;
    failed?: string;
    reason?: string;
  }[];
  /** Null where none is known. */
  window: number | null;
  model?: string;
  version?: string;
}

/** A text, or messages with their tools. */
export interface Countable {
  model?: string;
  text?: string;
  messages?: unknown[];
  tools?: unknown[];
}

export interface TokenCount {
  tokens: number;
  estimated: boolean;
  tokenizer: string;
}

export interface SkillInfo {
  name: string;
  description: string;
  /** JSON Schema. */
  input: Json;
}

export interface HealthItem {
  item: string;
  status: "ready" | "unavailable";
  latency_ms?: number;
  warnings: string[];
  error?: { type: string; message: string };
}

export interface HubProblem {
  path: string;
  line?: number;
  message: string;
}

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
  | { type: "compaction"; level: string; before: number; after: number }
);

export interface AgentOptions extends RunOptions {
  /** `provider/model` or an alias. Defaults to the one in loadout.yaml. */
  model?: string;
  /** The `run_id` of a saved run, whose conversation goes on. */
  resume?: string;
  /** Rules such as `write_file` or `bash(git *)`. */
  allow?: string[];
  deny?: string[];
  maxTurns?: number;
  /** For the whole run. */
  maxTokens?: number;
  /** US dollars. */
  maxCost?: number;
  window?: number;
  /** A list of tasks that the project's runs share. */
  tasks?: string;
  /** Milliseconds after which an idle teammate leaves. */
  idleTimeout?: number;
  tools?: AgentTool[];
  hooks?: AgentHooks;
  /** Decides a call that no rule does. Without it, such a call is denied. */
  ask?: (
    question: { agent: string; tool: string; input: Json; reason: string },
    signal: AbortSignal,
  ) => Promise<boolean | "always"> | boolean | "always";
  onEvent?: (event: AgentEvent) => void;
}

export interface AgentResult extends Account {
  /** The last that the agent said. */
  result: string | null;
  /** `done`, `max_turns`, `token_budget`, `cost_budget`, `context_overflow`, `model_unavailable`, `aborted` and others. */
  stop_reason: string;
  run_id: string | null;
  /** `turns` counts the lead's replies, and this all requests. */
  model_calls: number;
  /** US dollars. Null where a price is not known. */
  cost: number | null;
  /** For every stop reason but `done`. */
  error?: { type: string; message: string };
}

/** A failed run throws a `LoadoutError`, with the run's `trace_id` and `warnings` in its `data`. */
export interface Runtime {
  callSkill<T = unknown>(name: string, input?: Json, options?: RunOptions): Promise<SkillResult<T>>;
  renderPrompt(name: string, data?: Json, options?: RenderOptions): Promise<RenderedPrompt>;
  /** Resolves however the agent stops. It throws only for a fault, such as an unknown model. */
  runAgent(task: string | undefined, options?: AgentOptions): Promise<AgentResult>;
  /** Its `model` may be one of the hub's aliases. */
  countTokens(what: Countable): Promise<TokenCount>;
  /** It starts nothing. */
  listSkills(): Promise<{ skills: SkillInfo[]; errors: HubProblem[] }>;
  /** Starts and checks every API, server, callable skill and prompt. */
  health(): Promise<{ items: HealthItem[]; errors: HubProblem[] }>;
  /** Interrupts agents, lets running calls finish for a few seconds, and ends the processes that it started. */
  close(): Promise<void>;
}
