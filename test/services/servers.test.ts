import { request as forward } from "node:http";
import { expect, test, vi } from "vitest";
import { routeOf } from "../../src/runtime/services/routing.ts";
import { readTrace } from "../../src/runtime/traces/read.ts";
import { Injection } from "../../src/system/injection.ts";
import { remoteServer } from "../gateway/servers/remote.ts";
import { failureOf } from "../support/failures.ts";
import { listen } from "../support/http.ts";
import { hubWith, SOON } from "./support.ts";

const browser = (weight: number, more = {}) => ({ capabilities: ["browser_control"], weight, ...more });

test("servers come first in proportion to their weights, also when one has dropped out", () => {
  const members: any[] = Object.entries({ a: 6, b: 3, c: undefined, d: 0 }).map(([name, weight]) => ({
    served: { name, serving: { weight } },
  }));
  const orders = Array.from({ length: 10_000 }, (_, seed) => {
    const run: any = { spent: {}, injection: new Injection(["mcp:0"], seed) };
    return routeOf(members, run)
      .inOrder(members)
      .map(({ served }) => served.name)
      .join("");
  });
  const share = (pattern: RegExp) => orders.filter((order) => pattern.test(order)).length / orders.length;
  for (const [pattern, wanted] of [
    [/^a/, 0.6],
    [/^b/, 0.3],
    [/^c/, 0.1],
    [/^a?b/, 0.75],
  ] as const)
    expect(Math.abs(share(pattern) - wanted)).toBeLessThan(0.02);
  expect(share(/d$/)).toBe(1);
});

test("a capability stays with one server in a run, and finds the one that has the tool", async () => {
  const { runtime, begin, ask, events } = hubWith({
    a: browser(3),
    b: browser(1, { extra: ["rare"], tools: { deny: ["refuse"] } }),
    spare: browser(0),
  });
  expect([runtime.servers.named("Browser-Control"), runtime.servers.named("A"), events()]).toEqual([
    ["a", "b", "spare"],
    ["a"],
    [],
  ]);

  const chosen = [];
  for (let seed = 0; seed < 40; seed += 1) {
    const run = begin({ inject: ["summarize:0"], seed });
    const names = await Promise.all([1, 2, 3].map(async () => (await ask("browser_control", "who", run)).name));
    expect(new Set(names).size).toBe(1);
    chosen.push(names[0]);
  }
  expect(new Set(chosen)).toEqual(new Set(["a", "b"]));
  expect(
    events()
      .filter((event) => event.endsWith("start"))
      .sort(),
  ).toEqual(["a start", "b start"]);

  const run = begin();
  const { name: first } = await ask("browser_control", "who", run);
  expect((await ask("browser_control", "rare", run)).name).toBe("b");
  expect((await ask("browser_control", "who", run)).name).toBe(first);
  const only: any = await runtime.servers.call("browser_control", "read", {}, begin(), ["b"]);
  expect(only.content[0].text).toContain('"b"');

  for (const [tool, words] of [
    ["fail", "no such page"],
    ["refuse", "bad arguments"],
  ]) {
    const error = await failureOf(ask("browser_control", tool));
    expect(error).toMatchObject({ name: "MCPError", transient: false, message: expect.stringContaining(words) });
    expect(events().filter((event) => event.endsWith(tool))).toHaveLength(1);
  }
  expect(await failureOf(ask("b", "refuse"))).toMatchObject({
    name: "MCPError",
    transient: false,
    cause: { code: "denied" },
  });
  expect((await failureOf(ask("a", "reed"))).details.hint).toBe("Did you mean read?");
});

