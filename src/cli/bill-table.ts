import type { UsedBill, UsedRow } from "../cost/usage/figures.ts";
import { NOUNS } from "../hub/items.ts";
import { moneyFor } from "../models/prices.ts";
import { plural } from "../system/text.ts";
import { groupBy } from "../system/values.ts";
import { oneLine, table, type Terminal } from "./terminal.ts";

const BAR_WIDTH = 16;
const EIGHTHS = " ▏▎▍▌▋▊▉";
const MOST_ROWS = 15;
const MOST_TOOLS = 3;
const LONGEST_NAME = 40;

export const count = (tokens: number) => tokens.toLocaleString("en-US");
const dollars = (amount: number | null) =>
  amount === null
    ? "?"
    : amount > 0 && amount < 0.005
      ? "<$0.01"
      : `${amount < 0 ? "-" : ""}$${Math.abs(amount).toFixed(2)}`;
const percent = (share: number) =>
  share !== 0 && Math.abs(share) < 0.00005 ? "<0.01%" : `${(share * 100).toFixed(2)}%`;
export const total = (amounts: (number | null | undefined)[]) =>
  amounts.reduce<number>((all, one) => all + (one ?? 0), 0);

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
    copies && tokens && `${copies} copies, all sent`,
    held.plugin && "plugin",
    held.isPending && "not synced yet",
    held.note,
  ]
    .filter(Boolean)
    .join(", ");
}

export function tableOf(terminal: Terminal, bill: UsedBill): string[] {
  const { bold, dim, cyan, yellow } = terminal.color;
  const { verbose } = terminal.flags;
  const { window, prices } = bill.inventory.model;
  const paid = bill.rows.filter(
    ({ tokens, held }) => verbose || tokens || (tokens === 0 && (held.kind === "mcp" || held.note)),
  );
  const known = paid.filter(({ tokens }) => tokens !== null);
  const [shown, rest] =
    verbose || known.length <= MOST_ROWS + 1 ? [known, []] : [known.slice(0, MOST_ROWS), known.slice(MOST_ROWS)];
  const free = bill.rows.filter((row) => row.tokens === 0 && !paid.includes(row));
  const byKind = [...groupBy(rest, ({ held }) => held.kind)].map(([kind, group]) => ({
    name: plural(group.length, `more ${NOUNS[kind]}`),
    tokens: total(group.map(({ tokens }) => tokens)),
  }));
  const dearest = Math.max(
    1,
    ...[...shown.slice(0, MOST_ROWS), ...byKind, ...bill.shared].map(({ tokens }) => tokens ?? 0),
  );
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
  const toolLines = ({ tools = [], use }: UsedRow) =>
    (verbose ? tools : tools.filter(({ deferred }) => !deferred).slice(0, MOST_TOOLS)).map(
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
    ...byKind.map(({ name, tokens }) => cells(name, tokens, "--verbose shows them")),
    ...(free.length > 0 ? [cells(plural(free.length, "other item"), 0, "nothing until used")] : []),
    ...bill.rows.flatMap(({ item, tokens }) =>
      tokens === null ? [[oneLine(item), yellow("unknown".padStart(width))]] : [],
    ),
    ...bill.shared.map(({ name, tokens }) => cells(name, tokens, "shared")),
    cells("total", bill.total, "", false).map(bold),
  ];
  return table(rows).map((line) => `  ${line}`);
}
