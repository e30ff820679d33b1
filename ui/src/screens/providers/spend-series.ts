import type { Reply } from "../../api/client.ts";
import { grouped } from "../../lists.ts";

export type Spending = Reply<"GET /api/spend">;
type Figures = Spending["total"];

export const MEASURES = {
  spent: ({ price }: Figures) => price ?? 0,
  tokens: ({ tokens: { fresh, cacheRead, cacheWrite, output } }: Figures) => fresh + cacheRead + cacheWrite + output,
  requests: ({ requests }: Figures) => requests,
};
export type Measure = keyof typeof MEASURES;

export const GROUPINGS = ["provider", "model", "tool"] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface Series {
  /** Null where the requests do not say. */
  name: string | null;
  rows: Spending["rows"][number][];
}

export const totalOf = (rows: readonly Figures[], of: (row: Figures) => number) =>
  rows.reduce((sum, row) => sum + of(row), 0);

/** The largest first. */
export function seriesOf({ rows }: Spending, by: Grouping, measure: Measure): Series[] {
  const groups = grouped(rows, (row) => row[by] ?? null);
  const size = (series: Series) => totalOf(series.rows, MEASURES[measure]);
  return groups.map(([name, own]) => ({ name, rows: own })).sort((a, b) => size(b) - size(a));
}

/** Those without a request too. */
export function daysOf({ since, until }: Spending): string[] {
  const DAY_MS = 86_400_000;
  const length = (Date.parse(until) - Date.parse(since)) / DAY_MS + 1;
  return Array.from({ length }, (_, at) => new Date(Date.parse(since) + at * DAY_MS).toISOString().slice(0, 10));
}
