import { type Finding, SEVERITIES } from "../library/lint/finding.ts";
import { plural } from "../system/text.ts";
import { groupBy, unique } from "../system/values.ts";
import { nameSome } from "./show-problems.ts";
import type { Terminal } from "./terminal.ts";

const MOST_SHOWN = 50;
const MOST_NOTES = 10;

/** Findings that say the same of several items take one entry, so that they do not bury the rest. */
function showSome(terminal: Terminal, findings: Finding[], limit: number): string[] {
  const { red, yellow, cyan, green, dim } = terminal.color;
  const isGeneral = ({ severity, rule, fixed }: Finding) => !fixed && (severity === "info" || rule === "render");
  const groups = groupBy(findings, (one) =>
    one.item && isGeneral(one) && !terminal.flags.verbose ? one.message : one,
  );
  let lastHint: string | undefined;
  return terminal.some([...groups.values()], limit, (group) => {
    const { severity, rule, path, line, message, hint, fixed } = group[0]!;
    const label = fixed ? green("fixed") : { error: red, warning: yellow, info: cyan }[severity](severity);
    const items = unique(group.map(({ item = "" }) => item));
    const where = items.length > 1 ? nameSome(terminal, items) : terminal.place(path, line);
    const advice = hint && hint !== lastHint ? [`  ${terminal.text(hint)}`] : [];
    lastHint = hint;
    return [`${label} ${where}: ${terminal.text(message)} ${dim(`[${rule}]`)}`, ...advice];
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
  const counts = Object.entries({ error: errors, warning: warnings, note: notes }).flatMap(([noun, { length }]) =>
    length > 0 ? plural(length, noun) : [],
  );
  terminal.print([
    ...showSome(terminal, fixed, MOST_SHOWN),
    ...showSome(terminal, notes, MOST_NOTES),
    ...showSome(terminal, warnings, MOST_SHOWN),
    ...showSome(terminal, errors, MOST_SHOWN),
    ...(fixed.length > 0
      ? [`Fixed ${plural(fixed.length, "problem")}. \`loadout sync\` passes that on; \`loadout undo\` takes it back.`]
      : []),
    `Checked ${checked}: ${counts.join(", ") || "no problems"}${fixed.length > 0 ? " left" : ""}.`,
  ]);
  return errors.length > 0 || (isStrict && warnings.length > 0) ? 1 : 0;
}
