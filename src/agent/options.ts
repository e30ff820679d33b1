import type { Limits } from "./budget.ts";
import type { CodeHooks } from "./hooks/from-code.ts";
import type { CodeTool } from "./tools/from-code.ts";
import type { AgentEvent, Ask } from "./types.ts";

export const DEFAULTS = { maxTurns: 1000, subagentTurns: 50, idleTimeout: 60_000 };

/** The same from the CLI, the daemon's API and the library. */
export interface AgentOptions extends Limits {
  /** Defaults to the model of the run that is resumed, else to the hubs' own. */
  model?: string;
  /** A run's id, or `last`. */
  resume?: string;
  allow?: string[];
  deny?: string[];
  /** For each agent. */
  maxTurns?: number;
  /** The lead's model's window, in tokens. */
  window?: number;
  /** The name of a list of tasks that the project's runs share. */
  tasks?: string;
  /** Milliseconds after which an idle teammate leaves. */
  idleTimeout?: number;
  tools?: CodeTool[];
  hooks?: CodeHooks;
  ask?: Ask;
  onEvent?: (event: AgentEvent) => void;
}