test.each([
  ["down", /exited with code 2.*the disk is gone/],
  ["crash", /exited with code 3/],
  ["mute", /did not answer/],
])("a server that is %s is passed over, and comes back by itself", async (fault, reason) => {
  const { begin, ask, set, clear } = hubWith({ main: browser(1, { timeout: 400 }), spare: browser(0) });
  if (fault !== "down") expect((await ask("browser_control")).name).toBe("main");
  const earlier = begin();
  if (fault === "mute") await ask("browser_control", "who", earlier);
  set(`main.${fault}`);
  const run = begin();
  expect((await ask("browser_control", "who", run)).name).toBe("spare");
  expect(run.warnings).toEqual([expect.stringMatching(reason)]);
  expect((await ask("browser_control")).name).toBe("spare");
  clear(`main.${fault}`);
  // A run that it has not failed stays with it, though new ones pass it over.
  if (fault === "mute") return expect((await ask("browser_control", "who", earlier)).name).toBe("main");
  await expect.poll(async () => (await ask("browser_control")).name, SOON).toBe("main");
  expect((await ask("browser_control", "who", run)).name).toBe("spare");
});

test("a failure is transient only where a repeat is safe, and a caller can leave", async () => {
  const { ask, begin, set, clear, events } = hubWith({ a: browser(1), b: browser(1) });
  set("b.down");
  set("a.crash");
  expect(await failureOf(ask("b"))).toMatchObject({ name: "MCPError", transient: true });
  expect(await failureOf(ask("a", "read"))).toMatchObject({ name: "MCPError", transient: true });
  const error = await failureOf(ask("browser_control"));
  expect(error).toMatchObject({ name: "MCPError", transient: false, cause: { name: "MCPError" } });
  for (const words of ["no server with the capability browser_control", "code 2", "code 3"])
    expect(error.message).toContain(words);

  clear("a.crash");
  set("a.slow");
  const leaving = new AbortController();
  const starts = () => events().filter((event) => event === "a start").length;
  const before = starts();
  const waiting = failureOf(ask("a", "who", begin({ signal: leaving.signal })));
  await expect.poll(starts, SOON).toBeGreaterThan(before);
  leaving.abort(new Error("left"));
  expect((await waiting).message).toBe("left");
});

test("a server that hangs at its start is waited for once, and then passed over", async () => {
  const { ask, set, begin } = hubWith({ a: browser(1), b: browser(0) });
  set("a.slow");
  expect((await ask("browser_control")).name).toBe("b");
  const run = begin();
  const steps = vi.spyOn(run.span, "child");
  expect((await ask("browser_control", "who", run)).name).toBe("b");
  expect(steps.mock.calls.map(([component]) => component)).not.toContain("mcp/a");
});

test("injected failures strike each attempt, repeat with their seed, and leave the servers healthy", async () => {
  const { ask, begin } = hubWith({ a: browser(1), b: browser(1) });
  const outcomes = async (name: string) => {
    const run = begin({ inject: ["mcp:0.5"], seed: 7 });
    const seen = [];
    for (let call = 0; call < 100; call += 1)
      seen.push(
        await ask(name, "read", run).then(
          (one) => one.name,
          (error) => error.transient && error.name,
        ),
      );
    return seen;
  };
  const failed = (seen: string[]) => seen.filter((one) => one === "MCPError").length;
  const [alone, both] = [await outcomes("a"), await outcomes("browser_control")];
  expect(await outcomes("browser_control")).toEqual(both);
  expect(Math.abs(failed(alone) - 50)).toBeLessThan(15);
  expect(Math.abs(failed(both) - 25)).toBeLessThan(12);
  const run = begin();
  await ask("browser_control", "who", run);
  expect(run.warnings).toEqual([]);
});

