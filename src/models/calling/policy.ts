import { LIMITS } from "../../system/limits.ts";

/** What no provider's entry sets. docs/proxy.md states these. */
export const POLICY = {
  connectMs: 15_000,
  /** A model may think for minutes before it says a word. */
  silenceMs: 600_000,
  /** How long a stream may stay open after its closing event. */
  lingerMs: 1000,
  firstBackoffMs: 500,
  longestBackoffMs: 8000,
  /** A longer `Retry-After` is left to the next target, or to the caller. */
  longestDelayMs: 20_000,
  longestQueueMs: 120_000,
  /** Requests at once. This also ends a loop through a relay that drops the proxy's mark. */
  mostRunning: LIMITS.runningModelRequests,
  failuresToOpen: 5,
  openMs: 15_000,
  /** How long a provider that is out of money is left alone, and the most that any is. */
  parkedMs: 600_000,
};

export type Policy = typeof POLICY;

export const backoff = ({ firstBackoffMs, longestBackoffMs }: Policy, retries: number) =>
  Math.round(Math.min(firstBackoffMs * 2 ** retries, longestBackoffMs) * (1 - Math.random() / 4));
