import { sum } from "../../system/values.ts";

/**
 * What each size may be, if all are to fit in `room`. The largest is cut alone for as long as that leaves it half of the
 * next one's size; then both are cut to one level, and so on.
 */
export function sharesOf(sizes: number[], room: number): number[] {
  const shares = [...sizes];
  let rest = sum(sizes);
  if (rest <= room) return shares;
  const order = [...sizes.keys()].sort((a, b) => sizes[b]! - sizes[a]!);
  for (const [rank, at] of order.entries()) {
    rest -= sizes[at]!;
    const level = Math.floor((room - rest) / (rank + 1));
    const next = order[rank + 1];
    if (next !== undefined && level < sizes[next]! / 2) continue;
    for (const cut of order.slice(0, rank + 1)) shares[cut] = Math.max(0, level);
    break;
  }
  return shares;
}
