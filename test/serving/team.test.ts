import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { loopbackOnly } from "../../bench/isolated.mjs";
import { requireExplicitTokens } from "../../src/server/web/team-address.ts";
import { createToken, revokeToken } from "../../src/server/tokens/manage.ts";
import { proxyTokenFor } from "../../src/system/daemon-token.ts";
import { SETTINGS, skill, UNBOXED } from "../callables/support.ts";
import { until } from "../gateway/support.ts";
import { hostOf } from "../proxy/support.ts";
import { CLI, machine, type Machine, STATE } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";

const example = (name: string) => fileURLToPath(new URL(`../../examples/systemd/${name}`, import.meta.url));
const settingsIn = (name: string): Record<string, string> =>
  Object.fromEntries([...readFileSync(example(name), "utf8").matchAll(/^(\w+)=(.*)$/gm)].map((line) => line.slice(1)));

/** Addresses that are set aside for documentation. They exist only in the test's own network. */
const [V4, V6] = ["192.0.2.1", "2001:db8::1"];
const LONG = "a-token-that-the-admin-has-chosen-and-is-long";

/** A network that has nothing but loopback and those two addresses, with `loadout` on the PATH. */
async function ownNetwork(m: Machine) {
  const [unshare, ...flags] = loopbackOnly()!;
  const setUp = `PATH="$PATH:/usr/sbin"; ip address add ${V4} dev lo && ip address add ${V6} dev lo nodad && echo && cat`;
  const holder = spawn(unshare, [...flags, "sh", "-c", setUp], { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void holder.stdin.end());
  await Promise.race([
    once(holder.stdout, "data"),
    once(holder, "exit").then(() => Promise.reject(new Error("no network"))),
  ]);
  m.write({ "~/bin/loadout": { text: `#!/bin/sh\nexec node "${CLI}" "$@"\n`, mode: 0o755 } });
  const enter = ["-t", `${holder.pid}`, "-n", ...(flags.includes("-r") ? ["-U", "--preserve-credentials"] : [])];
  const options = (env?: object) => ({
    cwd: m.project,
    env: { ...m.env, PATH: `${m.path("~/bin")}:${m.env.PATH}`, ...env },
  });
  const run = (words: string[], env?: object) =>
    spawnSync("nsenter", [...enter, ...words], { ...options(env), encoding: "utf8" });
  /** The shell splits a `$NAME` at spaces, as systemd does. */
  function start(line: string, env?: object) {
    const child = spawn("nsenter", [...enter, "sh", "-c", `exec ${line}`], options(env));
    onTestFinished(() => void child.kill("SIGKILL"));
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    const closed = once(child, "close");
    return {
      says: (text: string | RegExp) => until(() => expect(output).toMatch(text)),
      stop: async () => (child.kill("SIGTERM"), (await closed)[0]),
    };
  }
  function status(url: string, token = "", ...headers: string[]): number {
    const sent = [`Authorization: Bearer ${token}`, ...headers].flatMap((header) => ["-H", header]);
    return Number(run(["curl", "-sg", "-o", "/dev/null", "-w", "%{http_code}", ...sent, url]).stdout);
  }
  return { run, start, status };
}

test("a team needs a live named token, or a long one of the admin's own", async () => {
  const made = "the-token-that-loadout-made-for-itself-is-long";
  const m = machine({ [`${STATE}/daemon/token`]: made });
  const check = (LOADOUT_TOKEN?: string) => () => requireExplicitTokens(hostOf(m, { LOADOUT_TOKEN }));
  await createToken(hostOf(m), "old", ["admin"], new Date(1));
  const { token } = await createToken(hostOf(m), "alpha", ["mcp"]);
  expect(check()).not.toThrow();
  await revokeToken(hostOf(m), "alpha");
  for (const given of [undefined, "short", made, token])
    expect(check(given)).toThrow("needs a token that you have made");
  expect(check(LONG)).not.toThrow();
});

describeWith(["unshare", "nsenter", "ip", "curl", "redis-server"], "in a network of its own", () => {
  test("beyond loopback only explicit tokens count, and the machine's own tools keep their address", async () => {
    const m = machine();
    const { run, start, status } = await ownNetwork(m);
    const refused = run(["loadout", "start", "--host", V4]);
    expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining("loadout token create")]);
    const { token } = await createToken(hostOf(m), "alpha", ["admin"]);
    const daemon = start("loadout start --no-health --host :: --allow-host Hub.example");
    await daemon.says("plain HTTP");
    const own = `http://127.0.0.1:${m.config(`${STATE}/daemon/daemon.json`).port}`;
    const made = m.read(`${STATE}/daemon/token`).trim();
    const forTools = proxyTokenFor(made, own);

    for (const team of [V4, `[${V6}]`, "127.0.0.1"].map((address) => `http://${address}:7437`)) {
      expect([token, made, forTools, ""].map((one) => status(`${team}/v1/models`, one))).toEqual([200, 401, 401, 401]);
      expect([token, made].map((one) => status(`${team}/api/skills`, one))).toEqual([200, 401]);
    }
    const team = `http://${V4}:7437`;
    const withHeader = (...headers: string[]) => status(`${team}/v1/models`, token, ...headers);
    expect(withHeader("Host: hub.example", "Origin: https://hub.example")).toBe(200);
    expect([withHeader("Host: other.example"), withHeader("Origin: http://other.example")]).toEqual([403, 403]);
    expect([status(`${team}/health`, "", "Host: balancer"), status(`${team}/`), status(`${own}/`)]).toEqual([
      200, 401, 200,
    ]);
    expect([made, forTools, token].map((one) => status(`${own}/v1/models`, one))).toEqual([200, 200, 200]);
    expect([made, token].map((one) => status(`${own}/v1/models`, one, `X-Forwarded-For: ${V4}`))).toEqual([401, 200]);
    expect(run(["loadout", "mcp", "tools"]).status).toBe(0);

    const second = { LOADOUT_STATE: m.path("~/second"), LOADOUT_TOKEN: LONG };
    const taken = run(["loadout", "start", "--host", V4], second);
    expect([taken.status, taken.stderr]).toEqual([1, expect.stringContaining("port 7437: the port is taken")]);
    await start(`loadout start --no-health --host ${V4} --port 7500`, second).says(`served at http://${V4}:7500`);
    expect([LONG, token].map((one) => status(`http://${V4}:7500/metrics`, one))).toEqual([200, 401]);
    expect(await daemon.stop()).toBe(0);
  });

  test("the units' own lines serve a reverse proxy and take its runs", async () => {
    const m = machine({ [SETTINGS]: UNBOXED, ...skill("one", "", "return 1") });
    const { run, start, status } = await ownNetwork(m);
    const { token } = await createToken(hostOf(m), "alpha", ["runs", "metrics"]);
    const redis = start("redis-server --bind 127.0.0.1 --port 6379 --save ''");
    await redis.says("Ready to accept");
    const env = { ...settingsIn("loadout.env"), LOADOUT_REDIS_URL: "redis://127.0.0.1:6379" };
    function startUnit(name: string) {
      const { ExecStart, TimeoutStopSec } = settingsIn(name);
      expect(Number(TimeoutStopSec) * 1000).toBeGreaterThan(Number(/--drain-timeout (\d+)/.exec(ExecStart)![1]));
      return start(ExecStart, env);
    }
    const daemon = startUnit("loadout.service");
    await daemon.says("plain HTTP");
    const asProxied = (one: string) => status("http://127.0.0.1:8437/api/skills", one, "Host: loadout.example.com");
    expect([token, m.read(`${STATE}/daemon/token`).trim()].map(asProxied)).toEqual([200, 401]);

    const curl = (path: string, ...more: string[]) =>
      run(["curl", "-s", "-H", `Authorization: Bearer ${token}`, ...more, `http://127.0.0.1:8437${path}`]).stdout;
    const { id } = await until(() => {
      const reply = JSON.parse(curl("/api/runs", "-d", '{"skill": "one", "idempotency_key": "k"}'));
      return reply.id ? reply : Promise.reject(new Error(reply.error.message));
    });
    await until(() =>
      expect(curl("/metrics")).toMatch(/^loadout_redis_up 1$[^]*^loadout_queue_runs\{status="queued"\} 1$/m),
    );
    const worker = startUnit("loadout-worker@.service");
    expect(curl(`/api/runs/${id}/events`, "--max-time", "120")).toContain('"status":"succeeded"');
    expect(await worker.stop()).toBe(0);
    await redis.stop();
    await until(() => expect(curl("/metrics")).toContain("loadout_redis_up 0"));
    expect(curl("/metrics")).not.toMatch(/^loadout_queue_runs/m);
    expect(await daemon.stop()).toBe(0);
  });
});

describeWith(["systemd-analyze"], "systemd", () => {
  test("finds no fault in the units", () => {
    const units = ["loadout.service", "loadout-worker@.service"].map(example);
    const { status, stderr } = spawnSync("systemd-analyze", ["verify", "--recursive-errors=no", ...units], {
      encoding: "utf8",
    });
    // It only warns of a key that it does not know.
    expect([status, stderr.split("\n").filter((line) => line.includes("loadout"))]).toEqual([0, []]);
  });
});
