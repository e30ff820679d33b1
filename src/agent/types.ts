import type { Media } from "../models/message.ts";
import type { Run } from "../system/run.ts";
import type { Fields } from "../system/values.ts";
import type { Context } from "./compaction/context.ts";
import type { Matcher } from "./gates/rules.ts";
import type { Subject } from "./gates/subject.ts";
import type { History } from "./history.ts";
import type { Hooks } from "./hooks/hooks.ts";
import type { Model } from "./model.ts";
import type { Session } from "./session.ts";

export const LEAD = "lead";

/** One conversation with a model: the lead's, a subagent's or a teammate's. */
export interface Agent {
  name: string;
  role: "lead" | "subagent" | "teammate";
  session: Session;
  model: Model;
  tools: Map<string, Tool>;
  hooks: Hooks[];
  history: History;
  context: Context;
  maxTurns: number;
  /** Its definition's `disallowedTools`. */
  denies: Matcher[];
  /** Why its definition rules a call out. */
  forbids?: (use: Use) => string | undefined;
}

export interface Output {
  text: string;
  media?: Media[];
  isError?: boolean;
  /** It holds instructions, which compaction keeps for as long as their turn. */
  isLasting?: boolean;
}

export interface Calling {
  agent: Agent;
  run: Run;
  /** What the gate has judged. */
  subject: Subject | undefined;
}

export interface Tool<Input = Fields> {
  name: string;
  description: string;
  /** JSON Schema of an object. */
  schema: Fields;
  /** What rules and hooks call it besides. A hook is told the first. */
  aliases?: string[];
  /** It needs no rule, though a rule can still forbid it. */
  isFree?: boolean;
  /** Such calls run side by side. */
  isReadOnly?(input: Input, session: Session): boolean;
  /** Though it only reads, the calls after it may depend on it. */
  runsAlone?: boolean;
  /** Stands in for the check against `schema`. Throws, or gives the input to use. */
  check?(input: Fields): Input;
  /** For a tool that only stands for another, which is then the one that is judged and run. */
  standsFor?(input: Input): Promise<Use>;
  /** What a rule's pattern is matched against. */
  subject?(input: Input, session: Session): Subject;
  /** What it throws goes back to the model as a failed result. */
  run(input: Input, calling: Calling): Promise<string | Output> | string | Output;
}

/** A call whose arguments have been checked. */
export interface Use {
  tool: Tool;
  input: Fields;
  subject?: Subject;
}
