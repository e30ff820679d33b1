import { statSync } from "node:fs";

const QUIET = { throwIfNoEntry: false };

/**
 * A second write within one tick of the file system's clock leaves the same time, so a stamp that fresh proves
 * nothing. Whole seconds point to a file system with a coarse clock.
 */
export const isCoarse = (changed: number) => changed % 1000 === 0;
export const isSettled = (changed: number, now: number) => now - changed > (isCoarse(changed) ? 2000 : 20);

function changeTime(path: string): number {
  try {
    return statSync(path, QUIET)?.ctimeMs ?? 0;
  } catch {
    return -1;
  }
}

/** Returns a function that tells whether any of the files has changed since `readAt`, at the cost of a `stat` each. */
export function watchChangeTimes(paths: string[], readAt: number): () => boolean {
  // A file that changed while it was being read matches no stamp.
  const stampOf = (time: number) => (time <= 0 || time > Date.now() + 1000 || isSettled(time, readAt) ? time : NaN);
  const stamps = paths.map((path) => stampOf(changeTime(path)));
  return () => paths.some((path, at) => changeTime(path) !== stamps[at]);
}
