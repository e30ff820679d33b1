// The types of the `loadout` export. They import only their like, so that they can be published without the rest.
import type { AgentOptions } from "../agent/published.ts";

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
  /** Whether `usage` and `cost` have Loadout's own count in them, of what no provider reported. */
  estimated: boolean;
  /** For every stop reason but `done` and `aborted`. */
  error?: { type: string; message: string };
}

/** A failed run throws a `LoadoutError`, with the run's `trace_id` and `warnings` in its `data`. */
export interface Runtime {
  callSkill<T = unknown>(name: string, input?: Json, options?: RunOptions): Promise<SkillResult<T>>;
  renderPrompt(name: string, data?: Json, options?: RenderOptions): Promise<RenderedPrompt>;
  /** Resolves however the agent stops. It throws only for a fault, such as an unknown model. */
  runAgent(task: string | undefined, options?: AgentOptions & RunOptions): Promise<AgentResult>;
  /** Its `model` may be one of the hub's aliases. */
  countTokens(what: Countable): Promise<TokenCount>;
  /** It starts nothing. */
  listSkills(): Promise<{ skills: SkillInfo[]; errors: HubProblem[] }>;
  /** Starts and checks every API, server, callable skill and prompt. */
  health(): Promise<{ items: HealthItem[]; errors: HubProblem[] }>;
  /** Interrupts agents, lets running calls finish for a few seconds, and ends the processes that it started. */
  close(): Promise<void>;
}
