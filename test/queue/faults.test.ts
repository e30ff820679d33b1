import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { expectGone, until } from "../gateway/support.ts";
import { silent } from "../proxy/upstream.ts";
import { collector } from "../support/collector.ts";
import { machine, STATE } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { inRedis } from "../support/redis.ts";
import { type Client, Cluster } from "./support.ts";

const INTERRUPTED = { status: "failed", error: { data: { interrupted: true } } };
const TAKEN_UP = ["queued", "attempt", "interrupted", "attempt", "end"];

test("the embedded store's runs outlive a killed and a stopped daemon, in the hub that they were posted to", async () => {
  const cluster = new Cluster();
  onTestFinished(() => cluster.close());
  await cluster.open("embedded");
  const first = await cluster.daemon(cluster.front, `--config ${cluster.back.path("~/.loadout")}`);
  cluster.front.remove("~/.loadout");
  const done = await first.api.ended(await first.api.work({ text: "kept" }, { idempotency_key: "k" }));
  const [again, once] = [await first.api.work({ gate: "g" }), await first.api.work({ gate: "g" }, { max_attempts: 1 })];
  const pids = [await cluster.executing(again), await cluster.executing(once)];
  await first.stop("SIGKILL");
  await expectGone(pids);
  const journal = `${STATE}/queue/${again}.jsonl`;
  cluster.front.write({ [journal]: `${cluster.front.read(journal)}{"version":1,"run":{"id":"cut sho` });

  const second = await cluster.daemon(cluster.front, "--drain-timeout 0");
  // Nobody has asked it for anything yet.
  await cluster.executing(again, 2);
  const following = await second.api.send(`GET /api/runs/${again}/events`);
  await second.stop("SIGTERM");
  expect(await following.text()).not.toContain("event: end");

  const { api } = await cluster.daemon();
  cluster.openGate("g");
  expect(await api.ended(again)).toMatchObject({ status: "succeeded", result: { attempt: 3 } });
  const reasons = (await api.events(again)).flatMap(({ reason }) => reason ?? []);
  expect(reasons).toEqual([expect.stringContaining("was lost"), expect.stringContaining("was stopped")]);
  expect(await api.ended(once)).toMatchObject({ ...INTERRUPTED, attempts: 1 });
  const repeated = { skill: "work", input: { text: "kept" }, idempotency_key: "k" };
  expect(await api.json("POST /api/runs", 200, repeated)).toEqual(done);
});

test("a worker says that it needs Redis", () => {
  expect(machine().json("worker", 1).errors[0].message).toContain("$LOADOUT_REDIS_URL is not set");
});

