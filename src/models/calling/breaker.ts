import { Recent } from "../../system/recent.ts";
import type { Failure } from "../failure.ts";
import { keyOf, type Line } from "./line.ts";
import type { Policy } from "./policy.ts";

/** What earlier calls have shown about each target. */
export interface Breakers {
  /** Why it should be left alone, with `retryAfterMs` for how long. */
  hold(line: Line): Promise<Failure | undefined>;
  /** Its reply has begun, which is enough for a probe. */
  answered(line: Line): void;
  /** How an attempt ended. */
  report(line: Line, failure: Failure | undefined): void;
}

interface Hold {
  failure: Failure;
  /** By `performance.now()`; 0 while calls may pass. */
  until: number;
  /** Transient failures in a row. */
  count: number;
}

const MOST_KEPT = 1000;

export const leftAlone = (count: number, last: string) =>
  `is left alone for now, after ${count} failures in a row. The last: ${last}`;
export const parkedLine = ({ provider }: Line, why: string) =>
  `${provider.name} is out of money, and is parked: ${why}`;

export function localBreakers(policy: Policy, log: (line: string) => void): Breakers {
  const holds = new Recent<string, Hold>(MOST_KEPT);
  const until = (ms: number) => performance.now() + ms;
  return {
    async hold(line) {
      if (holds.size === 0) return undefined;
      const now = performance.now();
      const own = holds.get(keyOf(line));
      const held = [own, holds.get(line.account)].find((one) => one && one.until > now);
      if (held) return { ...held.failure, retryAfterMs: Math.ceil(held.until - now) };
      // This call is the probe. The others stay out until it is answered, or its time has passed as well.
      if (own?.until && own.failure.kind === "transient") own.until = until(policy.openMs);
      return undefined;
    },

    answered(line) {
      holds.delete(line.account);
      const held = holds.get(keyOf(line));
      if (held?.failure.kind === "transient") held.until = 0;
    },

    report(line, failure) {
      const key = keyOf(line);
      const before = holds.get(key);
      // A reply that was already under way says nothing about a delay that was asked for since.
      if (!(before?.failure.kind === "rate-limit" && before.until > performance.now())) holds.delete(key);
      if (failure?.kind === "out-of-money") {
        // Money is the whole account's.
        holds.set(line.account, { failure, until: until(policy.parkedMs), count: 0 });
        log(parkedLine(line, failure.message));
      } else if (failure?.kind === "rate-limit" && failure.retryAfterMs) {
        holds.set(key, { failure, until: until(Math.min(failure.retryAfterMs, policy.parkedMs)), count: 0 });
      } else if (failure?.kind === "transient") {
        const count = (before?.count ?? 0) + 1;
        const message = leftAlone(count, failure.message);
        const isOpen = count >= policy.failuresToOpen;
        holds.set(key, {
          failure: { kind: "transient", status: 503, message },
          until: isOpen ? until(policy.openMs) : 0,
          count,
        });
        if (isOpen && !before?.until) log(`${line.origin} ${message}`);
      }
    },
  };
}
