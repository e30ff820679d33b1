import { LoadoutError } from "../../system/errors.ts";
import { type Run, warn } from "../../system/run.ts";
import { fire } from "../hooks/hooks.ts";
import type { AgentEvent } from "../published.ts";
import { type Said, type Step, transcriptOf } from "../steps.ts";
import type { Agent } from "../types.ts";
import { overflow } from "./context.ts";
import { pinnedIn, surplus, withoutLargeResults, withoutOldResults } from "./levels.ts";
import { measure, tell } from "./room.ts";
import { summarize } from "./summary.ts";

/** Shares of the history's room. A level aims well below the limit, or the next turn would compact again. */
const SHARES = { goal: 0.6, enough: 0.8, tail: 0.3, summary: 0.25 };
/** In tokens. Less than `worth` is not worth a model's call, and `marks` is for the notes that stand for a gap. */
const SUMMARY = { least: 40, most: 4000, worth: 200, marks: 200 };

type Level = Extract<AgentEvent, { type: "compaction" }>["level"];

/** Leaves steps out. They go to a file, and a note in their place says where. */
function without({ name, context }: Agent, steps: Step[], dropped: Set<Step>, whole = [...dropped], summary?: string) {
  const text = whole.filter(({ kind }) => kind !== "gap").map(transcriptOf);
  const path = context.folder.append(`${name}-history.md`, `${text.join("\n")}\n`);
  const lastTurn = steps.findLast(({ kind }) => kind === "turn");
  const advice =
    dropped.has(lastTurn!) && steps.lastIndexOf(lastTurn!) > steps.findLastIndex(({ kind }) => kind === "prompt");
  const gap = `Earlier messages are left out here${advice ? ", your last turn too, so do less at a time" : ""}. They are in ${path}`;
  const marks: Said[] = [{ kind: "gap", text: gap }];
  if (summary !== undefined) marks.unshift({ kind: "summary", text: `Summary of the earlier messages:\n${summary}` });
  const goes = (step: Step) => dropped.has(step) || step.kind === "gap";
  return steps.filter((step) => !goes(step)).toSpliced(steps.findIndex(goes), 0, ...marks);
}

/** All but the pinned steps and the newest. The last turn is unread, and stays if it takes no more than `forLast`. */
async function older({ context }: Agent, steps: Step[], forTail: number, forLast: number): Promise<Set<Step>> {
  const pinned = pinnedIn(steps);
  const loose = steps.filter((step) => !pinned.has(step));
  const lastTurn = loose.findLastIndex(({ kind }) => kind === "turn");
  let [from, tokens] = [loose.length, 0];
  for (; from > 0 && loose[from - 1]!.kind !== "gap" && loose[from - 1]!.kind !== "summary"; from -= 1) {
    tokens += await context.tokensOf([loose[from - 1]!]);
    if (tokens > (from > lastTurn ? Math.max(forTail, forLast) : forTail)) break;
  }
  return new Set(loose.slice(0, from));
}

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

  /** `whole` has the same steps before their results were shortened, which is what the summarizer gets to read. */
  async function summarized(whole: Step[]): Promise<Step[]> {
    const budget = Math.floor(Math.min(SUMMARY.most, room * SHARES.summary));
    const free = mustShrink ? room : context.safe - base;
    const dropped = await older(agent, steps, room * SHARES.tail, free - budget - SUMMARY.marks);
    const fits = base + tokens <= context.most;
    if (dropped.size === 0 || (fits && (await context.tokensOf([...dropped])) < SUMMARY.worth)) return steps;
    const originals = whole.filter((_, at) => dropped.has(steps[at]!));
    await fire("beforeSummary", { agent, run });
    try {
      if (budget < SUMMARY.least) throw new LoadoutError("limit", "the window has no room for one");
      const task = [...pinnedIn(steps)].map((step) => (step as Said).text).join("\n\n");
      return without(agent, steps, dropped, originals, await summarize(agent, task, originals, budget, run));
    } catch (error) {
      if (!(error instanceof LoadoutError)) throw error;
      warn(run, `earlier messages were left out with no summary: ${error.message}`);
      beforeLoss = history.steps;
      // The summary before is better than none, if there is room for it.
      for (const step of dropped)
        if (step.kind === "summary" && (await context.tokensOf([step])) <= budget + SUMMARY.least) dropped.delete(step);
      return dropped.size > 0 ? without(agent, steps, dropped, originals) : steps;
    }
  }

  if (context.compacts) {
    const tooMany = surplus(steps, context.window);
    if (tooMany.size > 0) await take("messages", without(agent, steps, tooMany));
    if (tokens > room) {
      const [whole, goal] = [steps, pinnedTokens + room * SHARES.goal];
      await take("old_results", await withoutOldResults(steps, goal, context));
      if (tokens > room * SHARES.enough)
        await take("large_results", await withoutLargeResults(steps, goal, room, context));
      if (tokens > room * SHARES.enough) await take("summary", await summarized(whole));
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
