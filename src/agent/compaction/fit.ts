import { LoadoutError } from "../../system/errors.ts";
import { type Run, warn } from "../../system/run.ts";
import { fire } from "../hooks/hooks.ts";
import type { AgentEvent } from "../published.ts";
import { type Said, type Step, transcriptOf } from "../steps.ts";
import type { Agent } from "../types.ts";
import { overflow } from "./context.ts";
import { pinnedIn, surplus, withoutLargeResults, withoutOldResults } from "./levels.ts";
import { summarize } from "./summary.ts";

/** Shares of the history's room. A level aims well below the limit, or the next turn would compact again. */
const SHARES = { goal: 0.6, enough: 0.8, tail: 0.3, lastTurn: 0.6, summary: 0.25 };
/** In tokens. Less than `worth` is not worth a model's call. */
const SUMMARY = { least: 40, most: 4000, worth: 200 };

type Level = Extract<AgentEvent, { type: "compaction" }>["level"];

/** Leaves steps out. They go to a file, and a note after the task says where. */
function without({ name, context }: Agent, steps: Step[], dropped: Set<Step>, whole = [...dropped], summary?: string) {
  const text = whole.filter(({ kind }) => kind !== "gap").map(transcriptOf);
  const path = context.folder.append(`${name}-history.md`, `${text.join("\n")}\n`);
  const marks: Said[] = [{ kind: "gap", text: `Earlier messages are left out here. They are in ${path}` }];
  if (summary !== undefined) marks.unshift({ kind: "summary", text: `Summary of the earlier messages:\n${summary}` });
  const kept = steps.filter((step) => !dropped.has(step) && step.kind !== "gap");
  kept.splice(kept[1]?.kind === "summary" ? 2 : 1, 0, ...marks);
  return kept;
}

/** All but the pinned steps and the newest. */
async function older({ context }: Agent, steps: Step[], room: number): Promise<Set<Step>> {
  const pinned = pinnedIn(steps);
  const loose = steps.filter((step) => !pinned.has(step));
  const lastTurn = loose.findLastIndex(({ kind }) => kind === "turn");
  let [from, tokens] = [loose.length, 0];
  for (; from > 0 && loose[from - 1]!.kind !== "gap" && loose[from - 1]!.kind !== "summary"; from -= 1) {
    tokens += await context.tokensOf([loose[from - 1]!]);
    if (tokens > room * (from > lastTurn ? SHARES.lastTurn : SHARES.tail)) break;
  }
  return new Set(loose.slice(0, from));
}

/** `whole` has the same steps before their results were shortened, which is what the summarizer gets to read. */
async function summarized(agent: Agent, steps: Step[], whole: Step[], room: number, run: Run): Promise<Step[]> {
  const dropped = await older(agent, steps, room);
  const originals = whole.filter((_, at) => dropped.has(steps[at]!));
  if ((await agent.context.tokensOf([...dropped])) < SUMMARY.worth) return steps;
  const budget = Math.floor(Math.min(SUMMARY.most, room * SHARES.summary));
  await fire("beforeSummary", { agent, run });
  try {
    if (budget < SUMMARY.least) throw new LoadoutError("limit", "the window has no room for one");
    const task = [...pinnedIn(steps)].map((step) => (step as Said).text).join("\n\n");
    return without(agent, steps, dropped, originals, await summarize(agent, task, originals, budget, run));
  } catch (error) {
    if (!(error instanceof LoadoutError)) throw error;
    warn(run, `earlier messages were left out with no summary: ${error.message}`);
    // The summary before is better than none.
    for (const step of dropped) if (step.kind === "summary") dropped.delete(step);
    return without(agent, steps, dropped, originals);
  }
}

/** Compacts the history as far as it needs, cheapest level first. Gives the tokens of the whole request. */
export async function fitHistory(agent: Agent, run: Run, mustShrink: boolean): Promise<number> {
  const { name, context, history, session } = agent;
  const pinned = [...pinnedIn(history.steps)];
  const pinnedTokens = await context.tokensOf(pinned);
  const base = context.fixed + pinnedTokens;
  if (base > context.most)
    throw overflow(`the prompt, the tools and the task take ${base} tokens, and the window has ${context.window}`);
  context.room = Math.max(context.aim - base, Math.floor(Math.min(context.most - base, context.aim) / 2));

  let { steps } = history;
  let tokens = (await context.tokensOf(steps)) - pinnedTokens;
  const room = mustShrink ? Math.min(context.room, tokens / 2) : context.room;
  async function take(level: Level, next: Step[]): Promise<void> {
    if (next === steps) return;
    const before = base + tokens;
    [steps, tokens] = [next, (await context.tokensOf(next)) - pinnedTokens];
    run.span.log("info", `compacted (${level}) from ${before} to ${base + tokens} tokens`);
    session.emit({ agent: name, type: "compaction", level, before, after: base + tokens });
  }

  if (context.compacts) {
    const tooMany = surplus(steps, context.window);
    if (tooMany.size > 0) await take("messages", without(agent, steps, tooMany));
    if (tokens > room) {
      const [whole, goal] = [steps, pinnedTokens + room * SHARES.goal];
      await take("old_results", await withoutOldResults(steps, goal, context));
      if (tokens > room * SHARES.enough) await take("large_results", await withoutLargeResults(steps, goal, context));
      if (tokens > room * SHARES.enough) await take("summary", await summarized(agent, steps, whole, room, run));
    }
  }
  const isSame = steps === history.steps;
  if (!isSame) {
    const gap = (some: Step[]) => some.find(({ kind }) => kind === "gap");
    const hasLeftOut = gap(steps) !== gap(history.steps);
    history.replace(steps);
    if (hasLeftOut) history.note((await fire("afterCompaction", { agent, run })).context);
  }
  const total = isSame ? base + tokens : context.fixed + (await context.tokensOf(history.steps));
  if (total <= context.most) return total;
  const why = context.compacts ? "even when compacted" : "and auto_compaction is off";
  throw overflow(`the request takes ${total} tokens ${why}, and the window has ${context.window}`);
}
