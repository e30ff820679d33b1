import type { RedisLink } from "../../system/redis/link.ts";
import { cached } from "../../system/values.ts";
import { type Buckets, burstOf, type Rate } from "../calling/bucket.ts";
import { GIVE_BACK, TAKE } from "./bucket-scripts.ts";

interface Turn {
  /** By `performance.now()`, and by Redis's clock. */
  due: number;
  at: number;
}

/** The turns that this process holds. They belong to no one request, so that when one leaves, those behind it move up. */
class Turns {
  readonly #turns: Turn[] = [];
  readonly #waiting = new Set<() => void>();
  #timer: NodeJS.Timeout | undefined;

  wait(turn: Turn, signal: AbortSignal, giveBack: (turn: Turn) => void): Promise<undefined> {
    this.#turns.splice(this.#turns.findLastIndex(({ due }) => due <= turn.due) + 1, 0, turn);
    return new Promise((done) => {
      const go = () => {
        this.#waiting.delete(go);
        signal.removeEventListener("abort", leave);
        done(undefined);
      };
      const leave = () => {
        go();
        giveBack(this.#turns.pop()!);
        this.#serve();
      };
      this.#waiting.add(go);
      if (signal.aborted) return leave();
      signal.addEventListener("abort", leave);
      this.#serve();
    });
  }

  #serve(): void {
    const now = performance.now();
    for (const go of this.#waiting) {
      if (this.#turns[0]!.due > now) break;
      this.#turns.shift();
      go();
    }
    clearTimeout(this.#timer);
    if (this.#turns[0]) this.#timer = setTimeout(() => this.#serve(), this.#turns[0].due - now);
  }
}

/** A token bucket for each provider in Redis, and the `local` ones while that is down. */
export function sharedBuckets(link: RedisLink, longestMs: number, local: Buckets): Buckets {
  const turns = new Map<string, Turns>();
  const waits = new Set<AbortController>();
  let wasDown = link.fault !== undefined;
  // Those who wait change over, or both queues would be served at the full rate until the old one is empty.
  link.watch((fault) => {
    if (fault || wasDown) for (const wait of waits) wait.abort();
    wasDown = fault !== undefined;
  });

  async function takeOnce(name: string, rate: Rate, signal: AbortSignal): Promise<number | undefined> {
    const run = (script: string, ...more: number[]) =>
      link.attempt((client) =>
        client.eval(script, 1, link.key("rate", name), 60_000 / rate.rpm, burstOf(rate), longestMs, ...more),
      );
    const reply = (await run(TAKE)) as [ms: number, at?: number] | undefined;
    if (!reply) return local.take(name, rate, signal);
    const [ms, at] = reply;
    if (at === undefined) return ms;
    const own = cached(turns, name, () => new Turns());
    return own.wait({ due: performance.now() + ms, at }, signal, (turn) => void run(GIVE_BACK, turn.at));
  }

  return {
    async take(name, rate, signal) {
      while (!signal.aborted) {
        const wait = new AbortController();
        const leave = () => wait.abort();
        signal.addEventListener("abort", leave);
        waits.add(wait);
        const roomInMs = await takeOnce(name, rate, wait.signal);
        waits.delete(wait);
        signal.removeEventListener("abort", leave);
        if (!wait.signal.aborted) return roomInMs;
      }
      return undefined;
    },
  };
}
