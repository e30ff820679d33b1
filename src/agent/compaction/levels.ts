import { isMedia, textPart } from "../../models/wire/media.ts";
import { sumBy } from "../../system/values.ts";
import type { Step, Turn } from "../steps.ts";
import type { Context } from "./context.ts";
import { shortened, shortenedText } from "./results.ts";

// The first three levels of compaction, which need no model. Each gives new steps, and changes none.

/** A window holds one message for this many of its tokens, within these bounds. */
const MESSAGES = { tokens: 400, least: 50, most: 500 };
/** A cut for too many messages spares this many of the user's. */
const PROMPTS_SPARED = 10;
/** The results of this many turns are not old. */
const RECENT_TURNS = 3;

const isTurn = (step: Step): step is Turn => step.kind === "turn";
const isPrompt = ({ kind }: Step) => kind === "prompt";
const isLasting = (step: Step) => step.kind === "prompt" && !step.isPassing;
const messagesIn = (step: Step) => (isTurn(step) && step.results.length > 0 ? 2 : 1);

/** The task, and in a chat the latest prompt too. No level touches these. */
export const pinnedIn = (steps: Step[]) =>
  new Set([steps.find(isLasting), steps.findLast(isPrompt)].flatMap((step) => step ?? []));

/** Level 1: the oldest steps, if there are too many messages. Half go at once, since each cut costs the provider's cache. */
export function surplus(steps: Step[], window: number): Set<Step> {
  const most = Math.min(MESSAGES.most, Math.max(MESSAGES.least, window / MESSAGES.tokens));
  const dropped = new Set<Step>();
  let count = sumBy(steps, messagesIn);
  if (count <= most) return dropped;
  const spared = new Set([...pinnedIn(steps), ...steps.filter(isLasting).slice(-PROMPTS_SPARED)]);
  for (const step of steps) {
    if (count <= most / 2) break;
    if (spared.has(step) || step.kind === "summary" || step.kind === "gap") continue;
    dropped.add(step);
    count -= messagesIn(step);
  }
  return dropped;
}

/** Tokens for a turn's results together, for its attachments, and for what the model itself said. */
type Rooms = { results: number; media: number; said?: number };

async function shortenedTurn(
  turn: Turn,
  { results: room, media, said = Infinity }: Rooms,
  context: Context,
): Promise<Turn> {
  const [parts, results]: [Turn["parts"], Turn["results"]] = [[], []];
  let mediaLeft = Math.floor(media / context.mediaTokens);
  for (const result of turn.results) {
    const isSpared = room === 0 && result.isLasting;
    results.push(
      isSpared ? result : await shortened(result, Math.floor(room / turn.results.length), context, mediaLeft),
    );
    mediaLeft -= results.at(-1)!.content.filter(isMedia).length;
  }
  for (const part of turn.parts) {
    const text = part.type === "text" && said < Infinity ? await shortenedText(part.text, said, context) : undefined;
    parts.push(part.type === "text" && text !== undefined && text !== part.text ? textPart(text) : part);
  }
  const isSame =
    results.every((one, at) => one === turn.results[at]) && parts.every((one, at) => one === turn.parts[at]);
  return isSame ? turn : { ...turn, parts, results };
}

/** Shortens one turn after another, until the steps are within `goal` tokens. */
async function shortening(steps: Step[], turns: Turn[], rooms: (turn: Turn) => Rooms, goal: number, context: Context) {
  const changed = new Map<Step, Step>();
  let tokens = await context.tokensOf(steps);
  for (const turn of turns) {
    if (tokens <= goal) break;
    const shorter = await shortenedTurn(turn, rooms(turn), context);
    if (shorter === turn) continue;
    changed.set(turn, shorter);
    tokens -= (await context.tokensOf([turn])) - (await context.tokensOf([shorter]));
  }
  return changed.size > 0 ? steps.map((step) => changed.get(step) ?? step) : steps;
}

/** Level 2: old results give way to their files' paths, the oldest first. */
export const withoutOldResults = (steps: Step[], goal: number, context: Context) =>
  shortening(steps, steps.filter(isTurn).slice(0, -RECENT_TURNS), () => ({ results: 0, media: 0 }), goal, context);

/** Level 3: what is recent and too large for `room` is cut to a preview. The last turn, which is unread, keeps the most. */
export function withoutLargeResults(steps: Step[], goal: number, room: number, context: Context): Promise<Step[]> {
  const recent = steps.filter(isTurn).slice(-RECENT_TURNS);
  const rooms = (turn: Turn) =>
    turn === recent.at(-1)
      ? { results: room * 0.3, media: room * 0.7, said: room * 0.5 }
      : { results: room * 0.08, media: 0 };
  return shortening(steps, recent, rooms, goal, context);
}
