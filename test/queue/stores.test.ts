import { setImmediate as nextTurn } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { attemptRun, type Taker } from "../../src/queue/attempt.ts";
import { Drain } from "../../src/queue/drain.ts";
import { EventBuffer } from "../../src/queue/event-buffer.ts";
import { FileStore } from "../../src/queue/file-store.ts";
import { RedisStore } from "../../src/queue/redis/store.ts";
import { Runs } from "../../src/queue/runs.ts";
import { apply, begin, finish, report } from "../../src/queue/transitions.ts";
import { KEPT_MS, type RunRequest, type RunStore, unavailable } from "../../src/queue/types.ts";
import { type Grant, OWNER } from "../../src/system/grant.ts";
import { LIMITS } from "../../src/system/limits.ts";
import { redisAddress } from "../../src/system/redis/address.ts";
import { until } from "../gateway/support.ts";
import { machine } from "../support/machine.ts";
import { inRedis, type RedisServer, startRedis } from "../support/redis.ts";
import { overBothStores } from "./support.ts";

const USUAL = { ...LIMITS };
afterEach(() => {
  Object.assign(LIMITS, USUAL);
  vi.useRealTimers();
});

const request = (grant: Grant = OWNER, input = {}): RunRequest => ({
  work: { skill: "a", input, options: {} },
  maxAttempts: 3,
  grant,
});
const holder = (id: string) => ({ id, worker: id, batches: 0 });