test("a call is a step with the server's pid, its tree's memory and its stderr, and carries the trace on", async () => {
  const { m, runtime, ask, begin } = hubWith(
    { a: { env: { KEY: "${file://keys.env#KEY}" } } },
    {
      "~/.loadout/keys.env": { text: "KEY=plainwords", mode: 0o600 },
    },
  );
  const run = begin();
  const { pid, meta } = await ask("a", "who", run);
  await ask("a", "say", run);
  await ask("a", "grow", run);
  run.span.end();
  runtime.shared.traces.flush();
  const [start, who, say, grow] = (await readTrace(runtime.host, "last")).roots[0].children as any[];
  expect([start, who, say].map(({ component, name }) => `${component} ${name}`)).toEqual([
    "mcp/a start",
    "mcp/a who",
    "mcp/a say",
  ]);
  expect(meta.traceparent).toBe(`00-${run.span.traceId}-${who.span_id}-01`);
  expect(who.fields.pid).toBe(pid);
  expect(who.fields.memory_bytes).toBeGreaterThan(10e6);
  expect(grow.fields.memory_bytes - who.fields.memory_bytes).toBeGreaterThan(190e6);
  expect([who.logs, say.logs.map(({ message }) => message)]).toEqual([[], ["opening with ********"]]);
  expect(m.filesWith("plainwords")).toEqual(["~/.loadout/keys.env"]);
});

test("health_check decides, and the server's headers go only to its own origin", async () => {
  const remote = await remoteServer();
  let status = 200;
  const heard: Record<string, string | undefined> = {};
  const elsewhere = await listen((request, response) => {
    heard[request.url!] = request.headers["x-token"] as string;
    response.end();
  });
  const url = await listen((request, response) => {
    if (request.url === "/moved") return response.writeHead(302, { location: `${elsewhere}/followed` }).end();
    if (request.url === "/health")
      return ((heard.own = request.headers["x-token"] as string), response.writeHead(status).end());
    const { method, headers } = request;
    request.pipe(
      forward(remote.url + request.url, { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
      ),
    );
  });
  const at = (health_check: string) => ({ url: `${url}/mcp`, headers: { "x-token": "mine" }, health_check });
  const { ask, begin } = hubWith({
    own: { ...at("/health"), ...browser(1) },
    other: at(`${elsewhere}/other`),
    moved: at("/moved"),
    local: browser(0, { health_check: "/health" }),
  });
  await Promise.all(["own", "other", "moved"].map((name) => ask(name)));
  expect(heard).toStrictEqual({ own: "mine", "/other": undefined });

  status = 503;
  await expect.poll(async () => (await ask("browser_control")).name, SOON).toBe("local");
  expect((await failureOf(ask("own"))).message).toBe("mcp/own fails its health check: it answered HTTP 503");
  const run = begin();
  await ask("local", "who", run);
  expect(run.warnings).toEqual([expect.stringMatching(/health_check of mcp\/local is not used.*whole address/)]);
  status = 200;
  await expect.poll(async () => (await ask("browser_control")).name, SOON).toBeUndefined();
});

test("a schema is checked against what the server offers", async () => {
  const { m, ask, begin } = hubWith({ a: { schema: "file://schemas/a.json", tools: { deny: ["say"] } } });
  const read = (properties: object, required = ["url"]) =>
    JSON.stringify({ tools: [{ name: "read", inputSchema: { properties, required } }] });
  const cases: [string | undefined, string?][] = [
    [undefined, "the schema file does not exist"],
    ['\ufeff// ours\r\n["who", "read",]\r\n'],
    [read({ url: { type: "string" }, depth: { type: "integer" } })],
    ['{"result": {"tools": [{"name": "gone"}]}}', "the tool gone is missing"],
    ['{"tools": {"say": {}}}', "the tool say is missing"],
    [read({ url: { type: "number" }, page: {} }), "read takes url as string, not number; read has no parameter page"],
    [read({ depth: {} }, []), "read also requires url"],
    ['{"name": "read"}', "lists no tools"],
  ];
  for (const [text, warning] of cases) {
    if (text) m.write({ "~/.loadout/schemas/a.json": text });
    const run = begin();
    await ask("a", "who", run);
    expect(run.warnings, text).toEqual(warning ? [expect.stringContaining(warning)] : []);
  }
});
