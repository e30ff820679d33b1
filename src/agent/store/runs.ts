import { callsIn, textOf } from "../../models/wire/media.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { type Grant, maySee } from "../../system/grant.ts";
import type { Host } from "../../system/host.ts";
import { namesInFolder } from "../../system/looking.ts";
import { RunError } from "../../system/run-errors.ts";
import { sumBy } from "../../system/values.ts";
import type { StopReason } from "../ending.ts";
import { History } from "../history.ts";
import type { Step } from "../steps.ts";
import { boardOf } from "../tasks/board.ts";
import { Post } from "../teams/post.ts";
import { LEAD } from "../types.ts";
import { RUN_ID, RunFolder, runsFolder } from "./run-folder.ts";

export interface RunSummary {
  id: string;
  project: string;
  model: string;
  /** The start of its first prompt. */
  task: string;
  /** A run that was killed is `interrupted`. */
  status: StopReason | "running" | "interrupted";
  turns: number;
  started_at: string;
  trace_ids: string[];
  /** The shared list of tasks that it works on. */
  list?: string;
  /** As `--window` stated it. */
  window?: number;
  /** The name of the token that last started it. */
  token?: string;
}

/** For a run that has not said how many turns it had. */
const repliesIn = (folder: RunFolder) =>
  folder
    .historyOf(LEAD)
    .read()
    .filter((entry) => "step" in entry && entry.step.kind === "turn").length;

function summaryOf(host: Host, id: string, grant?: Grant): RunSummary | undefined {
  const folder = new RunFolder(host, id);
  const entries = folder.journal.read();
  const starts = entries.flatMap((entry) => ("start" in entry ? entry.start : []));
  const ends = entries.flatMap((entry) => ("end" in entry ? entry.end : []));
  if (starts.length === 0) return undefined;
  const { project, model, list, window, token } = starts.at(-1)!;
  if (!maySee(grant, token)) return undefined;
  const hasEnded = "end" in entries.at(-1)!;
  return {
    id,
    project,
    model,
    task: entries.findLast((entry) => "task" in entry)?.task ?? "",
    status: hasEnded ? ends.at(-1)!.stop_reason : folder.isRunning ? "running" : "interrupted",
    turns: ends.length === starts.length ? sumBy(ends, ({ turns }) => turns) : repliesIn(folder),
    started_at: new Date(starts[0]!.time).toISOString(),
    trace_ids: ends.map(({ trace_id }) => trace_id),
    list,
    window,
    token,
  };
}

const idsOf = (host: Host) =>
  namesInFolder(runsFolder(host))
    .filter((name) => RUN_ID.test(name))
    .sort()
    .reverse();

/** The newest first. Without a project, those of all. */
export function listRuns(host: Host, project: string | undefined, limit = 20, grant?: Grant) {
  const [runs, errors]: [RunSummary[], Problem[]] = [[], []];
  for (const id of idsOf(host)) {
    if (runs.length === limit) break;
    const run = attempt(errors, runsFolder(host), () => summaryOf(host, id, grant));
    if (run && run.project === (project ?? run.project)) runs.push(run);
  }
  return { runs, errors };
}

/** By its id, or `last` for the project's newest. */
export function findRun(host: Host, project: string, typed: string, grant?: Grant): RunSummary {
  const id = typed.trim().toLowerCase();
  const run = id === "last" ? listRuns(host, project, 1, grant).runs[0] : RUN_ID.test(id) && summaryOf(host, id, grant);
  if (run) return run;
  const message = id === "last" ? "this project has no saved run" : `there is no run ${typed}`;
  throw new RunError("NotFoundError", message, { hint: "`loadout agent list --all` shows those that are saved." });
}

function stepJson(step: Step) {
  if (step.kind !== "turn") return { role: step.kind === "prompt" ? "user" : "harness", text: step.text } as const;
  const calls = callsIn(step.parts).map(({ name, input }, at) => {
    const { content, isError = false } = step.results[at]!;
    return { tool: name, arguments: input, result: textOf(content), is_error: isError };
  });
  return { role: "assistant", text: textOf(step.parts), calls } as const;
}

/** With the lead's conversation as the model would now get it. */
export function readRun(host: Host, project: string, typed: string, grant?: Grant) {
  const run = findRun(host, project, typed, grant);
  const folder = new RunFolder(host, run.id);
  const { steps, todos } = new History(folder.historyOf(LEAD));
  const tasks = boardOf(host, folder, run.project, run.list).list();
  const requests = [...new Post(folder).requests.values()];
  return { ...run, path: folder.path, agents: folder.agents, messages: steps.map(stepJson), todos, tasks, requests };
}
