import type { Failure } from "../models/failure.ts";
import { isMedia, textPart } from "../models/wire/media.ts";
import type { Step, Turn } from "./steps.ts";

/** A refusal that only another history can cure. */
interface Cure {
  knows(failure: Failure): boolean;
  /** The same steps if it has nothing to change. */
  apply(steps: Step[]): Step[];
  /** What the model has done, for a warning. */
  says: string;
}

function inTurns(applies: (turn: Turn) => boolean, change: (turn: Turn) => Turn): Cure["apply"] {
  const isHit = (step: Step): step is Turn => step.kind === "turn" && applies(step);
  return (steps) => (steps.some(isHit) ? steps.map((step) => (isHit(step) ? change(step) : step)) : steps);
}

const NO_IMAGE = textPart("[The provider has refused an image, so this one is no longer shown.]");

export const CURES: Cure[] = [
  {
    // A provider may bind signed reasoning to all the messages before it, which compaction changes.
    knows: ({ kind, message }) => kind === "bad-request" && /signature|thinking.{0,20} block/i.test(message),
    apply: inTurns(
      ({ parts }) => parts.some(({ type }) => type === "reasoning"),
      (turn) => ({ ...turn, parts: turn.parts.filter(({ type }) => type !== "reasoning") }),
    ),
    says: "refused its earlier reasoning, which is left out from here on",
  },
  {
    knows: ({ kind, status, message }) => kind === "bad-request" && (status === 413 || /image/i.test(message)),
    apply: inTurns(
      ({ results }) => results.some(({ content }) => content.some(isMedia)),
      (turn) => ({
        ...turn,
        results: turn.results.map((result) => ({
          ...result,
          content: result.content.map((part) => (isMedia(part) ? NO_IMAGE : part)),
        })),
      }),
    ),
    says: "refused an image, so those that were read so far are left out",
  },
  {
    // Gemini sends this in place of the call.
    knows: ({ message }) => message.includes("MALFORMED_FUNCTION_CALL"),
    apply: (steps) => [
      ...steps,
      { kind: "note", text: "Your last call was malformed. Make it again, with valid JSON and less in it." },
    ],
    says: "made a malformed call, and was told so",
  },
];
