import { listRuns, readRun } from "../../agent/store/runs.ts";
import { taskLine } from "../../agent/tasks/tools.ts";
import { projectFolder } from "../../mcp/launch.ts";
import { plural } from "../../system/text.ts";
import { clipped } from "../show-agent.ts";
import { exitCodeOf, problemsJson, showProblems } from "../show-problems.ts";
import { forStdout, oneLine, table } from "../terminal.ts";
import type { Context } from "./context.ts";

const LONGEST_TASK = 60;

export function listRunsCommand({ host, terminal, flags }: Context<{ all?: boolean; limit?: number }>): number {
  const { runs, errors } = listRuns(host, flags.all ? undefined : projectFolder(host), flags.limit);
  terminal.json({ runs, ...problemsJson({ errors }) });
  const rows = runs.map(({ id, status, turns, project, task }) => [
    id,
    status,
    plural(turns, "turn"),
    ...(flags.all ? [terminal.path(project)] : []),
    clipped(task, LONGEST_TASK),
  ]);
  terminal.print(rows.length > 0 ? table(rows) : ["No saved runs. `loadout agent run TASK` starts one."]);
  showProblems(terminal, { errors });
  return exitCodeOf({ errors });
}

export function showRunCommand({ host, terminal, flags, args }: Context): number {
  const run = readRun(host, projectFolder(host), args[0] ?? "last");
  const { dim, bold, red } = terminal.color;
  const short = (text: string) => (flags.verbose ? forStdout(text) : clipped(text, terminal.width - 4));
  terminal.json(run);
  terminal.print([
    `${run.id}: ${run.status}, ${plural(run.turns, "turn")} with ${oneLine(run.model)}`,
    dim(terminal.path(run.path)),
    ...run.messages.flatMap(({ role, text, calls = [] }) => [
      bold(`--- ${role}`),
      ...(text ? [forStdout(text)] : []),
      ...calls.flatMap((call) => [
        `> ${short(`${call.tool} ${call.arguments}`)}`,
        (call.is_error ? red : dim)(`  ${short(call.result)}`),
      ]),
    ]),
    ...(run.tasks.length > 0 ? [bold("--- tasks"), ...run.tasks.map((task) => oneLine(taskLine(task)))] : []),
    ...(run.requests.length > 0 ? [bold("--- requests")] : []),
    ...run.requests.map(({ id, type, from, to, status }) => `${id} [${status}] ${type}, from ${from} to ${to}`),
  ]);
  return 0;
}
