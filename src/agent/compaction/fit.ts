import type { Run } from "../../system/run.ts";
import { fire } from "../hooks/hooks.ts";
import type { AgentEvent } from "../published.ts";
import type { Step } from "../steps.ts";
import type { Agent } from "../types.ts";
import { overflow } from "./context.ts";
import { older, summarized, without } from "./gaps.ts";
import { surplus, withoutLargeResults, withoutOldResults } from "./levels.ts";
import { measure, tell } from "./room.ts";

/**
 * Shares of the history's room. A level aims well below the limit, or the next turn would compact again. A cut for too
 * many messages is summarized if it is `weighty`, both as a share and in tokens.
 */
const SHARES = { goal: 0.6, enough: 0.8, tail: 0.3, summary: 0.25, weighty: 0.1 };
/** In tokens. Less than `worth` is not worth a model's call, and `marks` is for the notes that stand for a gap. */
const SUMMARY = { most: 4000, worth: 200, weighty: 2000, marks: 200 };

type Level = Extract<AgentEvent, { type: "compaction" }>["level"];

export interface Fitted {
  /** Of the whole request. */
  tokens: number;
  /** The history as it was, if some of it went with no summary. */
  beforeLoss?: Step[];
}

/** Compacts the history as far as it needs, cheapest level first. `mustShrink` is for a request that the provider has refused. */
export async function fitHistory(agent: Agent, run: Run, mustShrink: boolean): Promise<Fitted> {
  const { name, context, history, session } = agent;
  const { base, pinnedTokens } = await measure(context, history.steps);
  let { steps } = history;
  let tokens = (await context.tokensOf(steps)) - pinnedTokens;
  let beforeLoss: Step[] | undefined;
  const room = mustShrink ? Math.min(context.room, tokens / 2) : context.room;

  async function take(level: Level, next: Step[]): Promise<void> {
    if (next === steps) return;
    const before = base + tokens;
    [steps, tokens] = [next, (await context.tokensOf(next)) - pinnedTokens];
    run.span.log("info", `compacted (${level}) from ${before} to ${base + tokens} tokens`);
    session.emit({ agent: name, type: "compaction", level, before, after: base + tokens });
  }

  const budget = Math.floor(Math.min(SUMMARY.most, room * SHARES.summary));
  async function withSummary(dropped: Set<Step>, whole: Step[]): Promise<Step[]> {
    const originals = whole.filter((_, at) => dropped.has(steps[at]!));
    const cut = await summarized(agent, { steps, dropped, originals, budget }, run);
    if (cut.isLoss) beforeLoss = history.steps;
    return cut.steps;
  }

  async function withFewerMessages(): Promise<Step[]> {
    const dropped = surplus(steps, context.window);
    if (dropped.size === 0) return steps;
    if ((await context.tokensOf([...dropped])) < Math.max(SUMMARY.weighty, room * SHARES.weighty))
      return without(agent, steps, dropped);
    return withSummary(new Set([...dropped, ...steps.filter(({ kind }) => kind === "summary")]), steps);
  }

  async function withNewestOnly(whole: Step[]): Promise<Step[]> {
    const free = mustShrink ? room : context.safe - base;
    const dropped = await older(agent, steps, room * SHARES.tail, free - budget - SUMMARY.marks);
    const isNeeded = base + tokens > context.most || (await context.tokensOf([...dropped])) >= SUMMARY.worth;
    return dropped.size > 0 && isNeeded ? withSummary(dropped, whole) : steps;
  }

  if (context.compacts) {
    await take("messages", await withFewerMessages());
    if (tokens > room) {
      const [whole, goal] = [steps, pinnedTokens + room * SHARES.goal];
      await take("old_results", await withoutOldResults(steps, goal, context));
      if (tokens > room * SHARES.enough)
        await take("large_results", await withoutLargeResults(steps, goal, room, context));
      if (tokens > room * SHARES.enough) await take("summary", await withNewestOnly(whole));
    }
  }
  let total = base + tokens;
  if (steps !== history.steps) {
    const gap = (some: Step[]) => some.find(({ kind }) => kind === "gap");
    const hasLeftOut = gap(steps) !== gap(history.steps);
    history.replace(steps);
    const { context: said } = hasLeftOut ? await fire("afterCompaction", { agent, run }) : {};
    const left = context.most - context.fixed - (await context.tokensOf(steps)) - SUMMARY.marks;
    if (left > 0) await tell(agent, said, left);
    total = context.fixed + (await context.tokensOf(history.steps));
  }
  if (total <= context.most) return { tokens: total, beforeLoss };
  const why = context.compacts ? "even when compacted" : "and auto_compaction is off";
  throw overflow(`the request takes ${total} tokens ${why}, and the window has ${context.window}`);
}
