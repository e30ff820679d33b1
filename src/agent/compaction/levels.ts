import { sumBy } from "../../system/values.ts";
import type { Step, Turn } from "../steps.ts";
import type { Context } from "./context.ts";
import { NOTE_TOKENS, shortened } from "./results.ts";

// The first three levels of compaction, which need no model. Each gives new steps, and changes none.

/** A window holds one message for this many of its tokens, within these bounds. */
const MESSAGES = { tokens: 400, least: 50, most: 500 };
/** A cut for too many messages spares this many of the user's. */
const PROMPTS_SPARED = 10;
/** The results of this many turns are not old. */
const RECENT_TURNS = 3;

const isTurn = (step: Step): step is Turn => step.kind === "turn";
const isPrompt = ({ kind }: Step) => kind === "prompt";
const messagesIn = (step: Step) => (isTurn(step) && step.results.length > 0 ? 2 : 1);

/** The task, and in a chat the latest prompt too. No level touches these. */
export const pinnedIn = (steps: Step[]) =>
  new Set([steps.find(isPrompt), steps.findLast(isPrompt)].flatMap((step) => step ?? []));

/** Level 1: the oldest steps, if there are too many messages. Half go at once, since each cut costs the provider's cache. */
export function surplus(steps: Step[], window: number): Set<Step> {
  const most = Math.min(MESSAGES.most, Math.max(MESSAGES.least, window / MESSAGES.tokens));
  const dropped = new Set<Step>();
  let count = sumBy(steps, messagesIn);
  if (count <= most) return dropped;
  const spared = new Set([...pinnedIn(steps), ...steps.filter(isPrompt).slice(-PROMPTS_SPARED)]);
  for (const step of steps) {
    if (count <= most / 2) break;
    if (spared.has(step) || step.kind === "summary" || step.kind === "gap") continue;
    dropped.add(step);
    count -= messagesIn(step);
  }
  return dropped;
}

/** Shortens the results of one turn after another, until the steps are within `goal` tokens. */
async function shortening(steps: Step[], turns: Turn[], room: (turn: Turn) => number, goal: number, context: Context) {
  const changed = new Map<Step, Step>();
  let tokens = await context.tokensOf(steps);
  for (const turn of turns) {
    if (tokens <= goal) break;
    const results: Turn["results"] = [];
    for (const result of turn.results) results.push(await shortened(result, room(turn), context));
    if (results.every((result, at) => result === turn.results[at])) continue;
    changed.set(turn, { ...turn, results });
    tokens -= (await context.tokensOf([turn])) - (await context.tokensOf([changed.get(turn)!]));
  }
  return changed.size > 0 ? steps.map((step) => changed.get(step) ?? step) : steps;
}

/** Level 2: old results give way to their files' paths, the oldest first. */
export const withoutOldResults = (steps: Step[], goal: number, context: Context) =>
  shortening(steps, steps.filter(isTurn).slice(0, -RECENT_TURNS), () => 0, goal, context);

/** Level 3: recent results that are too large for what is left are cut to a preview. The unread ones keep the most. */
export function withoutLargeResults(steps: Step[], goal: number, context: Context): Promise<Step[]> {
  const recent = steps.filter(isTurn).slice(-RECENT_TURNS);
  const room = (turn: Turn) =>
    Math.max(NOTE_TOKENS, Math.floor(goal / (turn === recent.at(-1) ? 2 : 8) / turn.results.length));
  return shortening(steps, recent, room, goal, context);
}
