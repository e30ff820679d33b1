import { attemptRun, type Taker } from "./attempt.ts";
import type { FileStore } from "./file-store.ts";

/** docs/queue.md states this. */
const CONCURRENCY = 8;

/** Takes the runs of the embedded store in the daemon itself, first those that an earlier daemon has left. */
export async function takeOwnRuns(taker: Taker & { store: FileStore }): Promise<void> {
  const { store, drain } = taker;
  const waiting = await store.unfinished();
  function next(): void {
    while (!drain.closed.aborted && drain.size < CONCURRENCY && waiting.length > 0)
      void attemptRun(taker, waiting.shift()!).finally(next);
  }
  store.onQueued = (id) => (waiting.push(id), next());
  next();
}
