import type { Problem } from "../../system/errors.ts";
import { toolName } from "../../targets/catalogue.ts";
import type { TargetBill } from "../bill/types.ts";
import { billAfter } from "./savings.ts";
import type { Advice } from "./types.ts";

/** A generated skill's words and place can differ a little from those that were priced. */
const TOLERANCE = { tokens: 100, share: 0.1 };

export interface Totals {
  id: string;
  before: number;
  after: number;
  expected: number;
}

/** `after` is what was expected, unless the bill has been read again. */
export function totalsOf(before: TargetBill[], chosen: Advice[], after?: TargetBill[]): Totals[] {
  // Advice that saves only in other folders leaves the bill for one of its projects as it is.
  const changes = chosen.flatMap((piece) => (piece.where ? [] : piece.changes));
  return before.map((bill) => {
    const expected = billAfter(bill, changes).total;
    const read = after && (after.find(({ id }) => id === bill.id)?.total ?? 0);
    return { id: bill.id, before: bill.total, after: read ?? expected, expected };
  });
}

export function shortfalls(totals: Totals[]): Problem[] {
  return totals.flatMap(({ id, before, after, expected }) => {
    if (after - expected <= Math.max(TOLERANCE.tokens, TOLERANCE.share * (before - expected))) return [];
    const message = `${toolName(id)} sends ${after - expected} tokens more than was expected`;
    return { path: "", message, hint: `\`loadout cost --targets ${id}\` shows what it still holds.` };
  });
}
