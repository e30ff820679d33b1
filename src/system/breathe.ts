import { setImmediate as nextTurn } from "node:timers/promises";

const LONGEST_MS = 10;
let breathedAt = 0;

/** For long work to await between its steps: now and then it gives the event loop a turn. */
export async function breathe(): Promise<void> {
  if (performance.now() - breathedAt < LONGEST_MS) return;
  await nextTurn();
  breathedAt = performance.now();
}
