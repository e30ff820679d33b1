import { LIMITS } from "../../system/limits.ts";
import { cached } from "../../system/values.ts";

export interface Rate {
  rpm: number;
  burst?: number;
}

export const burstOf = ({ rpm, burst }: Rate) => burst ?? Math.ceil(rpm / 60);

export interface Buckets {
  /**
   * Resolves when it is the caller's turn, or when it has left. Where the queue is full it resolves at once, to the
   * milliseconds after which there is room.
   */
  take(name: string, rate: Rate, signal: AbortSignal): Promise<number | undefined>;
}

class Bucket {
  #tokens = Infinity;
  #filledAt = performance.now();
  #msPerToken = 1;
  #burst = 1;
  /** A set keeps the order of arrival. */
  readonly #waiting = new Set<() => void>();
  #timer: NodeJS.Timeout | undefined;

  take(rate: Rate, longestMs: number, signal: AbortSignal) {
    this.#msPerToken = 60_000 / rate.rpm;
    this.#burst = burstOf(rate);
    this.#serve();
    const waitMs = (this.#waiting.size + 1 - this.#tokens) * this.#msPerToken;
    if (waitMs > longestMs || this.#waiting.size >= LIMITS.queuedModelRequests)
      return Math.ceil(Math.max(waitMs - longestMs, (1 - this.#tokens) * this.#msPerToken));
    return new Promise<undefined>((done) => {
      const go = () => {
        this.#waiting.delete(go);
        signal.removeEventListener("abort", go);
        done(undefined);
      };
      this.#waiting.add(go);
      signal.addEventListener("abort", go);
      this.#serve();
    });
  }

  #serve(): void {
    const now = performance.now();
    this.#tokens = Math.min(this.#burst, this.#tokens + (now - this.#filledAt) / this.#msPerToken);
    this.#filledAt = now;
    for (const go of this.#waiting) {
      if (this.#tokens < 1) break;
      this.#tokens -= 1;
      go();
    }
    clearTimeout(this.#timer);
    if (this.#waiting.size > 0) this.#timer = setTimeout(() => this.#serve(), (1 - this.#tokens) * this.#msPerToken);
  }

  /** A timer with nobody waiting must not keep the process alive. */
  tidy(): void {
    if (this.#waiting.size === 0) clearTimeout(this.#timer);
  }
}

/** A token bucket for each provider, in this process. */
export function localBuckets(longestMs: number): Buckets {
  const buckets = new Map<string, Bucket>();
  return {
    async take(name, rate, signal) {
      if (signal.aborted) return undefined;
      const bucket = cached(buckets, name, () => new Bucket());
      const roomInMs = await bucket.take(rate, longestMs, signal);
      bucket.tidy();
      return roomInMs;
    },
  };
}
