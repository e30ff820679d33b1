import { MODEL } from "../../hub/model-choice.ts";
import { previews } from "../../sync/plan/preview.ts";
import { changesOf } from "../../sync/report.ts";
import { comparisonsOf } from "../../sync/shown.ts";
import { reportOf, survey, sync, type SyncReport } from "../../sync/sync.ts";
import { plural } from "../../system/text.ts";
import { installAbsentTeams } from "../absent-teams.ts";
import { itemArguments } from "../arguments.ts";
import { showChanges, showCommands, showSummary } from "../show-changes.ts";
import { diffText, showDiff } from "../show-diff.ts";
import { exitCodeOf, problemsJson, showLosses, showProblems } from "../show-problems.ts";
import { showRoutes } from "../show-routes.ts";
import type { Terminal } from "../terminal.ts";
import type { Context } from "./context.ts";

interface SyncFlags {
  targets?: string[];
  dryRun?: boolean;
  check?: boolean;
  force?: boolean;
}

export function planJson(report: SyncReport, withDiffs = false) {
  const { conflicts, errors, warnings } = problemsJson(report, withDiffs);
  return { changes: report.changes, conflicts, losses: report.losses, routes: report.routes, errors, warnings };
}

function closingLine({ changes, conflicts, errors }: SyncReport, isDone: boolean): string {
  const open = [
    conflicts.length && plural(conflicts.length, "conflict"),
    errors.length && plural(errors.length, "error"),
  ].filter(Boolean);
  const left =
    open.length > 0
      ? ` ${open.join(" and ")} left${conflicts.some(({ isGuard }) => !isGuard) ? "; `loadout diff` compares" : ""}.`
      : "";
  if (changes.length === 0) return left ? `Nothing was changed.${left}` : "Everything is in sync.";
  const count = plural(changes.length, "change");
  return (
    (isDone ? `Made ${count}; \`loadout undo\` takes that back.` : `${count} pending; \`loadout sync\` makes them.`) +
    left
  );
}

export function showSync(terminal: Terminal, report: SyncReport, isDone: boolean): void {
  const { changes, plans } = report;
  if (changes.length > 0)
    showSummary(
      terminal,
      changes,
      plans.flatMap(({ targets }) => [...targets.active]),
      isDone,
    );
  if (changes.some(({ item }) => item === MODEL)) showRoutes(terminal, report.routes);
  if (!isDone || terminal.flags.verbose) showChanges(terminal, changes);
  showCommands(terminal, changes);
  showLosses(terminal, report.losses);
  showProblems(terminal, report);
  if (plans.length > 0) terminal.print([closingLine(report, isDone)]);
}

export async function syncCommand({ host, terminal, flags, args }: Context<SyncFlags>): Promise<number> {
  const options = { ...flags, items: itemArguments(args) };
  const isDone = !flags.dryRun && !flags.check;
  if (isDone) installAbsentTeams(host, flags);
  const report = isDone ? await sync(host, options, terminal.progress("Syncing")) : reportOf(survey(host, options));
  terminal.json(planJson(report));
  showSync(terminal, report, isDone);
  return flags.check && report.changes.length > 0 ? 1 : exitCodeOf(report);
}

export function diffCommand({ host, terminal, flags, args }: Context<SyncFlags>): number {
  const report = reportOf(survey(host, { ...flags, items: itemArguments(args) }));
  const tasks = report.plans.flatMap((plan) => plan.tasks).filter(({ action }) => action);
  if (flags.json) {
    const changes = tasks.map((task) => ({ ...changesOf([task])[0], diff: diffText(previews(task.writes)) }));
    terminal.json({ ...planJson(report, true), changes });
  } else {
    for (const { writes } of tasks) terminal.print(showDiff(terminal, previews(writes)));
    for (const conflict of report.conflicts) terminal.print(showDiff(terminal, comparisonsOf(conflict)));
  }
  showProblems(terminal, report);
  if (tasks.length + exitCodeOf(report) === 0) terminal.print(["Everything is in sync."]);
  return exitCodeOf(report);
}
