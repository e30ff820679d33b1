import { afterAll, beforeAll, expect, test } from "vitest";
import { createToken, revokeToken } from "../../src/server/tokens/manage.ts";
import type { TokenScope } from "../../src/system/grant.ts";
import { LIMITS } from "../../src/system/limits.ts";
import { call, replies } from "../agent/replies.ts";
import { expectGone, until } from "../gateway/support.ts";
import { fails, silent } from "../proxy/upstream.ts";
import { hostOf } from "../support/host.ts";
import { inRedis } from "../support/redis.ts";
import { Client, Cluster, overBothStores } from "./support.ts";

overBothStores((store) => {
  const cluster = new Cluster();
  const { provider } = cluster;
  /** With Redis, `other` is a second daemon. */
  let api: Client, other: Client;

  beforeAll(async () => {
    await cluster.open(store);
    const more = store === "redis" ? [cluster.bareDaemon(), cluster.worker("--concurrency 8")] : [];
    const [first, second = first] = (await Promise.all([cluster.daemon(), ...more])) as any[];
    [api, other] = [first.api, second.api];
  });
  afterAll(() => cluster.close());

  test("a skill's run has its result, its times, its trace and its events", async () => {
    const trace = "ab".repeat(16);
    const headers = { traceparent: `00-${trace}-${"cd".repeat(8)}-01` };
    const { id, ...accepted } = await api.json("POST /api/runs", 202, { skill: "work", input: { text: "é" } }, headers);
    expect(accepted).toMatchObject({ status: "queued", kind: "skill", attempts: 0, max_attempts: 3, ended_at: null });
    const run = await other.ended(id);
    expect(run).toMatchObject({ status: "succeeded", result: { id, attempt: 1, text: "é" }, trace_id: trace });
    expect([run.created_at, run.started_at, run.ended_at].toSorted()).toEqual([
      run.created_at,
      run.started_at,
      run.ended_at,
    ]);
    expect(await other.types(id)).toEqual(["queued", "attempt", "end"]);
    expect(await other.events(id, { "last-event-id": "2" })).toMatchObject([{ type: "end", number: 3 }]);
    expect((await other.send(`GET /api/runs/${id}/events`, undefined, { "last-event-id": "3" })).status).toBe(204);
    await other.json(`GET /api/runs/${id}/events`, 400, undefined, { "last-event-id": "soon" });
    expect((await other.json("GET /api/runs")).runs[0]).toMatchObject({ id, status: "succeeded" });
    expect(await other.cancel(id)).toEqual(run);
    const inNode = await api.post({ skill: "which" });
    expect((await api.ended(inNode)).result).toEqual({ id: inNode, attempt: 1 });
  });

  test("a failure is a result, and is not tried again", async () => {
    const failed = await api.ended(await api.work({ fail: true }));
    expect(failed).toMatchObject({
      status: "failed",
      attempts: 1,
      error: { message: expect.stringContaining("no luck") },
    });
    const large = await api.ended(await api.work({ text: "x", times: LIMITS.runResultBytes }));
    expect(large).toMatchObject({ status: "failed", error: { type: "LimitError" }, trace_id: expect.any(String) });
    expect(large).not.toHaveProperty("result");
  });

  test("one key gives one run, however many ask at once", async () => {
    const [body, key] = [{ skill: "work", input: { text: "a", times: 2 } }, { "idempotency-key": "once" }];
    const asked = await Promise.all([api, other, api, other].map((one) => one.send("POST /api/runs", body, key)));
    expect(asked.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([200, 200, 200, 202]);
    const ids = await Promise.all(asked.map(async (response) => ((await response.json()) as any).id));
    expect(new Set(ids).size).toBe(1);
    expect(asked[0].headers.get("location")).toBe(`/api/runs/${ids[0]}`);
    const run = await api.ended(ids[0]);
    const reordered = { input: { times: 2, text: "a" }, idempotency_key: "once", skill: "work" };
    expect(await other.json("POST /api/runs", 200, reordered)).toEqual(run);
    expect(await other.json("POST /api/runs", 200, body, { "idempotency-key": '"once"' })).toEqual(run);
    await other.json("POST /api/runs", 409, { ...body, input: {} }, key);
    await other.json("POST /api/runs", 400, reordered, { "idempotency-key": "another" });
    expect(cluster.executions(ids[0])).toHaveLength(1);
  });

  test("what could only fail is refused, and not queued", async () => {
    const before = await api.json("GET /api/runs");
    const deep = JSON.parse(`${'{"a":'.repeat(200)}1${"}".repeat(200)}`);
    const refused: [object, number, string][] = [
      [{}, 400, "no skill and no task"],
      [{ skill: "wrok" }, 404, "wrok"],
      [{ skill: "work", input: { text: 1 } }, 400, '"text" should be string'],
      [{ skill: "work", task: "both" }, 400, "task is not for a run of a skill"],
      [{ task: "a", input: {} }, 400, "input is not for a run of the agent"],
      [{ skill: "work", max_attempts: 11 }, 400, "max_attempts"],
      [{ skill: "work", idempotency_key: "k".repeat(256) }, 400, "255 characters"],
      [{ skill: "work", inject_failure: ["rain:1"] }, 400, "no kind of failure"],
      [{ task: " ", model: "mock/m" }, 400, "the task is empty"],
      [{ task: "a", model: "mock/m", allow: ["bash("] }, 400, "bash("],
      [{ skill: "work", input: deep }, 413, "nested"],
      [{ skill: "work", input: { text: "x".repeat(LIMITS.runRequestBytes) } }, 413, "4 MB"],
    ];
    for (const [body, status, cause] of refused)
      expect((await api.json("POST /api/runs", status, body)).error.message).toContain(cause);
    expect(await api.json("GET /api/runs")).toEqual(before);
    for (const route of ["GET /api/runs/run_0", "GET /api/runs/run_0/events", "POST /api/runs/run_0/cancel"])
      await api.json(route, 404);
  });

  test("a cancel ends a waiting run before it starts, and a running one with its process", async () => {
    const running = await Promise.all(Array.from({ length: 8 }, () => api.work({ gate: "crowd" })));
    const [pid] = await Promise.all(running.map((id) => cluster.executing(id)));
    const waiting = await api.work({});
    expect(await other.cancel(waiting)).toMatchObject({ status: "cancelled", attempts: 0 });
    const following = api.types(running[0]);
    expect(await other.cancel(running[0])).toMatchObject({ cancel_requested: true });
    expect(await following).toEqual(["queued", "attempt", "end"]);
    expect(await api.ended(running[0])).toMatchObject({ status: "cancelled", trace_id: expect.any(String) });
    await expectGone([pid]);
    cluster.openGate("crowd");
    for (const id of [...running.slice(1), await api.work({})]) expect((await api.ended(id)).status).toBe("succeeded");
    expect(cluster.executions(waiting)).toEqual([]);
  });

  test("an agent's run streams its events, fails with its model, and can be cancelled", async () => {
    for (const m of [cluster.front, cluster.back]) m.write({ "note.txt": "ferns" });
    provider.steps = [replies(call("read_file", { path: "note.txt" })), replies("They are ferns.")];
    const id = await api.post({ task: "read the note", model: "mock/m", max_turns: 5 });
    const run = await other.ended(id);
    expect(run).toMatchObject({ kind: "agent", status: "succeeded", result: "They are ferns.", stop_reason: "done" });
    expect(run.usage).toMatchObject({ input: 22, output: 14 });
    const events = (await other.events(id)).filter(({ type }) => type !== "warning");
    expect(events.map(({ type }) => type)).toEqual(["queued", "attempt", "start", "call", "result", "text", "end"]);
    expect(events[4].text).toContain("ferns");
    expect(provider.heard[0].headers.authorization).toBe(
      `Bearer key-of-the-${store === "redis" ? "worker" : "daemon"}`,
    );

    provider.steps = [fails(401)];
    const refused = await api.ended(await api.post({ task: "a", model: "mock/m" }));
    expect(refused).toMatchObject({ status: "failed", error: { type: "APIError" } });

    provider.steps = [silent];
    const hanging = await api.post({ task: "a", model: "mock/m" });
    await until(() => expect(provider.heard).toHaveLength(4));
    await other.cancel(hanging);
    expect(await api.ended(hanging)).toMatchObject({ status: "cancelled", stop_reason: "aborted" });
    expect(await provider.heard[3].wasCut).toBe(true);
  });

  test("a token has its own keys and runs, no more rights than elsewhere, and its usage", async () => {
    const holderOf = async (name: string, scope: TokenScope) =>
      new Client(api.url, (await createToken(hostOf(cluster.front), name, [scope])).token);
    const [alpha, beta, proxy] = [
      await holderOf("alpha", "runs"),
      await holderOf("beta", "runs"),
      await holderOf("cy", "proxy"),
    ];
    const task = { task: "greet", model: "mock/m", idempotency_key: "once" };
    const [alphas, betas] = [await alpha.post(task), await beta.work({}, { idempotency_key: "once" })];
    expect(await alpha.ended(alphas)).toMatchObject({ token: "alpha", result: "hello" });
    expect(await other.ended(betas)).toMatchObject({ token: "beta" });
    for (const route of [
      `GET /api/runs/${alphas}`,
      `GET /api/runs/${alphas}/events`,
      `POST /api/runs/${alphas}/cancel`,
    ])
      await beta.json(route, 404);
    expect((await beta.json("GET /api/runs")).runs).toMatchObject([{ id: betas }]);
    await proxy.json("POST /api/runs", 403, { skill: "work" });
    await alpha.json("POST /api/runs", 403, { task: "a", model: "mock/m", allow: ["bash"] });
    await alpha.json(`POST /api/runs?project=${cluster.front.home}`, 403, { skill: "work" });

    provider.steps = [replies(call("read_file", { path: "note.txt" }))];
    const reading = await alpha.events(await alpha.post({ task: "read the note", model: "mock/m" }));
    expect(reading.find(({ type }) => type === "result")).toMatchObject({ is_error: true });
    await until(() => {
      const { rows } = cluster.front.json("usage --by token", 0, {
        env: { LOADOUT_REDIS_URL: cluster.redis?.url ?? "" },
      });
      expect(rows).toContainEqual(expect.objectContaining({ token: "alpha", requests: 3 }));
    });
  });

  test("a revoked token's runs are cancelled, also where its name has gone to a new one", async () => {
    const host = hostOf(cluster.front);
    const holder = async () => new Client(api.url, (await createToken(host, "ci", ["runs"])).token);
    const [old, others] = [await holder(), await api.work({ gate: "revoked" })];
    const running = await Promise.all(Array.from({ length: 7 }, () => old.work({ gate: "revoked" })));
    await Promise.all([others, ...running].map((id) => cluster.executing(id)));
    const waiting = await old.work({});
    await revokeToken(host, "ci");
    const ofNew = await (await holder()).work({ gate: "revoked" });
    for (const id of [waiting, ...running]) expect((await api.ended(id)).status).toBe("cancelled");
    expect(cluster.executions(waiting)).toEqual([]);
    cluster.openGate("revoked");
    for (const id of [others, ofNew]) expect((await api.ended(id)).status).toBe("succeeded");
  });

  test("the metrics count the runs", async () => {
    const { runs } = await api.json("GET /api/runs");
    const text = await (await other.send("GET /metrics")).text();
    expect(text).toContain("# TYPE loadout_queue_runs_ended_total counter");
    for (const status of ["succeeded", "failed", "cancelled"]) {
      const count = runs.filter((run: any) => run.status === status).length;
      expect(text).toContain(`loadout_queue_runs_ended_total{status="${status}"} ${count}\n`);
    }
  });

  test.runIf(store === "redis")("a daemon with no hub feeds the workers, and Redis gets no secret", async () => {
    const unknown = await other.ended(await other.post({ skill: "wrok" }));
    expect(unknown).toMatchObject({ status: "failed", error: { type: "NotFoundError" } });
    await cluster.executing(await api.work({ gate: "never", text: "a-visible-input" }));
    const stored = await inRedis(cluster.redis!, async (client) => {
      await client.config("SET", "rdbcompression", "no");
      return Buffer.concat(
        await Promise.all((await client.keys("*")).map(async (key) => (await client.dumpBuffer(key)) ?? Buffer.of())),
      );
    });
    expect(stored.includes("a-visible-input")).toBe(true);
    for (const secret of ["key-of-the", api.token, cluster.front.home])
      expect(stored.includes(secret), secret).toBe(false);
  });
});