describeWith(["redis-server"], "workers", () => {
  const cluster = new Cluster();
  const SHORT = "--lease 600";
  let api: Client;
  beforeAll(async () => {
    // Behind a slow flush of the disk, Redis would hold writes back, and lose them to a kill.
    await cluster.open("redis", { appendonly: "yes", appendfsync: "no" });
    ({ api } = await cluster.daemon());
  });
  afterAll(() => cluster.close());

  test("a frozen worker's run is taken up, and what it brings when it thaws is refused", async () => {
    const frozen = await cluster.worker(SHORT);
    const id = await api.work({ gate: "thaw" });
    await cluster.executing(id);
    frozen.child.kill("SIGSTOP");
    cluster.openGate("thaw");
    const next = await cluster.worker();
    const run = await api.ended(id);
    expect(run).toMatchObject({ status: "succeeded", result: { attempt: 2 }, worker: next.said.worker });
    frozen.child.kill("SIGCONT");
    await until(() => expect(frozen.log()).toContain(`run ${id} was taken from this worker`));
    expect(await api.ended(id)).toEqual(run);
    expect(await api.types(id)).toEqual(TAKEN_UP);
    expect([await frozen.stop("SIGTERM"), await next.stop("SIGINT")]).toEqual([0, 0]);
  });

  test("a run that kills its workers fails after its attempts, and leaves no process", async () => {
    const id = await api.work({ kill: true, gate: "never" }, { max_attempts: 2 });
    for (const attempt of [1, 2]) {
      const { pid } = await cluster.worker(SHORT);
      await expectGone([pid, await cluster.executing(id, attempt)]);
    }
    const last = await cluster.worker(SHORT);
    expect(await api.ended(id)).toMatchObject({ ...INTERRUPTED, attempts: 2 });
    expect(cluster.executions(id)).toHaveLength(2);
    expect(await last.stop("SIGTERM")).toBe(0);
  });

  test("an agent starts afresh after a kill, on a worker that sends traces and outlasts a Redis that forgets", async () => {
    const { provider, redis } = cluster;
    const { spans, env } = await collector();
    provider.steps = [silent];
    const killed = await cluster.worker(SHORT);
    const id = await api.post({ task: "greet", model: "mock/m" });
    await until(() => expect(provider.heard).toHaveLength(1));
    await killed.stop("SIGKILL");
    const next = await cluster.worker("--lease 2000", { ...env, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" });
    const run = await api.ended(id);
    expect(run).toMatchObject({ status: "succeeded", result: "hello", attempts: 2 });

    const body = { skill: "work", input: { gate: "again" }, idempotency_key: "forgotten" };
    const lost = await api.post(body);
    const pid = await cluster.executing(lost);
    await inRedis(redis!, (client) => client.flushall());
    await redis!.restart();
    await until(() => expect(next.log()).toContain("Redis is back without its data"));
    await until(() => expect(next.log()).toContain(`run ${lost} is no longer in the store`));
    await expectGone([pid]);
    await until(() => api.json(`GET /api/runs/${lost}`, 404));
    cluster.openGate("again");
    expect(await api.ended(await api.post(body))).toMatchObject({ id: lost, status: "succeeded", attempts: 1 });
    expect(await next.stop("SIGTERM")).toBe(0);
    expect(spans().filter(({ traceId }) => traceId === run.trace_id)).toMatchObject([
      { name: "chat m" },
      { name: "agent run" },
    ]);
  });

  test("a worker drains, and the service outlasts a kill of Redis", async () => {
    const leaving = await cluster.worker("--drain-timeout 600000");
    const [short, long] = [await api.work({ gate: "short" }), await api.work({ gate: "long" })];
    const once = await api.work({ gate: "long" }, { max_attempts: 1 });
    const pids = await Promise.all([short, long, once].map((id) => cluster.executing(id)));
    leaving.child.kill("SIGTERM");
    await until(() => expect(leaving.log()).toContain("stopping"));
    const late = await api.work({});
    cluster.openGate("short");
    expect(await api.ended(short)).toMatchObject({ status: "succeeded", attempts: 1 });
    expect(await leaving.stop("SIGTERM")).toBe(0);
    await expectGone(pids);
    expect(await api.read(late)).toMatchObject({ status: "queued", attempts: 0 });
    expect(await api.read(long)).toMatchObject({ status: "queued", attempts: 1 });
    expect(await api.ended(once)).toMatchObject(INTERRUPTED);

    // As if its daemon had died between storing it and adding its job.
    await inRedis(cluster.redis!, async (client) => {
      expect(await client.lrem("loadout:default:runs:jobs:wait", 0, late)).toBe(1);
      await client.del(`loadout:default:runs:jobs:${late}`, "loadout:default:runs:swept");
    });
    const worker = await cluster.worker("--lease 2000");
    expect((await api.ended(late)).status).toBe("succeeded");
    await cluster.executing(long, 2);
    // A lock that is lost, as in a long outage, costs a living worker nothing.
    await inRedis(cluster.redis!, async (client) => {
      expect(await client.del(`loadout:default:runs:jobs:${long}:lock`)).toBe(1);
      await until(async () =>
        expect(await client.zrange("loadout:default:runs:jobs:delayed", "0", "-1")).toEqual([long]),
      );
    });
    const following = api.types(long);
    await api.read(long);
    await cluster.redis!.kill();
    const body = { skill: "work", idempotency_key: "in-the-outage" };
    const refusal = await api.send("POST /api/runs", body);
    expect([refusal.status, refusal.headers.get("retry-after")]).toEqual([503, "2"]);
    expect((await api.json(`GET /api/runs/${long}`, 503)).error.message).toContain("the queue is away");
    cluster.openGate("long");
    await until(() => expect(worker.log()).toContain(`run ${long} waits for the store`));
    await cluster.redis!.start();
    expect(await following).toEqual(TAKEN_UP);
    expect(await api.ended(long)).toMatchObject({ status: "succeeded", result: { attempt: 2 } });
    expect(await api.ended(await api.post(body))).toMatchObject({ status: "succeeded", attempts: 1 });

    // Without a key the first command is the write, which a server that only hangs still does in the end.
    cluster.redis!.pause();
    await api.json("POST /api/runs", 503, { skill: "work" });
    cluster.redis!.resume();
    const afterwards = await until(() => api.work({}, { idempotency_key: "after-the-hang" }));
    expect((await api.ended(afterwards)).status).toBe("succeeded");
    await until(async () => {
      const { runs } = await api.json("GET /api/runs");
      expect(runs.filter(({ ended_at }: any) => ended_at === null)).toEqual([]);
    });

    await cluster.redis!.kill();
    expect(await worker.stop("SIGTERM")).toBe(0);
  });

  test("a worker leaves the data of a newer Loadout alone", async () => {
    await cluster.redis!.start();
    await inRedis(cluster.redis!, (client) => client.hset("loadout:default:format", "version", 99));
    const { errors } = cluster.back.json("worker", 1, { env: { LOADOUT_REDIS_URL: cluster.redis!.url } });
    expect(errors[0].message).toContain("a newer Loadout");
  });
});
