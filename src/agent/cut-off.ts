import { textOf } from "../models/wire/media.ts";
import type { Step } from "./steps.ts";

export const MOST_CONTINUATIONS = 3;
export const GO_ON = "Your reply was cut off at the output limit. Go on exactly where it stopped, and repeat nothing.";

/** The text of the last reply, with the pieces before it that it goes on from. */
export function lastAnswer(steps: Step[]): string {
  let text = "";
  let goesOn = true;
  for (const step of steps.toReversed()) {
    if (step.kind === "prompt" || (step.kind === "turn" && (!goesOn || step.results.length > 0))) break;
    if (step.kind === "turn") [text, goesOn] = [textOf(step.parts) + text, false];
    else goesOn ||= step.text === GO_ON;
  }
  return text;
}

/** What there is of a reply that was cut off, and is yet to go on. */
export function begunIn(steps: Step[]): string {
  const since = steps.slice(steps.findLastIndex(({ kind }) => kind === "turn" || kind === "prompt") + 1);
  return since.some((step) => step.kind === "note" && step.text === GO_ON) ? lastAnswer(steps) : "";
}
