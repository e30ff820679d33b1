import { getEventListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import { expect } from "vitest";
import { Callers } from "../../src/mcp/upstream/callers.ts";
import { greet } from "../../src/mcp/upstream/connect.ts";
import { expectGone, isAlive, test, textOf, until } from "./support.ts";

// These mostly wait, so they run side by side, the longest first.

test.concurrent("a server that hangs, floods or never ends its list delays no other", async ({ ownDaemon }) => {
  const m = ownDaemon({
    hung: { env: { HANG: "1" } },
    endless: { env: { ENDLESS: "1", EVENTS: "" } },
    missing: { command: "no-such-program", expose: "gateway" },
    homeless: { cwd: "~/gone" },
    noisy: { env: { SAY: "x".repeat(100), TIMES: "50000" } },
    frozen: { timeout: 300 },
    good: {},
  });
  const client = await m.client();
  const stuck = [
    client.request("tools/call", { name: "hung__echo" }),
    client.request("tools/call", { name: "noisy__wait" }),
  ];
  expect(await Promise.race([...stuck, client.value("good__echo", { n: 1 })])).toEqual({ n: 1 });
  expect(textOf(await client.call("frozen__freeze"))).toMatch(/did not answer in time/);
  await until(async () =>
    expect(new Set((await client.names()).map((name) => name.split("__")[0]))).toEqual(
      new Set(["noisy", "frozen", "good"]),
    ),
  );
  expect(textOf(await client.call("missing__x"))).toContain("its command is not installed");
  expect(textOf(await client.call("homeless__x"))).toContain("its cwd is not there");
  await until(async () => expect(await m.output("logs endless")).toContain("more than 1000 pages"));
  await expectGone(m.pids("frozen"));
  expect(await client.value("frozen__echo")).toEqual({});
});

test.concurrent("a crash fails the call without repeating it, and restarts are spaced out", async ({ gateway }) => {
  const m = gateway();
  m.servers({ a: { env: { DIE_IF: m.path("broken"), SAY: "no database" } } });
  const client = await m.client();
  expect(await client.call("a__crash")).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/code 3.*may have run/) }],
  });
  expect((await client.value("a__who")).count).toBe(1);
  expect(m.called()).toEqual(["crash", "who"]);

  m.write({ broken: "" });
  await client.call("a__crash");
  const texts: string[] = [];
  for (let round = 0; round < 20; round += 1) texts.push(textOf(await client.call("a__who")));
  expect(texts.at(-1)).toMatch(/code 2.*no database.*next try is in \d+ s/);
  expect(m.pids().length).toBeLessThan(9);
  m.remove("broken");
  await m.output("mcp tools a --refresh");
  expect((await client.value("a__who")).count).toBe(1);
});

test.concurrent("servers start on first use, and are shared as `share` says", async ({ ownDaemon }) => {
  const m = ownDaemon(
    { user: { share: "user" }, project: {}, session: { share: "session" } },
    { ".git/HEAD": "", "src/x": "", "~/other/x": "" },
  );
  await m.output("mcp tools");
  await m.output("stop");
  const listed = m.pids();
  const clients = await Promise.all([".", "src", "~/other"].map((cwd) => m.client({ cwd })));
  for (const client of clients) expect(await client.names()).toHaveLength(33);
  expect(m.pids()).toEqual(listed);

  const who = (server: string) => Promise.all(clients.map((client) => client.value(`${server}__who`)));
  const [user, project, session] = await Promise.all(["user", "project", "session"].map(who));
  const sharing = (answers: any[]) => answers.map(({ pid }) => answers.findIndex((other) => other.pid === pid));
  expect([user, project, session].map(sharing)).toEqual([
    [0, 0, 0],
    [0, 0, 2],
    [0, 1, 2],
  ]);
  expect(project.map(({ cwd }) => cwd)).toEqual([m.project, m.project, m.path("~/other")]);
  expect(m.snapshot(user[0].cwd)).toEqual({ "": expect.any(String) });

  await clients[2].close();
  await expectGone([session[2].pid]);
  expect([session[0], project[2]].map(({ pid }) => isAlive(pid))).toEqual([true, true]);
});

