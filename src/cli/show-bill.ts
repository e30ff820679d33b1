import type { ModelChoice, Overflow, TargetBill } from "../cost/bill/types.ts";
import type { UsedBill, UsedRow } from "../cost/usage/figures.ts";
import { moneyFor } from "../models/prices.ts";
import { isOwnTokenizer } from "../models/tokens.ts";
import { plural } from "../system/text.ts";
import { groupBy, unique } from "../system/values.ts";
import { toolName } from "../targets/catalogue.ts";
import { nameSome } from "./show-problems.ts";
import { oneLine, table, type Terminal } from "./terminal.ts";

const BAR_WIDTH = 16;
const EIGHTHS = " ▏▎▍▌▋▊▉";
const MOST_ROWS = 15;
const MOST_TOOLS = 3;
const MOST_NAMES = 12;
const LONGEST_NAME = 40;

const SOURCES: Record<ModelChoice["source"], string> = {
  flag: "from --model",
  config: "from its config",
  default: "its default",
  assumed: "assumed",
};

export const count = (tokens: number) => tokens.toLocaleString("en-US");
const dollars = (amount: number | null) =>
  amount === null
    ? "?"
    : amount > 0 && amount < 0.005
      ? "<$0.01"
      : `${amount < 0 ? "-" : ""}$${Math.abs(amount).toFixed(2)}`;
const percent = (share: number) => (share > 0 && share < 0.00005 ? "<0.01%" : `${(share * 100).toFixed(2)}%`);
const total = (amounts: (number | null | undefined)[]) => amounts.reduce<number>((all, one) => all + (one ?? 0), 0);

function bar(share: number): string {
  const eighths = share > 0 ? Math.max(1, Math.round(Math.min(share, 1) * BAR_WIDTH * 8)) : 0;
  return ("█".repeat(eighths >> 3) + EIGHTHS[eighths % 8]).trimEnd();
}

const usesInWords = (uses: number) => (uses > 0 ? `used ${plural(uses, "time")}` : "not used");

function notesOf({ held, tools, deferred, copies, tokens, use }: UsedRow): string {
  return [
    use && !(held.kind === "mcp" && held.isGateway) && usesInWords(use.uses),
    held.kind === "mcp" && held.exposure !== "direct" && `as ${held.exposure}`,
    held.kind === "mcp" && held.isGateway && "the gateway",
    tools?.length && plural(tools.length, "tool"),
    deferred && `${count(deferred)} deferred`,
    copies && tokens && `sent ${copies} times`,
    held.plugin && "plugin",
    held.isPending && "not synced yet",
    held.note,
  ]
    .filter(Boolean)
    .join(", ");
}

function tableOf(terminal: Terminal, bill: UsedBill): string[] {
  const { bold, dim, cyan, yellow } = terminal.color;
  const { verbose } = terminal.flags;
  const { window, prices } = bill.inventory.model;
  const dearest = bill.rows[0]?.tokens || 1;
  const width = Math.max(count(bill.total).length, "unknown".length);
  const cells = (name: string, tokens: number, notes = "", hasBar = true) => {
    const money = prices && moneyFor(tokens, prices);
    return [
      verbose || name.length <= LONGEST_NAME ? name : `${name.slice(0, LONGEST_NAME - 1)}…`,
      count(tokens).padStart(width),
      hasBar ? cyan(bar(tokens / dearest)) : "",
      (window ? percent(tokens / window) : "?").padStart(6),
      ...[money?.uncached, money?.cached].map((amount) => dollars(amount ?? null).padStart(8)),
      dim(notes),
    ];
  };
  const paid = bill.rows.filter(
    ({ tokens, held }) => verbose || tokens || (tokens === 0 && (held.kind === "mcp" || held.note)),
  );
  const known = paid.filter(({ tokens }) => tokens !== null);
  const [shown, rest] =
    verbose || known.length <= MOST_ROWS + 1 ? [known, []] : [known.slice(0, MOST_ROWS), known.slice(MOST_ROWS)];
  const free = bill.rows.filter((row) => row.tokens === 0 && !paid.includes(row));
  const toolLines = ({ tools = [], use }: UsedRow) =>
    (verbose ? tools : tools.filter(({ tokens }) => tokens > 0).slice(0, MOST_TOOLS)).map(
      ({ name, tokens, deferred }) =>
        cells(
          `  ${oneLine(name)}`,
          tokens,
          [use && usesInWords(use.byTool.get(name) ?? 0), deferred && `${count(deferred)} deferred`]
            .filter(Boolean)
            .join(", "),
        ).map(dim),
    );
  const rows = [
    ["ITEM", "TOKENS".padStart(width), "", "WINDOW", "NO CACHE", "  CACHED", ""].map((cell) => cell && dim(cell)),
    ...shown.flatMap((row) => [cells(oneLine(row.item), row.tokens ?? 0, notesOf(row)), ...toolLines(row)]),
    ...(rest.length > 0
      ? [cells(`${rest.length} more items`, total(rest.map(({ tokens }) => tokens)), "--verbose shows them", false)]
      : []),
    ...(free.length > 0 ? [cells(plural(free.length, "other item"), 0, "nothing until used")] : []),
    ...bill.rows.flatMap(({ item, tokens }) =>
      tokens === null ? [[oneLine(item), yellow("unknown".padStart(width))]] : [],
    ),
    ...bill.shared.map(({ name, tokens }) => cells(name, tokens, "shared")),
    cells("total", bill.total, "", false).map(bold),
  ];
  return table(rows).map((line) => `  ${line}`);
}

