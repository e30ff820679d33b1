import type { ModelChoice, Overflow, TargetBill } from "../cost/bill/types.ts";
import { isEstimate } from "../cost/json.ts";
import type { UsedBill } from "../cost/usage/figures.ts";
import { plural } from "../system/text.ts";
import { groupBy, sumBy, unique } from "../system/values.ts";
import { toolName } from "../targets/catalogue.ts";
import { tableOf } from "./bill-table.ts";
import { count } from "./figures.ts";
import { nameSome } from "./show-problems.ts";
import { oneLine, type Terminal } from "./terminal.ts";

const MOST_NAMES = 50;
const MOST_AWAITED = 5;

const SOURCES: Record<ModelChoice["source"], string> = {
  flag: "from --model",
  config: "from its config",
  default: "its default",
  assumed: "assumed",
};

const unknownRows = (targets: TargetBill[]) =>
  targets.flatMap(({ rows }) => rows.filter(({ tokens }) => tokens === null));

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
  if (!usage) return "use is unknown: no recent transcripts were found";
  const { days, sessions, requests, inputTokens } = usage;
  const sizes = `${plural(sessions, "session")}, ${plural(requests, "request")}, ${count(inputTokens)} input tokens`;
  return `in the last ${plural(days, "day")}: ${sizes}`;
}

function targetLines(terminal: Terminal, bill: UsedBill): string[] {
  const { bold, dim } = terminal.color;
  const { id, source, window, pricedAs } = bill.inventory.model;
  if (bill.rows.length === 0 && bill.total === 0)
    return [`${bold(toolName(bill.id))}  ${dim("holds nothing that adds to a request")}`, ""];
  const { length: unknown } = unknownRows([bill]);
  const besides = unknown > 0 ? `, and ${plural(unknown, "server")} of unknown cost` : "";
  const deferred = sumBy(bill.rows, (row) => row.deferred ?? 0);
  const about = [
    `${oneLine(id)} (${SOURCES[source]})`,
    window && `window ${count(window)}`,
    pricedAs && `priced as ${oneLine(pricedAs)}`,
    !bill.isMeasured && "generic estimate: this client was not measured",
  ];
  return [
    `${bold(toolName(bill.id))}  ${isEstimate(bill) ? "~" : ""}${count(bill.total)} tokens on every request${besides}`,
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

export const showWait = (terminal: Terminal) => (items: string[]) =>
  terminal.message([terminal.color.dim(`Waiting for the tools of ${nameSome(terminal, items, MOST_AWAITED)}…`)]);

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
    ...(targets.some(({ usage }) => usage)
      ? [dim("Where use is known, the order is by tokens times the share of sessions that did not use the item.")]
      : []),
    dim("Dollars are for 1,000 turns, without and with prompt caching; ? is not known. --verbose shows every row."),
    dim(
      "Tokens are counted with o200k. ~ marks an estimate: another tokenizer, an assumed model, or an unmeasured client.",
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
