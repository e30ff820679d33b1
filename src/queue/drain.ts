import { Bell } from "./bell.ts";

/** For the skills' processes to end, and for the store to hear of it. */
const HAND_BACK_MS = 5000;

/** How a taker stops: it takes no new run, gives the running ones some time, and hands back the rest. */
export class Drain {
  readonly #closed = new AbortController();
  readonly #leaving = new AbortController();
  readonly #attempts = new Set<Promise<unknown>>();
  /** No attempt starts any more. */
  readonly closed = this.#closed.signal;
  /** Attempts stop their work. */
  readonly leaving = this.#leaving.signal;

  get size(): number {
    return this.#attempts.size;
  }

  track<T>(attempt: Promise<T>): Promise<T> {
    this.#attempts.add(attempt);
    return attempt.finally(() => this.#attempts.delete(attempt));
  }

  /** False if some run could not be recorded or handed back. A second call can shorten the time. */
  async close(graceMs: number): Promise<boolean> {
    this.#closed.abort();
    const idle = new Bell();
    void Promise.allSettled(this.#attempts).then(idle.ring);
    const isDone = await idle.wait(graceMs, this.leaving);
    this.#leaving.abort();
    return isDone || idle.wait(HAND_BACK_MS);
  }
}
