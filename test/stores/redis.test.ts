import { cpSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { spendingOf } from "../../src/cost/spend/spending.ts";
import { checkRedis } from "../../src/library/doctor/redis.ts";
import { mirror, mirroredFiles } from "../../src/models/sharing/usage-mirror.ts";
import { usageFileName } from "../../src/models/usage-log.ts";
import { FileCache } from "../../src/runtime/skills/cache.ts";
import { RedisCache } from "../../src/runtime/skills/redis-cache.ts";
import { DAY_MS } from "../../src/system/units.ts";
import { callerOf, SETTINGS, SKILLS, UNBOXED } from "../callables/support.ts";
import { Client, PROVIDERS, upstream } from "../proxy/support.ts";
import { fails } from "../proxy/upstream.ts";
import { runtimeOn } from "../runtime/support.ts";
import { hostOf } from "../support/host.ts";
import { type Files, type Machine, machine, STATE } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { inRedis, type RedisServer, redisForTest } from "../support/redis.ts";
import { eagerLink, KEY, lineWith, PATIENT, storeAt, suiteRedis } from "./support.ts";

const NEVER = new AbortController().signal;
const record = (more = {}) => ({ at: Date.now(), provider: "a", model: "m", ms: 1, ...more });
const spending = (m: Machine) => spendingOf(hostOf(m), { by: ["provider"] });
const requestsSeenBy = async (m: Machine) => (await spending(m)).total.requests;

function machineOn(url: string, files: Files = {}): Machine {
  const m = machine(files);
  m.env.LOADOUT_REDIS_URL = url;
  return m;
}

/** Every name and value. */
const allIn = (server: RedisServer) =>
  inRedis(server, async (client) => {
    const read = async (key: string) => [key, await client.get(key).catch(() => client.hgetall(key).catch(() => ""))];
    return JSON.stringify(await Promise.all((await client.keys("*")).map(read)));
  });

describeWith(["redis-server"], "sharing through Redis", () => {
  const redis = suiteRedis();

  test("a limit is one for hubs at different paths, and another for another address, rate or team", async () => {
    const url = redis.newUrl();
    const [a, b, apart] = [url, url, redis.newUrl()].map((one) => storeAt(one, { longestQueueMs: 0 }));
    const isServed = async ({ traffic }: ReturnType<typeof storeAt>, keys = {}) =>
      (await traffic.turn(lineWith({ rate_limit: { rpm: 1 }, ...keys }), NEVER)) === undefined;
    expect([await isServed(a), await isServed(b, { hub: "/elsewhere", key: "another-key" })]).toEqual([true, false]);
    const others = [{ base: "https://b.example/v1" }, { rate_limit: { rpm: 2 } }].map((keys) => isServed(b, keys));
    expect(await Promise.all([...others, isServed(apart)])).toEqual([true, true, true]);
  });

  test.each<[string, (key: string) => string[]]>([
    ["text", (key) => ["SET", key, "{nonsense"]],
    ["wild numbers", (key) => ["SET", key, '{"tokens":-1e30,"at":1,"free":7,"kind":"transient","ends":1e30}']],
    ["a list", (key) => ["RPUSH", key, "x"]],
  ])("keys that hold %s harm no call, and are mended", async (_, damage) => {
    const url = redis.newUrl();
    const [a, b] = [url, url].map((one) => storeAt(one, { longestQueueMs: 0, failuresToOpen: 1 }));
    const line = lineWith({ rate_limit: { rpm: 1 } });
    const [cacheA, cacheB] = [a, b].map(({ m, redis }) =>
      new RedisCache(redis!, new FileCache(hostOf(m))).view(String),
    );
    async function useAll(): Promise<void> {
      expect([await a.traffic.breakers.hold(line), await cacheB.get("s", "k")]).toEqual([undefined, undefined]);
      expect(await a.traffic.turn(line, NEVER)).toBeUndefined();
      a.traffic.breakers.report(line, { kind: "transient", status: 500, message: `bad ${KEY}` });
      await cacheA.set("s", "k", JSON.stringify(KEY), 60);
      a.usage.add(record());
      await a.usage.flush();
      expect(await b.traffic.turn(line, NEVER)).toBeGreaterThan(0);
      expect(await b.traffic.breakers.hold(line)).toMatchObject({ kind: "transient" });
      expect(await cacheB.get("s", "k")).toBe(JSON.stringify(KEY));
    }
    await useAll();
    expect(await allIn(redis.server)).not.toMatch(/canary|a\.example/);
    await inRedis(redis.server, async (client) => {
      for (const key of await client.keys(a.redis!.key("[^f]*"))) {
        const [command, ...args] = damage(key);
        await client.multi().del(key).call(command!, args).exec();
      }
    });
    expect(await requestsSeenBy(b.m)).toBe(0);
    await useAll();
    expect([a.redis!.isUp, b.redis!.isUp]).toEqual([true, true]);
  });

  test("usage keeps unknown fields, counts a copied state folder once, and drops its oldest days for room", async () => {
    const url = redis.newUrl();
    const days = [0, 2, 3].map((ago) => Date.now() - ago * DAY_MS);
    const lines = (at: number) => `${JSON.stringify({ version: 1, ...record({ at, colour: "green" }) })}\n`.repeat(2);
    const m = machineOn(url, Object.fromEntries(days.map((at) => [`${STATE}/usage/${usageFileName(at)}`, lines(at)])));
    const [copy, reader, link] = [machineOn(url), machineOn(url), eagerLink(url)];
    onTestFinished(() => link.close());
    cpSync(m.path(STATE), copy.path(STATE), { recursive: true });
    const [today, ...older] = mirroredFiles(hostOf(m), 35);
    for (const file of [...older, ...older, ...mirroredFiles(hostOf(copy), 2).slice(1)])
      await mirror(link, file, () => true);
    expect([await requestsSeenBy(reader), await requestsSeenBy(copy)]).toEqual([4, 6]);
    expect(await allIn(redis.server)).toContain("green");

    for (const file of [today!, ...older]) await mirror(link, file, () => true, 3 * today!.size);
    const warnings = [{ message: expect.stringContaining(`up to ${older[1]!.day} are incomplete`) }];
    expect(await spending(reader)).toMatchObject({ total: { requests: 4 }, warnings });
  });

  test("a skill's result is shared by machines where it sees the same, and the URL does not reach it", async () => {
    const url = redis.newUrl();
    const script = `read -r _; printf '{"jsonrpc": "2.0", "id": 1, "result": {"url": "%s"}}\\n' "$LOADOUT_REDIS_URL"`;
    const skill = (name: string, keys: string) => ({
      [`${SKILLS}/${name}/skill.yaml`]: `type: subprocess\ncommand: [sh, run.sh]\ncache: true\n${keys}`,
      [`${SKILLS}/${name}/run.sh`]: script,
    });
    const callerWith = (env: object, more: Files = {}) => {
      const m = machineOn(url, {
        [SETTINGS]: UNBOXED,
        [PROVIDERS]: "a: { type: http, base_url: 'http://127.0.0.1:9', api_key: '${KEY}' }",
        ...skill("plain", "env: { A: '${A}' }"),
        ...skill("asking", "dependencies: [api://a]"),
        ...skill("reading", "permissions: { read: [.] }"),
        ...skill("outer", "dependencies: [skill://reading]"),
        ...more,
      });
      Object.assign(m.env, { A: "1", KEY }, env);
      const { call } = callerOf(runtimeOn(m));
      return async () => {
        const all = [];
        for (const name of ["plain", "asking", "reading", "outer"]) all.push(await call(name, { n: 1 }));
        expect(all[0].result.url).toBe("");
        return all.map(({ cached }) => cached);
      };
    };
    const first = callerWith({});
    expect(await first()).toEqual([false, false, false, false]);
    expect(await first()).toEqual([true, true, true, true]);
    expect(await callerWith({})()).toEqual([true, true, false, false]);
    expect(await callerWith({ A: "2", KEY: "another-key" })()).toEqual([false, false, false, false]);
    expect(await callerWith({}, { [`${SKILLS}/plain/run.sh`]: `${script}\n` })()).toEqual([false, true, false, false]);
  });

  test("the URL does not reach a server that Loadout starts", () => {
    const server = { shows: { command: "sh", args: ["-c", "env"] } };
    const { stdout } = machineOn(redis.newUrl(), { "~/.loadout/mcp/all.yaml": JSON.stringify(server) }).run(
      "mcp exec shows",
    );
    expect(stdout).toContain("LOADOUT_KEYCHAIN");
    expect(stdout).not.toContain("redis:");
  });

  test("those who wait change to the local limit in an outage, and a value set meanwhile outdates the shared one", async () => {
    const server = await redisForTest({ save: "3600 1" });
    const { redis: link, traffic, m } = storeAt(server.url);
    const line = lineWith({ rate_limit: { rpm: 1 } });
    const cache = new RedisCache(link!, new FileCache(hostOf(m))).view(String);
    await traffic.turn(line, NEVER);
    let hasGone = false;
    void traffic.turn(line, NEVER).then(() => (hasGone = true));
    await cache.set("s", "k", '"old"', 600);
    await server.stop();
    await expect.poll(() => hasGone, PATIENT).toBe(true);
    await cache.set("s", "k", '"new"', 600);
    await server.start();
    await expect.poll(() => link!.isUp, PATIENT).toBe(true);
    expect(await cache.get("s", "k")).toBe('"new"');
  });

  test("doctor names the server's faults and risky settings, and writes nothing there", async () => {
    const server = await redisForTest({ "maxmemory-policy": "allkeys-lru", requirepass: "hunter2" });
    const rulesAt = async (url: string) => (await checkRedis(hostOf(machineOn(url)))).map(({ rule }) => rule);
    expect(await rulesAt(server.url)).toEqual(["redis-eviction", "redis-persistence"]);
    await inRedis(server, (client) => client.config("SET", "maxmemory-policy", "noeviction", "appendonly", "yes"));
    expect([await rulesAt(server.url), await rulesAt("nonsense"), await allIn(server)]).toEqual([[], ["redis"], "[]"]);
    await server.kill();
    const { code, output } = machineOn(server.url).run("doctor");
    expect([code, output.includes("hunter2")]).toEqual([1, false]);
    expect(output).toContain("ECONNREFUSED");
  });

  test("a command says so if its URL is bad, or is not that of the running daemon", () => {
    const [m, url] = [machine(), redis.newUrl()];
    const run = (words: string, LOADOUT_REDIS_URL: string) => m.run(words, { env: { LOADOUT_REDIS_URL } }).output;
    onTestFinished(() => void m.run("stop"));
    for (const words of ["mcp tools", "doctor"])
      expect(run(words, "localhost")).toContain("error $LOADOUT_REDIS_URL: the Redis URL does not start with");
    run("mcp tools", "");
    for (const words of ["mcp tools", "doctor"])
      expect(run(words, url).match(/the running daemon was started without it/g)).toHaveLength(1);
    expect(run("stop", url) + run("mcp tools", url) + run("status", url.replace("?", "/0?"))).not.toContain(
      "running daemon",
    );
    expect(run("status", redis.newUrl())).toContain("was started with another Redis");
  });

  test("two daemons share a limit, a breaker and usage, go on alone without Redis, and share again", async () => {
    const [server, provider] = await Promise.all([redisForTest({ requirepass: "hunter2" }), upstream()]);
    const entry = { type: "openai-compatible", base_url: provider.url, api_key: KEY, max_retries: 0 };
    // The second request in ten minutes would wait too long, and is refused.
    const providers = JSON.stringify({ scarce: { ...entry, rate_limit: { rpm: 0.1, burst: 1 } }, plain: entry });
    async function daemon() {
      const m = machineOn(server.url, { [PROVIDERS]: providers });
      const { child, done } = m.start("start --port 0 --no-health");
      onTestFinished(async () => void (child.kill() && (await done)));
      const log = () => (m.has(`${STATE}/daemon/daemon.log`) ? m.read(`${STATE}/daemon/daemon.log`) : "");
      await expect.poll(log, PATIENT).toContain("listens at");
      const client = new Client(/listens at (\S+),/.exec(log())![1]!, m.read(`${STATE}/daemon/token`).trim());
      return { m, log, status: async (model: string) => (await client.ask(model)).status };
    }
    const [a, b] = await Promise.all([daemon(), daemon()]);
    const bothSay = async (text: string) => {
      for (const { log } of [a, b]) await expect.poll(log, PATIENT).toContain(text);
    };
    const oneEach = async () => [await a.status("scarce/m"), await b.status("scarce/m")];
    expect(await oneEach()).toEqual([200, 429]);
    provider.steps = Array.from({ length: 5 }, () => fails(500));
    for (const one of [b, b, a, a, a]) expect(await one.status("plain/m")).toBe(500);
    await expect.poll(a.log, PATIENT).toContain("after 5 failures");
    expect([await b.status("plain/m"), provider.heard.length]).toEqual([503, 6]);

    server.pause();
    expect([await b.status("scarce/m"), await b.status("scarce/m"), await a.status("plain/n")]).toEqual([
      200, 429, 200,
    ]);
    await bothSay("are not shared");
    await server.kill();
    const alone = a.m.json("usage");
    expect(alone.warnings).toMatchObject([{ message: expect.stringContaining("only this machine's requests") }]);

    await server.start();
    await bothSay("is back");
    expect(await oneEach()).toEqual([200, 429]);
    for (const { m } of [a, b]) await expect.poll(() => requestsSeenBy(m), PATIENT).toBe(13);
    expect(b.m.json("usage")).toMatchObject({ total: { requests: 13 }, warnings: [] });
    for (const { log } of [a, b]) expect(log().match(/cannot be used/g)).toHaveLength(1);
    expect(a.m.filesWith("hunter2")).toEqual([]);
    expect(await allIn(server)).not.toContain(KEY);
  });
});
