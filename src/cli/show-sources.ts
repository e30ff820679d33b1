import type { Available } from "../library/sources/add.ts";
import type { Finding } from "../library/sources/review.ts";
import type { ItemChange, SourceReport } from "../library/sources/session.ts";
import { clip } from "../system/text.ts";
import { groupBy } from "../system/values.ts";
import { diffText, showDiff } from "./show-diff.ts";
import { problemsJson } from "./show-problems.ts";
import { oneLine, table, type Terminal } from "./terminal.ts";

const MOST_ITEMS = 40;
const MOST_SCRIPTS = 8;
const MOST_DIFF_LINES = 200;

const VERBS: Record<ItemChange["action"], string> = {
  create: "add",
  update: "update",
  repair: "repair",
  replace: "replace",
  delete: "remove",
};

const changeJson = ({ compare, ...change }: ItemChange) => ({ ...change, diff: compare && diffText(compare()) });

export const reportJson = (key: string, report: SourceReport) => ({
  [key]: report.done.map(changeJson),
  pending: report.pending.map(changeJson),
  review: report.review,
  ...problemsJson(report, true),
});

export function showAvailable(terminal: Terminal, available: Available[]): void {
  const widest = available.reduce((most, { item }) => Math.max(most, item.length), 0);
  const room = terminal.flags.verbose ? Infinity : Math.max(20, terminal.width - widest - 12);
  const rows = available.map(({ item, version = "", description }) => [
    oneLine(item),
    oneLine(version),
    terminal.color.dim(clip(oneLine(description), room)),
  ]);
  terminal.print(table(rows));
}

function showChange(terminal: Terminal, change: ItemChange): string[] {
  const { action, item, source, commit, version, step, kept, compare } = change;
  const { green, yellow, red, dim } = terminal.color;
  const color = action === "create" ? green : action === "delete" ? red : yellow;
  const from = source === undefined ? "" : dim(oneLine(`from ${source}${commit ? ` at ${commit.slice(0, 7)}` : ""}`));
  const files = kept?.filter(Boolean).join(", ");
  return [
    [color(VERBS[action]), oneLine(item), oneLine(step ?? version ?? ""), from].filter(Boolean).join("  "),
    ...(kept ? [`  your edits${files && ` in ${oneLine(files)}`} are kept`] : []),
    ...terminal.some(compare ? showDiff(terminal, compare()) : [], MOST_DIFF_LINES, (line) => `  ${line}`),
  ];
}

/** Only a long list of scripts is shortened: everything else here may run, or mislead, without a further question. */
function showFindings(terminal: Terminal, findings: Finding[]): string[] {
  const { yellow, red } = terminal.color;
  const show = ({ sort, file, line, detail }: Finding) => {
    const color = sort === "hidden-unicode" || sort === "secret" ? red : yellow;
    const where = [file, line && `${file ? "" : "line "}${line}`].filter(Boolean).join(":");
    return `  ${color(sort.replace("-", " "))}  ${oneLine(where ? `${where}: ${detail}` : detail)}`;
  };
  const scripts = findings.filter(({ sort }) => sort === "script");
  return [...terminal.some(scripts, MOST_SCRIPTS, show), ...findings.filter(({ sort }) => sort !== "script").map(show)];
}

/** Each item that is about to change, with its diff and with what the review found in it. */
export function showPreview(terminal: Terminal, { pending, review }: SourceReport): void {
  const findings = groupBy(review, ({ item }) => item);
  const isPlain = ({ item, compare }: ItemChange) => !findings.has(item) && !compare;
  const show = (change: ItemChange) => [
    ...showChange(terminal, change),
    ...showFindings(terminal, findings.get(change.item) ?? []),
  ];
  const lines = [
    ...terminal.some(pending.filter(isPlain), MOST_ITEMS, show),
    ...pending.filter((change) => !isPlain(change)).flatMap(show),
  ];
  terminal.insist(lines);
}
