import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

/** Calls `listener` when the signal aborts, or at once if it has. Returns the way to stop listening. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  // One run may wait for any number of things at once, which Node would warn of as a leak.
  setMaxListeners(0, signal);
  if (signal.aborted) listener();
  signal.addEventListener("abort", listener);
  return () => signal.removeEventListener("abort", listener);
}

/** Stops waiting when `signal` aborts, with its reason, or after `ms`, with `late()`. The work goes on for whoever asks next. */
export function waitFor<T>(work: Promise<T>, signal: AbortSignal, limit?: { ms: number; late(): unknown }): Promise<T> {
  return new Promise((resolve, fail) => {
    const timer = limit && setTimeout(() => fail(limit.late()), limit.ms);
    const stopListening = onAbort(signal, () => (clearTimeout(timer), fail(signal.reason)));
    void work.then(resolve, fail).finally(() => (clearTimeout(timer), stopListening()));
  });
}

/** Throws the signal's own reason, where Node's timer would wrap it. */
export const pause = (ms: number, signal: AbortSignal) =>
  sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
