import { groupBy, sumBy, unique } from "../../system/values.ts";
import type { Row, TargetBill } from "../bill/types.ts";
import { countOf, idleRate, type Usage } from "./usage.ts";

/** How one item was used in one target. */
export interface RowUse {
  uses: number;
  /** The share of the sessions that did not use it. */
  idle: number;
  lastUsed?: string;
  /** The working folders of the sessions that used it, and the subagents that did. */
  usedIn: string[];
  usedBy: string[];
  byTool: Map<string | undefined, number>;
}

export interface UsedRow extends Row {
  /** None where a use would leave no trace. */
  use?: RowUse;
  /** About how many of the target's input tokens were this item's own text. */
  spent?: number;
  /** Its tokens times its idle rate. */
  waste?: number;
}

export interface UsedBill extends TargetBill {
  /** None for a target without transcripts in the window, whose use is unknown. */
  usage?: { days: number; sessions: number; requests: number; inputTokens: number };
  /** Those that waste most come first. An item of unknown use ranks as idle. */
  rows: UsedRow[];
}

function rowUse(usage: Usage, target: string, { held }: Row): RowUse | undefined {
  const uses = usage.uses(held).filter((use) => use.target === target);
  if (uses.length === 0 && !usage.isTraced(target, held)) return undefined;
  const last = uses.reduce((latest, use) => Math.max(latest, use.last), 0);
  return {
    uses: countOf(uses),
    idle: idleRate(uses, usage.sessions(target, held).length),
    lastUsed: last > 0 ? new Date(last).toISOString() : undefined,
    usedIn: unique(uses.flatMap(({ session }) => session.folder ?? [])).sort(),
    usedBy: unique(uses.flatMap(({ by }) => by || [])).sort(),
    byTool: new Map([...groupBy(uses, ({ tool }) => tool)].map(([tool, own]) => [tool, countOf(own)])),
  };
}

/** An item is charged for its own text on each request. Today's items may be more than those requests had. */
function spending(usage: Usage, { id, rows }: TargetBill, whole: number): Map<string, number> {
  const parts = rows.flatMap(({ item, held, tokens }) =>
    tokens === null ? [] : [[item, tokens * sumBy(usage.sessions(id, held), ({ requests }) => requests)] as const],
  );
  const scale = Math.min(1, whole / (sumBy(parts, ([, part]) => part) || 1));
  return new Map(parts.map(([item, part]) => [item, Math.floor(part * scale)]));
}

export function withUse(usage: Usage, bill: TargetBill): UsedBill {
  const sessions = usage.sessions(bill.id);
  if (sessions.length === 0) return bill;
  const inputTokens = sumBy(sessions, (session) => session.inputTokens);
  const requests = sumBy(sessions, (session) => session.requests);
  const spent = spending(usage, bill, inputTokens);
  const rows = bill.rows.map((row): UsedRow => {
    const use = rowUse(usage, bill.id, row);
    const waste = use && row.tokens !== null ? Math.round(row.tokens * use.idle) : undefined;
    return { ...row, use, spent: spent.get(row.item), waste };
  });
  const rankOf = ({ waste, tokens }: UsedRow) => waste ?? tokens ?? -1;
  return {
    ...bill,
    usage: { days: usage.days, sessions: sessions.length, requests, inputTokens },
    rows: rows.sort((a, b) => rankOf(b) - rankOf(a)),
  };
}
