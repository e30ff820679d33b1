import { LoadoutError } from "../../system/errors.ts";
import { type Run, warn } from "../../system/run.ts";
import { fire } from "../hooks/hooks.ts";
import { type Said, type Step, transcriptOf } from "../steps.ts";
import type { Agent } from "../types.ts";
import { pinnedIn } from "./levels.ts";
import { summarize } from "./summary.ts";

/** In tokens. */
const SHORTEST_SUMMARY = 40;

/** Leaves steps out. They go to a file, and a note in their place says where. */
export function without(
  { name, context }: Agent,
  steps: Step[],
  dropped: Set<Step>,
  whole = [...dropped],
  summary?: string,
) {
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
export async function older({ context }: Agent, steps: Step[], forTail: number, forLast: number): Promise<Set<Step>> {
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

interface Cut {
  steps: Step[];
  dropped: Set<Step>;
  /** The same steps before their results were shortened, which is what the summarizer gets to read. */
  originals: Step[];
  /** Tokens for the summary. */
  budget: number;
}

/** Puts a summary in the place of the dropped steps. If that fails they go all the same, and `isLoss` says so. */
export async function summarized(agent: Agent, { steps, dropped, originals, budget }: Cut, run: Run) {
  await fire("beforeSummary", { agent, run });
  try {
    if (budget < SHORTEST_SUMMARY) throw new LoadoutError("limit", "the window has no room for one");
    const task = [...pinnedIn(steps)].map((step) => (step as Said).text).join("\n\n");
    const summary = await summarize(agent, task, originals, budget, run);
    return { steps: without(agent, steps, dropped, originals, summary), isLoss: false };
  } catch (error) {
    if (!(error instanceof LoadoutError)) throw error;
    warn(run, `earlier messages were left out with no summary: ${error.message}`);
    // The summary before is better than none, if there is room for it.
    const earlier = [...dropped].find(({ kind }) => kind === "summary");
    if (earlier && (await agent.context.tokensOf([earlier])) <= budget + SHORTEST_SUMMARY) dropped.delete(earlier);
    return { steps: dropped.size > 0 ? without(agent, steps, dropped, originals) : steps, isLoss: true };
  }
}
