import type { Said, Step } from "../steps.ts";
import type { Agent } from "../types.ts";
import { type Context, overflow } from "./context.ts";
import { pinnedIn } from "./levels.ts";
import { shortenedText } from "./results.ts";

/** Sets the room that is left beside what no compaction can take away. Throws if there is none. */
export async function measure(context: Context, steps: Step[]) {
  const pinnedTokens = await context.tokensOf([...pinnedIn(steps)]);
  const base = context.fixed + pinnedTokens;
  if (base > context.most)
    throw overflow(`the prompt, the tools and the task take ${base} tokens, and the window has ${context.window}`);
  context.room = Math.max(context.aim - base, Math.floor(Math.min(context.most - base, context.aim) / 2));
  return { base, pinnedTokens };
}

/** A prompt that could never be sent is not kept, or it would fail every later one. */
export async function addPrompt({ context, history }: Agent, prompt: Said): Promise<void> {
  await measure(context, [...history.steps, prompt]);
  history.add(prompt);
}

/** Adds a note of the harness's. One that is too large is treated as a result would be. */
export async function tell({ context, history }: Agent, text: string | undefined, most = Infinity): Promise<void> {
  if (!text) return;
  await measure(context, history.steps);
  history.add({ kind: "note", text: await shortenedText(text, Math.min(most, context.resultRoom), context) });
}
