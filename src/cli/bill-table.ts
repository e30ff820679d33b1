import type { UsedBill, UsedRow } from "../cost/usage/figures.ts";
import { NOUNS } from "../hub/items.ts";
import { moneyFor } from "../models/prices.ts";
import { plural } from "../system/text.ts";
import { groupBy, sumBy } from "../system/values.ts";
import { fitted, type Line } from "./bill-layout.ts";
import { count, dollars } from "./figures.ts";
import { oneLine, type Terminal } from "./terminal.ts";

const MOST_ROWS = 15;
const MOST_TOOLS = 3;

const percent = (share: number) =>
  share !== 0 && Math.abs(share) < 0.00005 ? "<0.01%" : `${(share * 100).toFixed(2)}%`;
function notesOf({ held, tools, deferred, copies, tokens }: UsedRow): string {
  return [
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

/** The dearest rows, in the bill's own order, and the rest. */
function split(rows: UsedRow[]): [shown: UsedRow[], rest: UsedRow[]] {
  if (rows.length <= MOST_ROWS + 1) return [rows, []];
  const dearest = new Set(rows.toSorted((a, b) => b.tokens! - a.tokens!).slice(0, MOST_ROWS));
  return [rows.filter((row) => dearest.has(row)), rows.filter((row) => !dearest.has(row))];
}

export function tableOf(terminal: Terminal, bill: UsedBill): string[] {
  const { bold, dim, yellow } = terminal.color;
  const { verbose } = terminal.flags;
  const { window, prices } = bill.inventory.model;
  const isPaid = ({ tokens, held }: UsedRow) => verbose || tokens || held.kind === "mcp" || held.note;
  const known = bill.rows.filter((row) => row.tokens !== null && isPaid(row));
  const [shown, rest] = verbose ? [known, []] : split(known);
  const free = bill.rows.filter((row) => row.tokens === 0 && !isPaid(row));
  const byKind = [...groupBy(rest, ({ held }) => held.kind)].map(([kind, group]) => ({
    name: plural(group.length, `more ${NOUNS[kind]}`),
    tokens: sumBy(group, ({ tokens }) => tokens ?? 0),
  }));
  const dearest = [...shown, ...byKind, ...bill.shared].reduce((most, { tokens }) => Math.max(most, tokens ?? 0), 1);
  const line = (name: string, tokens: number, notes = "", uses?: number): Line => {
    const money = prices && moneyFor(tokens, prices);
    return {
      name,
      tokens: count(tokens),
      bar: tokens / dearest,
      window: window ? percent(tokens / window) : "?",
      uncached: dollars(money?.uncached ?? null),
      cached: dollars(money?.cached ?? null),
      uses: uses === undefined ? undefined : count(uses),
      notes,
    };
  };
  const linesOf = (row: UsedRow): Line[] => {
    const { item, held, tools = [] } = row;
    const use = held.kind === "mcp" && held.isGateway ? undefined : row.use;
    const listed = verbose ? tools : tools.filter(({ deferred }) => !deferred).slice(0, MOST_TOOLS);
    return [
      line(oneLine(item), row.tokens ?? 0, notesOf(row), use?.uses),
      ...listed.map(({ name, tokens, deferred }) => {
        const notes = deferred ? `${count(deferred)} deferred` : "";
        return { ...line(`  ${oneLine(name)}`, tokens, notes, use && (use.byTool.get(name) ?? 0)), paint: dim };
      }),
    ];
  };
  const lines = [
    ...shown.flatMap(linesOf),
    ...byKind.map(({ name, tokens }) => line(name, tokens)),
    ...(free.length > 0 ? [line(plural(free.length, "other item"), 0, "nothing until used")] : []),
    ...bill.rows.flatMap(({ item, tokens }) =>
      tokens === null ? { name: oneLine(item), tokens: "unknown", paint: yellow } : [],
    ),
    ...bill.shared.map(({ name, tokens }) => line(name, tokens, "shared")),
    { ...line("total", bill.total), bar: 0, paint: bold },
  ];
  return fitted(terminal, lines, process.stdout.isTTY ? terminal.width : Infinity);
}
