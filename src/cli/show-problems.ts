import type { Conflict, Loss } from "../sync/report.ts";
import { comparisonsOf } from "../sync/shown.ts";
import type { Problem } from "../system/errors.ts";
import { groupBy, unique } from "../system/values.ts";
import { toolName } from "../targets/catalogue.ts";
import { diffText, showDiff } from "./show-diff.ts";
import { problemJson, showProblem } from "./show-failure.ts";
import { oneLine, type Terminal } from "./terminal.ts";

const MOST_PROBLEMS = 20;
const MOST_LOSSES = 10;
const MOST_TOOLS = 8;
const MOST_DIFF_LINES = 30;

export interface Problems {
  conflicts?: Conflict[];
  errors?: Problem[];
  warnings?: Problem[];
}

export function problemsJson({ conflicts, errors, warnings }: Problems, withDiffs = false) {
  return {
    conflicts: conflicts?.map((conflict) => {
      const { path, item, reason, hint } = conflict;
      return { path, item, reason, hint, diff: withDiffs ? diffText(comparisonsOf(conflict)) : undefined };
    }),
    errors: errors?.map(problemJson),
    warnings: warnings?.map(problemJson),
  };
}

export const exitCodeOf = ({ conflicts = [], errors = [] }: Problems) => (conflicts.length + errors.length > 0 ? 1 : 0);

/** Each problem with its file, its cause and the command that settles it. */
export function showProblems(
  terminal: Terminal,
  { conflicts = [], errors = [], warnings = [] }: Problems,
  withDiffs = false,
): void {
  const { yellow, red } = terminal.color;
  const showConflict = (conflict: Conflict) => {
    const { path, item, reason, hint } = conflict;
    const diff = withDiffs ? showDiff(terminal, comparisonsOf(conflict)) : [];
    const lines = terminal.some(diff, MOST_DIFF_LINES, (line) => `  ${line}`);
    return [...showProblem(terminal, red("conflict"), { path, message: `${item}: ${reason}`, hint }), ...lines];
  };
  terminal.message(
    terminal.some(warnings, MOST_PROBLEMS, (warning) => showProblem(terminal, yellow("warning"), warning)),
  );
  terminal.print(terminal.some(conflicts, MOST_PROBLEMS, showConflict));
  terminal.message(terminal.some(errors, MOST_PROBLEMS, (error) => showProblem(terminal, red("error"), error)));
}

export function nameSome(terminal: Terminal, names: string[], limit = 2): string {
  const shown = terminal.flags.verbose || names.length <= limit + 1 ? names : names.slice(0, limit);
  return oneLine(shown.join(", ")) + (names.length > shown.length ? ` and ${names.length - shown.length} more` : "");
}

/** One entry for each cause. What a tool does not get at all comes first, then weakened restrictions. */
export function showLosses(terminal: Terminal, losses: Loss[]): void {
  const { yellow, dim } = terminal.color;
  const weight = ([{ field, reason }]: [Loss, ...Loss[]]) =>
    reason.endsWith("not written") ? 0 : field.startsWith("tools") ? 1 : 2;
  // Tools share an entry only where the same items are hit, so that it says nothing untrue of any pair.
  const perTool = [...groupBy(losses, ({ reason, target }) => `${reason}\0${target}`).values()];
  const alike = groupBy(perTool, (group) => [group[0]!.reason, ...unique(group.map(({ item }) => item))].join("\0"));
  const causes = [...alike.values()].map((groups) => groups.flat()) as [Loss, ...Loss[]][];
  const showCause = (group: Loss[]) => {
    const tools = nameSome(terminal, unique(group.map(({ target }) => toolName(target))), MOST_TOOLS);
    const fields = nameSome(terminal, unique(group.map(({ field }) => field)), 3);
    const items = nameSome(terminal, unique(group.map(({ item }) => item)));
    return [`${yellow("loss")} ${tools}: ${fields}: ${terminal.text(group[0]!.reason)}`, dim(`  ${items}`)];
  };
  const showOne = ({ item, target, field, reason }: Loss) =>
    `${yellow("loss")} ${toolName(target)}: ${terminal.text(`${item}: ${field}: ${reason}`)}`;
  const sorted = causes.sort((a, b) => weight(a) - weight(b));
  terminal.print(terminal.flags.verbose ? sorted.flat().map(showOne) : terminal.some(sorted, MOST_LOSSES, showCause));
}