function overflowLines(terminal: Terminal, { budget, needed, items, hint }: Overflow): string[] {
  const { yellow, dim } = terminal.color;
  return [
    `  ${yellow("overflow")} the skill list needs ${count(needed)} characters and has ${count(budget)}, so these may not trigger:`,
    ...[...groupBy(items, ({ loses }) => loses)].map(([loses, group]) => {
      const what = loses === "entry" ? "not listed" : loses === "description" ? "name only" : "description cut";
      return `    ${what} (${group.length}): ${nameSome(
        terminal,
        group.map(({ item }) => item),
        MOST_NAMES,
      )}`;
    }),
    dim(`    ${hint}`),
  ];
}

function historyInWords({ usage }: UsedBill): string {
  if (!usage) return "use is unknown: no transcripts were found";
  const { days, sessions, requests, inputTokens } = usage;
  const sizes = `${plural(sessions, "session")}, ${plural(requests, "request")}, ${count(inputTokens)} input tokens`;
  return `in the last ${plural(days, "day")}: ${sizes}`;
}

function targetLines(terminal: Terminal, bill: UsedBill): string[] {
  const { bold, dim } = terminal.color;
  const { id, source, window, pricedAs } = bill.inventory.model;
  if (bill.rows.length === 0) return [`${bold(toolName(bill.id))}  ${dim("holds nothing that adds to a request")}`, ""];
  const isEstimate = !bill.isMeasured || !isOwnTokenizer(id);
  const deferred = total(bill.rows.map((row) => row.deferred));
  const about = [
    `${oneLine(id)} (${SOURCES[source]})`,
    window && `window ${count(window)}`,
    pricedAs && `priced as ${oneLine(pricedAs)}`,
    !bill.isMeasured && "generic estimate: this client was not measured",
  ];
  return [
    `${bold(toolName(bill.id))}  ${isEstimate ? "~" : ""}${count(bill.total)} tokens on every request`,
    dim(`  ${about.filter(Boolean).join(", ")}`),
    dim(`  ${historyInWords(bill)}`),
    ...tableOf(terminal, bill),
    ...(deferred > 0
      ? [dim(`  Not in the total: ${count(deferred)} tokens of deferred tools, each sent only once it is asked for.`)]
      : []),
    ...(bill.overflow ? overflowLines(terminal, bill.overflow) : []),
    "",
  ];
}

const unknownRows = (targets: TargetBill[]) =>
  targets.flatMap(({ rows }) => rows.filter(({ tokens }) => tokens === null));

export function unknownLines(terminal: Terminal, targets: TargetBill[]): string[] {
  const { yellow } = terminal.color;
  const reasons = unknownRows(targets).flatMap(({ item, held }) => {
    const { message = "", hint } = (held.kind === "mcp" && held.unknown) || {};
    return `${yellow("unknown")} ${terminal.text(`${message.startsWith(item) ? "" : `${item}: `}${message}; it is left out of the totals`)}${hint ? `\n  ${terminal.text(hint)}` : ""}`;
  });
  return unique(reasons);
}

export function billLines(terminal: Terminal, targets: UsedBill[]): string[] {
  const { dim } = terminal.color;
  if (targets.length === 0) return ["No tool was found here. `loadout cost --targets TOOL` bills one anyway."];
  return [
    ...targets.flatMap((bill) => targetLines(terminal, bill)),
    ...unknownLines(terminal, targets),
    dim("Dollars are for 1,000 turns, without and with prompt caching; ? is not known."),
    dim(
      "Tokens are counted with o200k. ~ marks an estimate: the model has another tokenizer, or the client was not measured.",
    ),
  ];
}

export function verdictLines(terminal: Terminal, targets: TargetBill[], over: TargetBill[], budget: number): string[] {
  const { red, green } = terminal.color;
  const unknown = unique(unknownRows(targets).map(({ item }) => item));
  return [
    ...over.map(
      (bill) =>
        `${red("over budget")} ${toolName(bill.id)}: ${count(bill.total)} tokens, ${count(bill.total - budget)} above ${count(budget)}`,
    ),
    ...(over.length === 0
      ? [`${green("within budget")} no total of ${plural(targets.length, "tool")} is above ${count(budget)} tokens`]
      : []),
    ...(unknown.length > 0
      ? [`  This verdict leaves out what is unknown: ${nameSome(terminal, unknown, MOST_NAMES)}.`]
      : []),
  ];
}