test.concurrent("references are filled in from the caller's environment, and callers with other values get another process", async ({
  gateway,
}) => {
  const m = gateway({ a: { share: "user", env: { KEY: "${MY_KEY}" } } });
  const who = async (MY_KEY: string) =>
    JSON.parse(await m.output("mcp call a who", { env: { MY_KEY, LOADOUT_TOKEN: "of-the-daemon" } }));
  const answers = [await who("one"), await who("two"), await who("one")];
  expect(answers.map(({ key, count, token }) => [key, count, token])).toEqual([
    ["one", 1, undefined],
    ["two", 1, undefined],
    ["one", 2, undefined],
  ]);
  expect(m.run("mcp call a who")).toMatchObject({ code: 1, stderr: expect.stringContaining("MY_KEY is not set") });
});

test.concurrent("an idle server stops, but not during a call, and starts again when it is needed", async ({
  gateway,
}) => {
  const m = gateway({ a: { idle_timeout: 300 } });
  const client = await m.client();
  expect(textOf(await client.call("a__wait", { ms: 700 }))).toBe("waited");
  await expectGone(m.pids());
  expect((await client.value("a__who")).count).toBe(1);
});

test.concurrent.for(["stop", "SIGKILL", "a crash"])(
  "row 31: %s leaves no process, however stubborn",
  async (how, { ownDaemon }) => {
    const m = ownDaemon();
    const { command, args, ...rest } = m.scripted("a", { env: { STUBBORN: "1" } });
    m.servers({ a: { ...rest, command: "sh", args: ["-c", '"$@"; true', "launcher", command, ...args] } });
    await m.output("mcp call a echo");
    const tree = [...m.pids(), ...m.events("child").map(({ pid }) => pid)];
    expect(tree.map(isAlive)).toEqual([true, true, true]);
    if (how === "SIGKILL") process.kill(-m.daemon.pid, "SIGKILL");
    else await m.later(how === "stop" ? "stop" : "mcp call a crash");
    await expectGone(tree);
  },
);

test.concurrent("row 32: reloading restarts only the server that changed, and leaves one process for each", async ({
  gateway,
}) => {
  const m = gateway({ same: {}, changing: {}, leaving: {} });
  const client = await m.client();
  await client.call("leaving__who");
  for (let round = 0; round < 20; round += 1) {
    m.servers({
      same: { description: `round ${round}`, timeout: 60_000 + round },
      changing: { env: { KEY: `v${Math.floor(round / 5)}` } },
    });
    expect((await client.value("same__who")).count).toBe(round + 1);
    expect((await client.value("changing__who")).key).toBe(`v${Math.floor(round / 5)}`);
  }
  await until(() =>
    expect(m.pids().filter(isAlive).sort()).toEqual([m.pids("same")[0], m.pids("changing").at(-1)].sort()),
  );
});

test("a silent server is excused by the calls that it had when it missed a ping, and by no later one", async () => {
  const [callers, connection] = [new Callers(), { era: "modern" } as any];
  const begin = () => {
    let end!: (result: {}) => void;
    const ended = new Promise<{}>((done) => (end = done));
    const running = callers.run(connection, { capabilities: {} } as any, "tool", () => ended);
    return setImmediate(() => (end({}), running));
  };
  const endFirst = await begin();
  expect(callers.hasHung(connection)).toBe(false);
  await begin();
  await endFirst();
  expect(callers.hasHung(connection)).toBe(true);
  callers.noteAnswer(connection);
  expect(callers.hasHung(connection)).toBe(false);
});

test("a start leaves no listener on its signal, which would keep the connection for ever", async () => {
  const { signal } = new AbortController();
  const client = { connect: () => Promise.reject(new Error("no greeting")) };
  await expect(greet({ client } as any, 1000, signal)).rejects.toThrow("no greeting");
  expect(getEventListeners(signal, "abort")).toEqual([]);
});
