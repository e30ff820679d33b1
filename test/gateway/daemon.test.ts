import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, readdirSync, renameSync, utimesSync } from "node:fs";
import { request } from "node:http";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished } from "vitest";
import { version } from "../../package.json";
import { LogReader } from "../../src/server/log-reader.ts";
import { CLI, STATE } from "../support/machine.ts";
import { expectGone, type GatewayMachine, isAlive, RECORD, SCRIPTED, test, textOf, until } from "./support.ts";

const WEIGH = join(dirname(SCRIPTED), "weigh.cjs");

async function started(m: GatewayMachine, words = "--port 0", env?: Record<string, string>) {
  const { child, done } = m.start(`start --json ${words}`.trim(), { env });
  return { child, done, ...JSON.parse(await once(child.stdout, "data").then(String)) };
}

const statusOf = (url: string, headers = {}) =>
  new Promise((done) => request(url, { headers }, (response) => done(response.resume().statusCode)).end());

test.concurrent("many callers at once start one daemon, whose socket is its owner's alone, and `stop` ends it", async ({
  ownDaemon,
}) => {
  const m = ownDaemon({ a: { env: { SAY: "hello \u001b[2Jthere", BANNER: "" } } });
  expect(m.json("stop")).toEqual({ stopped: false });
  const outputs = await Promise.all([1, 2, 3, 4].map(() => m.later('mcp call a who {"private":"words"}')));
  expect(outputs.map(({ output }) => JSON.parse(output).count).sort()).toEqual([1, 2, 3, 4]);
  const { pid, socket } = m.daemon;
  expect([socket, dirname(socket), `${STATE}/daemon/token`, `${STATE}/daemon/daemon.log`].map(m.mode)).toEqual([
    0o600, 0o700, 0o600, 0o600,
  ]);

  await once(connect(socket).end("not json\n").resume(), "close");
  expect(m.json("stop")).toEqual({ stopped: true, pid });
  expect(m.pids().filter(isAlive)).toEqual([]);
  await expectGone([pid]);
  expect(m.run("logs a -n 3").stdout).toMatch(/^\S+ \[mcp\/a\] hello \\u001b\[2Jthere\n.*started.*\n.*stopping.*\n$/);
  expect(m.json("logs").lines.join()).not.toContain("words");
});

test.concurrent("a state folder with a long path works, and the daemon leaves when that is deleted", async ({
  ownDaemon,
}) => {
  const m = ownDaemon({ a: {} });
  const state = m.path(`~/${"deep/".repeat(25)}state`);
  expect(m.run("mcp call a echo", { env: { LOADOUT_STATE: state } }).stdout).toBe("{}\n");
  const { pid, socket } = m.config(`${state}/daemon/daemon.json`);
  expect(m.mode(dirname(socket))).toBe(0o700);
  m.remove(state);
  await expectGone([pid, ...m.pids()]);
  expect(m.has(dirname(socket))).toBe(false);
});

test.concurrent("a damaged record costs one restart, and a call whose caller gave up is never run", async ({
  ownDaemon,
}) => {
  const m = ownDaemon({ a: {} }, { [RECORD]: '{"version": 1, "socket": ""}' });
  m.json("mcp call a echo");
  const first = m.daemon.pid;
  m.write({ [RECORD]: "{" });
  m.json("mcp call a who");
  await expectGone([first]);

  const { pid, socket } = m.daemon;
  process.kill(pid, "SIGSTOP");
  const host = { home: m.home, cwd: m.project, platform: process.platform, env: m.env };
  const hello = { ask: "call", server: "a", tool: "delete_all", version, host, caller: {} };
  const caller = connect(socket);
  caller.write(`${JSON.stringify(hello)}\n`, () => caller.destroy());
  await once(caller, "close");
  process.kill(pid, "SIGCONT");
  expect(JSON.parse(m.run("mcp call a who").stdout).count).toBe(2);
  expect(m.called()).toEqual(["echo", "who", "who"]);
});

test.concurrent("the log is followed across rotations, also into a file that has an earlier one's inode", ({
  ownDaemon,
}) => {
  const m = ownDaemon({}, { [`${STATE}/daemon/daemon.log`]: "a long first line\n" });
  const log = m.path(`${STATE}/daemon/daemon.log`);
  const reader = new LogReader({ home: m.home, cwd: m.project, platform: "linux", env: m.env, program: ["", ""] });
  const next = () => reader.next().map(({ line }) => line);
  expect(next()).toEqual(["a long first line"]);
  appendFileSync(log, "last\n");
  renameSync(log, `${log}.1`);
  appendFileSync(log, "second file\n");
  expect(next()).toEqual(["last", "second file"]);
  m.write({ [log]: "anew\n" });
  expect(next()).toEqual(["anew"]);
});

test.concurrent("a client outlives a killed daemon: its open call fails and is not repeated, and its session goes on", async ({
  ownDaemon,
}) => {
  const m = ownDaemon({ a: {} });
  const client = await m.client({ capabilities: { sampling: {} } });
  await client.result("resources/subscribe", { uri: "a://r1" });
  const [open, fromShell] = [client.request("tools/call", { name: "a__wait" }), m.later("mcp call a wait")];
  await until(() => expect(m.called()).toHaveLength(2));
  process.kill(m.daemon.pid, "SIGKILL");
  expect((await open).error.message).toContain("may have run");
  expect(await fromShell).toMatchObject({ code: 1, output: expect.stringContaining("may have run") });

  client.answer = () => ({ still: "here" });
  expect(await client.value("a__ask", { method: "sampling/createMessage", params: {} })).toEqual({ still: "here" });
  expect(m.called()).toEqual(["wait", "wait", "ask"]);
  await until(() => expect(m.events("resources/subscribe")).toHaveLength(2));
});

test("an older daemon finishes its calls and makes way, and a newer one stays", async ({ ownDaemon }) => {
  const m = ownDaemon({ a: {} });
  const old = m.path("~/old");
  cpSync(dirname(CLI), old, { recursive: true });
  for (const name of readdirSync(old).filter((file) => file.endsWith(".cjs")))
    m.write({ [join(old, name)]: m.read(join(old, name)).replaceAll(`"${version}"`, '"0.0.9"') });
  const runOld = () =>
    spawnSync(process.execPath, [join(old, "loadout.cjs"), "mcp", "call", "a", "who"], { cwd: m.project, env: m.env })
      .status;

  const pids = [runOld() === 0 && m.daemon.pid];
  utimesSync(join(old, "loadout.cjs"), 1, 1);
  pids.push(runOld() === 0 && m.daemon.pid);
  pids.push(m.json("mcp call a who") && m.daemon.pid);
  expect(new Set(pids).size).toBe(3);
  await expectGone([...pids.slice(0, 2), ...m.pids().slice(0, 2)]);
  expect([runOld(), m.daemon.pid]).toEqual([0, pids[2]]);
  expect(m.run("logs").stdout).toMatch(/version 0\.0\.9 listens[^]*newer Loadout takes over/);

  const running = m.later('mcp call a wait {"ms":1000}');
  await until(() => expect(m.called()).toContain("wait"));
  await m.later("stop");
  expect(await running).toEqual({ code: 0, output: "waited\n" });
});

test("a daemon's record in a newer format is refused, and left alone", ({ ownDaemon }) => {
  const record = '{"version": 2, "pid": 0}';
  const m = ownDaemon({ a: {} }, { [`${STATE}/daemon/daemon.json`]: record });
  for (const command of ["mcp call a echo", "start", "stop"])
    expect(m.run(command)).toMatchObject({ code: 1, stderr: expect.stringContaining("a newer Loadout") });
  expect(m.read(`${STATE}/daemon/daemon.json`)).toBe(record);
});

test("`start` takes over, stays in the foreground, and remembers the free port that it had to pick", async ({
  ownDaemon,
}) => {
  const m = ownDaemon({ a: {} });
  const blocker = createServer();
  await once(blocker.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void blocker.close());
  const taken = (blocker.address() as any).port;
  m.json("mcp call a echo");
  const first = await started(m, `--port ${taken}`);
  expect([first.pid, m.daemon.port === taken]).toEqual([first.child.pid, false]);
  expect(m.run("start")).toMatchObject({ code: 1, stderr: expect.stringContaining("running already") });
  m.json("mcp call a echo");
  first.child.kill("SIGINT");
  expect(await first.done).toMatchObject({ code: 0, output: expect.stringContaining(`port ${taken} is taken`) });
  expect(m.pids().filter(isAlive)).toEqual([]);
  expect((await started(m, "")).url).toBe(first.url);
});

test("HTTP wants loopback's name and the token, and serves both eras by project and target", async ({ ownDaemon }) => {
  const m = ownDaemon(
    { a: { share: "session" }, b: { env: { EVENTS: "" } } },
    { "~/.loadout/loadout.yaml": "items:\n  mcp/b: { projects: [~/work/app], targets: [codex] }\n" },
  );
  const { url, tokenFile, child } = await started(m, "--port 0", { NODE_OPTIONS: `--expose-gc -r "${WEIGH}"` });
  const token = m.read(tokenFile).trim();
  const authorization = `Bearer ${token}`;
  expect(await (await fetch(`${url}/health`)).json()).toEqual({ status: "ok" });
  const cases: [string, object, number][] = [
    ["/mcp", {}, 401],
    ["/mcp", { authorization: `${authorization}x` }, 401],
    ["/other", {}, 401],
    ["/other", { "x-api-key": token }, 404],
    ["/mcp/none", { authorization }, 404],
    ["/mcp?project=relative", { authorization }, 400],
    ["/mcp", { authorization, "mcp-session-id": "unknown" }, 404],
    ["/mcp", { authorization, origin: "https://example.com" }, 403],
    ["/health", { host: "example.com" }, 403],
  ];
  expect(await Promise.all(cases.map(([path, headers]) => statusOf(url + path, headers)))).toEqual(
    cases.map((one) => one[2]),
  );

  const deep = await fetch(`${url}/mcp`, { method: "POST", headers: { authorization }, body: "[".repeat(600_000) });
  expect([deep.status, await deep.text()]).toEqual([400, expect.stringContaining("nested more than 100")]);

  for (const mode of ["legacy", "auto"] as const) {
    const open = async (path: string) => {
      const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
      await client.connect(
        new StreamableHTTPClientTransport(new URL(url + path), { requestInit: { headers: { authorization } } }),
      );
      onTestFinished(() => client.close());
      return client;
    };
    const clients = await Promise.all(["/mcp", "/mcp?target=claude", `/mcp?project=${m.home}`].map(open));
    const hasB = async (client: Client) => (await client.listTools()).tools.some(({ name }) => name === "b__echo");
    expect([clients[0].getProtocolEra(), await Promise.all(clients.map(hasB))]).toEqual([
      mode === "auto" ? "modern" : "legacy",
      [true, false, false],
    ]);

    const weight = async () => (child.kill("SIGUSR2"), Number(String(await once(child.stdout, "data"))));
    const before = await weight();
    for (let round = 0; round < 10; round += 1)
      await clients[0].callTool({ name: "b__who", arguments: { ballast: "x".repeat(2 ** 20) } });
    await until(async () => expect((await weight()) - before).toBeLessThan(5));

    const own = await open("/mcp/a");
    const { pid } = JSON.parse(textOf(await own.callTool({ name: "who" })));
    const abort = new AbortController();
    own.callTool({ name: "wait" }, { signal: abort.signal }).catch(() => {});
    const heard = (event: string) => m.events(event).filter((one) => one.pid === pid);
    await until(() => expect(heard("tools/call")).toHaveLength(2));
    if (mode === "auto") abort.abort();
    else await own.close();
    await until(() => expect(heard("notifications/cancelled")).toHaveLength(1));
  }
});
