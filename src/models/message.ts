import type { Format } from "../hub/providers.ts";
import type { Fields } from "../system/values.ts";
import type { Failure } from "./failure.ts";

// The one form of a conversation, which the proxy, the runtime and the agent share. It is plain JSON.

/** What a provider wants back unchanged: a signature, encrypted reasoning. No other provider may be sent it. */
export interface Seal {
  /** `provider/model`. Left out where the client's own format holds it bare, and nobody knows who made it. */
  origin?: string;
  format: Format;
  data: Fields;
}

export type Text = { type: "text"; text: string; seal?: Seal };
/** An image or a document, as base64 or by address. */
export type Media = { type: "media"; mime?: string; data?: string; url?: string; name?: string };
export type Reasoning = { type: "reasoning"; text: string; seal?: Seal };
/** `input` is JSON text, as the model wrote it. */
export type Call = { type: "call"; id: string; name: string; input: string; seal?: Seal };
export type Result = { type: "result"; id: string; content: (Text | Media)[]; isError?: boolean };
export type Part = Text | Media | Reasoning | Call | Result;

export interface Message {
  role: "system" | "user" | "assistant";
  parts: Part[];
}

export interface ToolDefinition {
  name: string;
  description?: string;
  schema: Fields;
  /** Whether the provider is to hold the model to the schema. */
  strict?: boolean;
  /** How a Responses client knows this tool, where that is not as a plain function of this name. */
  declared?: { type: "function" | "custom" | "local_shell" | "tool_search"; name: string; namespace?: string };
}

export type Effort = "none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";

export interface ModelRequest {
  model: string;
  stream: boolean;
  messages: Message[];
  tools: ToolDefinition[];
  toolChoice?: "auto" | "none" | "required" | { name: string };
  maxTokens?: number;
  temperature?: number;
  topP?: number;
  stop?: string[];
  /** False allows one call a turn. */
  parallelCalls?: boolean;
  /** As the caller put it, in a level or in tokens. With neither, the model reasons as much as it likes. */
  reasoning?: { effort?: Effort; budget?: number };
  /** The reply is to be JSON. */
  output?: { schema?: Fields; name?: string; strict?: boolean };
  /** False once the images have been replaced by a note, for a model that refuses them. */
  images?: false;
  /** The same for every request of one conversation. */
  conversation?: string;
  /** A Chat client's stream has usage only on request. */
  wantsUsage?: boolean;
  /** What the client sent that only its own vendor can serve, such as `web_search`. */
  leftOut?: string[];
  /** Keys of a skill's request that only a provider in the Chat format is sent, such as `seed`. */
  chatOnly?: Fields;
}

/** The four do not overlap. `reasoning` is a part of `output`. */
export interface Usage {
  fresh: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  reasoning?: number;
}

export type StopReason = "done" | "tools" | "length" | "stop-sequence" | "refused";

/** A reply is `start`, then blocks, then exactly one `end` or `error`. Blocks of calls may interleave. An `error` may come first. */
export type ModelEvent =
  | { type: "start"; id: string; model: string }
  | { type: "text" | "reasoning" | "input"; block: number; delta: string }
  | { type: "call"; block: number; id: string; name: string }
  | { type: "seal"; block: number; seal: Seal }
  | { type: "end"; reason: StopReason; usage?: Usage; stopSequence?: string }
  | { type: "error"; failure: Failure };

export interface Reply {
  id: string;
  model: string;
  parts: Part[];
  reason: StopReason;
  usage?: Usage;
  stopSequence?: string;
}
