/** Stops waiting when `signal` aborts, with its reason, or after `ms`, with `late()`. The work goes on for whoever asks next. */
export function waitFor<T>(work: Promise<T>, signal: AbortSignal, limit?: { ms: number; late(): unknown }): Promise<T> {
  let leave!: () => void;
  let timer: NodeJS.Timeout | undefined;
  const givenUp = new Promise<never>((_, fail) => {
    leave = () => fail(signal.reason);
    if (signal.aborted) leave();
    if (limit) timer = setTimeout(() => fail(limit.late()), limit.ms);
  });
  // One signal serves any number of waits, and a plain listener for each would set off Node's warning of a leak.
  const own = AbortSignal.any([signal]);
  own.addEventListener("abort", leave);
  return Promise.race([work, givenUp]).finally(() => {
    clearTimeout(timer);
    own.removeEventListener("abort", leave);
  });
}
