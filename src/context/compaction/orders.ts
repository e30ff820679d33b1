import { seededShare } from "../../system/injection.ts";

// Each order gives the positions from 0 up to `count`, those most worth keeping first. Few are ever asked for.

export function* distinct(count: number, ...orders: Iterable<number>[]): Generator<number> {
  const seen = new Set<number>();
  for (const order of orders) {
    for (const at of order) {
      if (at < 0 || at >= count || seen.has(at)) continue;
      seen.add(at);
      yield at;
    }
  }
}

function* ends(count: number, heads: number): Generator<number> {
  for (let at = 0; at < count; at++) {
    yield at;
    if (at % heads === 0) yield count - 1 - at / heads;
  }
}

/** Fisher and Yates's shuffle, which stores only the places that it has touched. */
function* shuffled(count: number, seed: string): Generator<number> {
  const moved = new Map<number, number>();
  for (let at = 0; at < count; at++) {
    const other = at + Math.floor(seededShare(seed, at) * (count - at));
    yield moved.get(other) ?? other;
    moved.set(other, moved.get(at) ?? at);
  }
}

export const fromBothEnds = (count: number) => distinct(count, ends(count, 1));

/** The first and the last, the latest few, and then any. */
export const sampleOrder = (count: number, seed: string) =>
  distinct(count, [0, count - 1, count - 2, count - 3], shuffled(count, seed));

/** The header and the last row, the notable ones, a few from all over, and then mostly the top. */
export function extractOrder(count: number, notable: Iterable<number> = []): Generator<number> {
  const spread = [4, 2, 6, 1, 3, 5, 7].map((eighths) => Math.floor((count * eighths) / 8));
  return distinct(count, [0, count - 1, 1, 2], notable, spread, ends(count, 3));
}

/** What is kept, in its own order, with whatever `gap` gives in place of each run that is not. */
export function withGaps<T>(count: number, kept: Map<number, T>, gap: (missing: number) => T[]): T[] {
  let next = 0;
  return [...[...kept.keys()].sort((a, b) => a - b), count].flatMap((at) => {
    const before = at > next ? gap(at - next) : [];
    next = at + 1;
    return at === count ? before : [...before, kept.get(at) as T];
  });
}
