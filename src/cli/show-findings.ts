import { type Finding, SEVERITIES } from "../library/lint/finding.ts";
import { plural } from "../system/text.ts";
import { groupBy, unique } from "../system/values.ts";
import { nameSome } from "./show-problems.ts";
import type { Terminal } from "./terminal.ts";

const MOST_SHOWN = 50;
const MOST_NOTES = 10;

function showOne(terminal: Terminal, { severity, rule, path, line, message, hint, fixed }: Finding): string[] {
  const { red, yellow, cyan, green, dim } = terminal.color;
  const label = fixed ? green("fixed") : { error: red, warning: yellow, info: cyan }[severity](severity);
  const where = `${terminal.path(path)}${line ? `:${line}` : ""}`;
  return [
    `${label} ${where}: ${terminal.text(message)} ${dim(`[${rule}]`)}`,
    ...(hint ? [`  ${terminal.text(hint)}`] : []),
  ];
}

/** Notes that say the same of several items take one entry, so that they do not bury the rest. */
function showNotes(terminal: Terminal, notes: Finding[]): string[] {
  const { cyan, dim } = terminal.color;
  const groups = terminal.flags.verbose
    ? notes.map((note) => [note])
    : [...groupBy(notes, ({ message }) => message).values()];
  return terminal.some(groups, MOST_NOTES, (group) => {
    const { message, rule, hint } = group[0]!;
    if (group.length === 1) return showOne(terminal, group[0]!);
    const items = nameSome(terminal, unique(group.map(({ item, path }) => item ?? terminal.path(path))));
    return [
      `${cyan("info")} ${items}: ${terminal.text(message)} ${dim(`[${rule}]`)}`,
      ...(hint ? [`  ${terminal.text(hint)}`] : []),
    ];
  });
}

/** Prints the findings with the gravest last, where they are seen, and returns the exit code. */
export function showFindings(terminal: Terminal, findings: Finding[], checked: string, isStrict = false): number {
  terminal.json(
    findings.map(({ severity, path, line, message, rule, item, hint, fixed }) => {
      return { severity, path, line: line ?? null, message, rule, item: item ?? null, hint, fixed };
    }),
  );
  const fixed = findings.filter((finding) => finding.fixed);
  const [errors = [], warnings = [], notes = []] = SEVERITIES.map((severity) =>
    findings.filter((finding) => finding.severity === severity && !finding.fixed),
  );
  const list = (some: Finding[]) => terminal.some(some, MOST_SHOWN, (finding) => showOne(terminal, finding));
  const counts = Object.entries({ error: errors, warning: warnings, note: notes }).flatMap(([noun, { length }]) =>
    length > 0 ? plural(length, noun) : [],
  );
  terminal.print([
    ...list(fixed),
    ...showNotes(terminal, notes),
    ...list(warnings),
    ...list(errors),
    ...(fixed.length > 0
      ? [`Fixed ${plural(fixed.length, "problem")}. \`loadout sync\` passes that on; \`loadout undo\` takes it back.`]
      : []),
    `Checked ${checked}: ${counts.join(", ") || "no problems"}${fixed.length > 0 ? " left" : ""}.`,
  ]);
  return errors.length > 0 || (isStrict && warnings.length > 0) ? 1 : 0;
}
