import type { STRATEGIES } from "../hub/prompts.ts";
import type { Message, ToolDefinition } from "../models/message.ts";
import type { Run } from "../system/run.ts";
import type { Fields } from "../system/values.ts";

export type Strategy = (typeof STRATEGIES)[number];

export interface Summarizer {
  /** The most tokens of text that one call may be given. */
  room: number;
  summarize(text: string, maxTokens: number, run: Run): Promise<string>;
}

/** The space that messages have to fit, and the means to make them. */
export interface Fitting {
  /** Whose tokens are counted: `provider/model`, or a bare model. None gives an estimate. */
  model?: string;
  /** Infinity where nobody has stated one and the model's is not known. */
  window: number;
  /** The share of the window at which values are compacted, and to which they are brought down. */
  threshold: number;
  /** Tokens to keep free for the reply, where the caller has said how long that may be. */
  reserve?: number;
  /** When it is off, what passes the window is refused. */
  isOn: boolean;
  summarizer?: Summarizer;
}

/** What a prompt or a skill says of its model call. */
export interface FitWish {
  /** `provider/model`, or an alias. */
  model?: string;
  window?: number;
  maxTokens?: number;
  /** For a skill: the only providers that its values may be sent to, in lower case. */
  providers?: string[];
}

/** Messages as a function of values. Only the values are ever compacted. */
export interface Template {
  values: Fields;
  strategies: Record<string, Strategy>;
  /** A compacted list is still a list, and a compacted map a map, so that loops and lookups go on working. */
  render(values: Fields): Promise<Message[]>;
  tools?: ToolDefinition[];
  /** The values that are known to be shown once and as they are, which spares a trial render for each. */
  verbatim?: Set<string>;
}

export interface Compaction {
  parameter: string;
  strategy: Strategy;
  /** Tokens. */
  before: number;
  after: number;
  /** The strategy that failed, so that `truncate` stood in, and why. */
  failed?: Strategy;
  reason?: string;
}

export interface Fitted {
  messages: Message[];
  tokens: number;
  estimated: boolean;
  compactions: Compaction[];
}

export interface Rendered extends Fitted {
  name: string;
  version?: string;
  /** Behaviour that the declaration names. */
  model?: string;
  temperature?: number;
  maxTokens?: number;
  window: number;
  /** The messages as one text, which is what a skill's `render_prompt` gives. */
  text: string;
  /** For fitting it again, should a model call that holds it not fit. */
  template: Template;
}
