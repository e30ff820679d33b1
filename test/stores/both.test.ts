import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { spendingOf } from "../../src/cost/spend/spending.ts";
import type { Policy } from "../../src/models/calling/policy.ts";
import type { Failure } from "../../src/models/failure.ts";
import { FileCache } from "../../src/runtime/skills/cache.ts";
import { RedisCache } from "../../src/runtime/skills/redis-cache.ts";
import { LIMITS } from "../../src/system/limits.ts";
import { hostOf } from "../support/host.ts";
import { machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { eagerLink, lineWith, PATIENT, storeAt, suiteRedis } from "./support.ts";

const NEVER = new AbortController().signal;
const DOWN: Failure = { kind: "transient", status: 500, message: "it is down" };

// Each test has two callers. They share one process's embedded store, or are two machines on one Redis.
describeWith(["redis-server"], "the stores", () => {
  const redis = suiteRedis();

  describe.each(["embedded", "Redis"])("%s", (kind) => {
    function callers(policy?: Partial<Policy>) {
      const url = kind === "Redis" ? redis.newUrl() : undefined;
      const a = storeAt(url, policy);
      const b = url ? storeAt(url, policy) : a;
      /** Resolves when all that was sent has arrived. */
      const settle = async () => {
        for (const store of [a, b]) await store.redis?.use((client) => client.ping());
      };
      return { a, b, settle };
    }

    test("a burst goes at once, the next wait, and one that would wait too long hears when there is room", async () => {
      const { a, b, settle } = callers({ longestQueueMs: 150_000 });
      const line = lineWith({ rate_limit: { rpm: 1, burst: 2 } });
      const left = new AbortController();
      const gone: string[] = [];
      const ask = (store: typeof a, name: string) => store.traffic.turn(line, left.signal).then(() => gone.push(name));
      await Promise.all([ask(a, "first"), ask(b, "second")]);
      const waiting = [ask(a, "third"), ask(b, "fourth")];
      await settle();
      const roomInMs = await a.traffic.turn(line, NEVER);
      expect(roomInMs).toBeGreaterThan(30_000);
      expect(roomInMs).toBeLessThanOrEqual(60_000);
      expect(gone.sort()).toEqual(["first", "second"]);

      // Those who leave use up nothing, so there is room for two again, and for no third.
      left.abort();
      await Promise.all(waiting);
      await settle();
      const again = new AbortController();
      const next = [b.traffic.turn(line, again.signal), b.traffic.turn(line, again.signal)];
      expect(await b.traffic.turn(line, NEVER)).toBeGreaterThan(30_000);
      again.abort();
      expect(await Promise.all(next)).toEqual([undefined, undefined]);
    });

    test("turns come in order, and no faster than the rate", async () => {
      const { a, b } = callers();
      const line = lineWith({ rate_limit: { rpm: 3000, burst: 1 } });
      const startedAt = performance.now();
      const orders = await Promise.all(
        [a, b].map(async ({ traffic }) => {
          const order: number[] = [];
          await Promise.all([0, 1, 2, 3, 4].map((at) => traffic.turn(line, NEVER).then(() => order.push(at))));
          return order.join("");
        }),
      );
      expect(orders).toEqual(["01234", "01234"]);
      expect(performance.now() - startedAt).toBeGreaterThanOrEqual(9 * 20 - 1);
    });

    test("only so many wait", async () => {
      const { a, b, settle } = callers({ longestQueueMs: 1e9 });
      const line = lineWith({ rate_limit: { rpm: 1 } });
      const leaving = Array.from({ length: LIMITS.queuedModelRequests + 1 }, () => new AbortController());
      const turns = leaving.map(({ signal }) => a.traffic.turn(line, signal));
      await settle();
      expect(await b.traffic.turn(line, NEVER)).toBeGreaterThan(0);
      for (const one of leaving) one.abort();
      expect(new Set(await Promise.all(turns))).toEqual(new Set([undefined]));
    });

    test("failures in a row open a breaker, one caller probes it, and an answer closes it", async () => {
      const { a, b, settle } = callers({ failuresToOpen: 3, openMs: 1000 });
      const line = lineWith({});
      const report = async (store: typeof a, failure?: Failure) => {
        store.traffic.breakers.report(line, failure);
        await settle();
      };
      for (const failure of [DOWN, DOWN, undefined, DOWN]) await report(a, failure);
      await report(b, DOWN);
      expect(await a.traffic.breakers.hold(line)).toBeUndefined();
      b.traffic.breakers.report(line, DOWN);
      const held = await b.traffic.breakers.hold(line);
      const message = "is left alone for now, after 3 failures in a row. The last: it is down";
      expect(held).toMatchObject({ kind: "transient", status: 503, message });
      expect(b.logged).toEqual([`a/m ${message}`]);
      expect(await a.traffic.breakers.hold(lineWith({ model: "other" }))).toBeUndefined();

      await sleep(held!.retryAfterMs! + 5);
      const holds = await Promise.all([a, b, a, b].map(({ traffic }) => traffic.breakers.hold(line)));
      expect(holds.filter((hold) => !hold)).toHaveLength(1);
      a.traffic.breakers.answered(line);
      await settle();
      expect([await b.traffic.breakers.hold(line), await b.traffic.breakers.hold(line)]).toEqual([
        undefined,
        undefined,
      ]);
    });

    test("a provider's delay outlasts an earlier reply, and an empty account parks all its models", async () => {
      const { a, b, settle } = callers();
      const [line, other] = [lineWith({}), lineWith({ model: "other" })];
      a.traffic.breakers.report(line, { kind: "rate-limit", status: 429, message: "slow", retryAfterMs: 90_000 });
      a.traffic.breakers.report(line, undefined);
      await settle();
      expect(await b.traffic.breakers.hold(line)).toMatchObject({ kind: "rate-limit", status: 429, message: "slow" });
      a.traffic.breakers.report(line, { kind: "out-of-money", status: 402, message: "pay" });
      await settle();
      expect(await b.traffic.breakers.hold(other)).toMatchObject({ kind: "out-of-money", message: "pay" });
      expect(await b.traffic.breakers.hold(lineWith({ key: "another-key" }))).toBeUndefined();
      b.traffic.breakers.answered(other);
      await settle();
      expect(await a.traffic.breakers.hold(other)).toBeUndefined();
    });

    test("a cached value is seen by both, ends with its time or a delete, and the oldest make room", async () => {
      const [url, m, most] = [redis.newUrl(), machine(), { entries: 4, bytes: 10_000 }];
      const files = new FileCache(hostOf(m), most);
      const onRedis = () => {
        const link = eagerLink(url);
        onTestFinished(() => link.close());
        return new RedisCache(link, new FileCache(hostOf(machine())), most).view((key) => key);
      };
      const [a, b] = kind === "Redis" ? [onRedis(), onRedis()] : [files, files];
      await a.set("space", "kept", '"é"', 60);
      await a.set("space", "brief", "1", 0.02);
      expect(await b.get("space", "kept")).toBe('"é"');
      await expect.poll(() => b.get("space", "brief"), PATIENT).toBeUndefined();
      await b.delete("space", "kept");
      expect(await a.get("space", "kept")).toBeUndefined();
      const keptOf = async (keys: string[], json: string) => {
        for (const key of keys) await a.set("space", key, json, 60).then(() => files.settle());
        return (await Promise.all(keys.map((key) => b.get("space", key)))).map(Boolean);
      };
      expect((await keptOf([..."abcdefgh"], "1")).filter(Boolean)).toHaveLength(4);
      expect((await keptOf([..."ijkl"], "1".repeat(4000))).filter(Boolean)).toHaveLength(2);
    });

    test("usage counts each request of both once, even two that are alike", async () => {
      const { a, b } = callers();
      const usage = { fresh: 10, cacheRead: 0, cacheWrite: 0, output: 1 };
      const record = { at: Date.now(), provider: "a", model: "m", ms: 1, usage };
      for (const store of [a, b, a, b, b]) {
        store.usage.add(record);
        await store.usage.flush();
      }
      const totals = async () => {
        const all = await Promise.all([a, b].map(({ m }) => spendingOf(hostOf(m), { by: ["provider"] })));
        return all.map(({ total }) => total.requests);
      };
      await expect.poll(totals, PATIENT).toEqual([5, 5]);
    });
  });
});
