import type { Message, Result } from "../models/message.ts";
import type { Block } from "../models/reply.ts";
import { callsIn, textOf, textPart } from "../models/wire/media.ts";

// A history is a list of steps. A reply and the results of its calls are one step, so no cut can part them.

/** A `note` comes from the harness. A `summary` and a `gap` stand for steps that are gone. */
export interface Said {
  kind: "prompt" | "note" | "summary" | "gap";
  text: string;
  /** A prompt that counts only until the next, as a teammate's task does. */
  isPassing?: boolean;
}

export interface Kept extends Result {
  /** The file that has all of it, once it has been shortened. */
  savedAt?: string;
  /** It holds instructions, which do not grow old. */
  isLasting?: boolean;
}

export interface Turn {
  kind: "turn";
  parts: Block[];
  /** In the order of the calls. */
  results: Kept[];
}

export type Step = Said | Turn;

/** Sets what the harness says apart from what the user or a tool does. */
export const fromHarness = (text: string) => `<harness>\n${text}\n</harness>`;

export function messagesOf(step: Step): Message[] {
  if (step.kind !== "turn") {
    const text = step.kind === "prompt" ? step.text : fromHarness(step.text);
    return [{ role: "user", parts: [textPart(text)] }];
  }
  const reply: Message = { role: "assistant", parts: step.parts };
  return step.results.length > 0 ? [reply, { role: "user", parts: step.results }] : [reply];
}

/** For a reader: the summarizer, the agent itself or its user. */
export function transcriptOf(step: Step): string {
  if (step.kind !== "turn") return `## ${step.kind === "prompt" ? "User" : "Harness"}\n${step.text}\n`;
  const calls = callsIn(step.parts).map(({ name, input }, at) => {
    const { content = [], isError = false } = step.results[at] ?? {};
    return `### ${name} ${input}\n${isError ? "Failed: " : ""}${textOf(content)}`;
  });
  return `${["## Agent", textOf(step.parts), ...calls].filter(Boolean).join("\n")}\n`;
}
