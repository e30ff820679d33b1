/** What requests are grouped by unless the caller says. */
export const DIMENSIONS = ["day", "provider", "model", "tool", "project"] as const;
export const ALL_DIMENSIONS = [...DIMENSIONS, "token"] as const;
export type Dimension = (typeof ALL_DIMENSIONS)[number];

const padded = (number: number) => String(number).padStart(2, "0");

/** As `2026-01-31`, in the local time zone. */
export function dayOf(time: number): string {
  const date = new Date(time);
  return `${date.getFullYear()}-${padded(date.getMonth() + 1)}-${padded(date.getDate())}`;
}

/** When a local day starts, or the one that is `later` days after it. NaN for what is no day. */
export function startOfDay(day: string, later = 0): number {
  const [year = NaN, month = NaN, date = NaN] = day.split("-").map(Number);
  return new Date(year, month - 1, date + later).getTime();
}
