import { type Breakers, localBreakers } from "./breaker.ts";
import { localBuckets } from "./bucket.ts";
import type { Line } from "./line.ts";
import { POLICY, type Policy } from "./policy.ts";

/** The rate limits and circuit breakers that all callers in a process have in common. */
export interface Traffic {
  breakers: Breakers;
  /**
   * Waits for a turn under the provider's `rate_limit`, or until the signal aborts. Where the queue is full it gives, at
   * once, the milliseconds after which there is room.
   */
  turn(line: Line, signal: AbortSignal): Promise<number | undefined>;
}

export function localTraffic(log: (line: string) => void, policy: Policy = POLICY): Traffic {
  const buckets = localBuckets(policy.longestQueueMs);
  return {
    breakers: localBreakers(policy, log),
    // A project's provider may have the name of one of the user's.
    turn: async ({ provider: { name, site, connection } }, signal) =>
      connection.rate_limit && buckets.take(`${site.dir}/${name}`, connection.rate_limit, signal),
  };
}