overBothStores((name) => {
  let redis: RedisServer | undefined;
  let store: RunStore, runs: Runs;
  let prefixes = 0;
  beforeAll(async () => void (redis = name === "redis" ? await startRedis() : undefined));
  afterAll(() => redis?.remove());
  beforeEach(async () => {
    const env = { LOADOUT_REDIS_URL: `${redis?.url}?prefix=${++prefixes}` };
    store = redis ? new RedisStore(redisAddress({ env })!) : await FileStore.open(machine().path("queue"));
    runs = new Runs(store);
    return () => store.close();
  });

  const post = async (asked = request(), key?: string) => (await runs.submit(asked, key, () => {})).run.id;
  const typesOf = async (id: string) => (await store.events(id, 0)).map(({ type }) => type);
  /** Its work is whatever `work` gives, in place of a skill. */
  const taker = (work: () => Promise<unknown>, more?: Partial<Taker>): Taker => ({
    store,
    name: "w",
    revoked: () => new Set(),
    drain: new Drain(),
    log: () => {},
    withRuntime: async () => ({ status: "succeeded", result: await work() }) as any,
    ...more,
  });

  test("an attempt that has been replaced can add neither events nor a result", async () => {
    const id = await post();
    const [first, second] = [holder("first"), holder("second")];
    const held = (await apply(store, (await store.read(id))!, begin(first)))!;
    const taken = (await apply(store, held, begin(second, held.revision)))!;
    // It still believes what it last saw.
    await apply(store, held, report(first, 1, [{ type: "text" }]));
    await apply(store, held, finish(first, { status: "succeeded", result: 1 }));
    await apply(store, taken, finish(second, { status: "succeeded", result: 2 }));
    await apply(store, taken, finish(second, { status: "succeeded", result: 3 }));
    expect(await typesOf(id)).toEqual(["queued", "attempt", "interrupted", "attempt", "end"]);
    expect(await runs.read(OWNER, id)).toMatchObject({ result: 2, attempts: 2, worker: "second" });
  });

  test("a write whose reply is lost is not made twice", async () => {
    const [id, other] = [await post(), await post()];
    const swap = store.swap.bind(store);
    const lossy = vi.spyOn(store, "swap").mockImplementation(async (...write) => {
      if (await swap(...write)) throw unavailable("the reply was lost");
      return false;
    });
    const work = vi.fn<() => Promise<number>>(async () => 7);
    expect(await attemptRun(taker(work), id)).toBeUndefined();
    expect(work).toHaveBeenCalledOnce();
    expect(await typesOf(id)).toEqual(["queued", "attempt", "end"]);
    lossy.mockRestore();

    const held = (await apply(store, (await store.read(other))!, begin(holder("h"))))!;
    const batch = report(holder("h"), 1, [{ type: "text" }]);
    await apply(store, held, batch);
    await apply(store, held, batch);
    expect(await typesOf(other)).toEqual(["queued", "attempt", "text"]);
  });

  test("a run that comes again is left to a holder that shows signs of life", async () => {
    const id = await post();
    let end!: (result: string) => void;
    const first = attemptRun(
      taker(() => new Promise((done) => (end = done)), { leaseMs: 50 }),
      id,
    );
    await until(() => expect(end).toBeDefined());
    const read = store.read.bind(store);
    // However slow the machine, a beat falls between the rival's look and its claim.
    vi.spyOn(store, "read").mockImplementationOnce(async () => {
      const seen = await read(id);
      await until(async () => expect((await read(id))!.revision).not.toBe(seen!.revision));
      return seen;
    });
    expect(
      await attemptRun(
        taker(async () => "rival", { leaseMs: 50 }),
        id,
      ),
    ).toBe("running");
    end("first");
    await first;
    expect(await runs.read(OWNER, id)).toMatchObject({ result: "first", attempts: 1 });
  });

  test("a run that was cancelled while its worker was dead is not started again", async () => {
    const id = await post();
    await apply(store, (await store.read(id))!, begin(holder("dead")));
    const cancelling = runs.cancel(OWNER, id);
    await until(async () => expect((await store.read(id))!.isCancelling).toBe(true));
    await attemptRun(
      taker(async () => "ran"),
      id,
    );
    await cancelling;
    expect(await runs.read(OWNER, id)).toMatchObject({ status: "cancelled", attempts: 1 });
  });

  test("a taker that knows a token to be revoked does not start its run", async () => {
    const id = await post(request({ name: "ci", id: "gone", scopes: ["runs"] }));
    await attemptRun(
      taker(async () => "ran", { revoked: () => new Set(["gone"]) }),
      id,
    );
    expect(await runs.read(OWNER, id)).toMatchObject({ status: "cancelled", attempts: 0 });
  });

  test("a full queue refuses new runs, and still answers for a known key", async () => {
    const full = { name: "LimitError", transient: true };
    LIMITS.queuedRuns = 2;
    const [first] = [await post(request(), "k"), await post()];
    await expect(post()).rejects.toMatchObject(full);
    expect(await post(request(), "k")).toBe(first);
    await runs.cancel(OWNER, first);
    Object.assign(LIMITS, { queuedRuns: 10, queuedRunBytes: 1000 });
    const large = await post(request(OWNER, { text: "x".repeat(1000) }));
    await expect(post()).rejects.toMatchObject(full);
    await attemptRun(
      taker(async () => 1),
      large,
    );
    await post();
    expect(await store.counts()).toEqual({ queued: 2, running: 0, succeeded: 1, failed: 0, cancelled: 1 });
  });

  test("runs that have ended go by their number, their size and their age", async () => {
    const waiting = await post();
    const ended = async (result = "") => {
      const id = await post();
      await attemptRun(
        taker(async () => result),
        id,
      );
      return id;
    };
    const kept = async () => (await runs.list(OWNER)).map(({ id }) => id).reverse();
    LIMITS.keptRuns = 2;
    const [gone, ...two] = [await ended(), await ended(), await ended()];
    expect(await kept()).toEqual([waiting, ...two]);
    expect(await store.events(gone, 0)).toEqual([]);
    LIMITS.keptRunBytes = 5000;
    const large = await ended("x".repeat(4300));
    expect(await kept()).toEqual([waiting, large]);
    if (redis) {
      const left = await inRedis(redis, (client) =>
        Promise.all(["run", "events"].map((kind) => client.pttl(`loadout:${prefixes}:runs:${kind}:${large}`))),
      );
      for (const ms of left) expect(ms).toBeGreaterThan(KEPT_MS / 2);
    } else {
      vi.setSystemTime(Date.now() + KEPT_MS + 1);
      expect(await kept()).toEqual([waiting]);
    }
  });

  test("a follower that leaves stops listening", async () => {
    const [id, leaving] = [await post(), new AbortController()];
    for await (const _ of (await runs.events(OWNER, id, 0, leaving.signal))!)
      void nextTurn().then(() => leaving.abort());
    expect(store.changes.listenerCount(id)).toBe(0);
  });
});

test("the embedded store leaves a newer Loadout's runs alone", async () => {
  const m = machine({ "queue/run_1.jsonl": '{"version":2,"run":{}}\n' });
  await expect(FileStore.open(m.path("queue"))).rejects.toMatchObject({ code: "newer-format" });
  expect(m.read("queue/run_1.jsonl")).toBe('{"version":2,"run":{}}\n');
});

test("pieces of text are joined, and events past the limit are left out with a word", () => {
  LIMITS.runEventBytes = 200;
  const buffer = new EventBuffer();
  for (const [agent, text] of ["a1", "a2", "b3"]) buffer.add({ type: "text", agent, text });
  for (const text of ["x".repeat(200), "small"]) buffer.add({ type: "result", text });
  expect(buffer.take()).toMatchObject([{ text: "12" }, { text: "3" }, { type: "truncated" }]);
});
