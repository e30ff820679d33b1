import { text } from "node:stream/consumers";
import { Client as McpClient, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, vi } from "vitest";
import { holdsToken, maskText } from "../../src/hub/tokens.ts";
import { ROUTES } from "../../src/server/api/routes.ts";
import { tokensFile } from "../../src/server/tokens/file.ts";
import { Keyring } from "../../src/server/tokens/keyring.ts";
import { createToken, revokeToken } from "../../src/server/tokens/manage.ts";
import { TOKEN_SCOPES } from "../../src/system/grant.ts";
import { call, read, replies, resultsOf, systemOf } from "../agent/support.ts";
import { test, textOf, until } from "../gateway/support.ts";
import { Client, hostOf, usageRecords } from "../proxy/support.ts";
import { FORMATS, openStream, REPLIES } from "../proxy/upstream.ts";
import { machine, STATE } from "../support/machine.ts";
import { furnish, lastData, mcpSession, serve } from "./support.ts";

test("a token is shown once, counted, and ends with what it has open", async ({ ownDaemon }) => {
  const m = ownDaemon({ one: {} });
  const model = await furnish(m);
  const made = m.run("token create Alpha --scope mcp,Proxy --expires 30d");
  const token = made.stdout.trim();
  expect(token).toMatch(/^ldt_[\w-]{43}$/);
  expect(maskText(`it sent ${token} twice`)).toBe("it sent ******** twice");
  expect(holdsToken(`ldt_${"a7".repeat(22)}`)).toBe(true);
  expect(m.mode(`${STATE}/daemon/tokens.json`)).toBe(0o600);
  await expect(createToken(hostOf(m), "alpha", ["admin"])).rejects.toThrow("already");
  await expect(createToken(hostOf(m), "../x", ["admin"])).rejects.toMatchObject({ code: "usage" });
  expect(m.run("token create beta --scope all").code).toBe(2);
  expect(m.json("token create beta", 0, { env: { LOADOUT_TOKENS_FILE: "~/other.json" } }).scopes).toEqual([
    "proxy",
    "mcp",
  ]);

  // As in a shell that has it for curl. That must not make it the owner's once it is revoked.
  const { origin, owner } = await serve(m, "", { LOADOUT_TOKEN: token });
  const alpha = new Client(origin, token);
  expect((await alpha.ask("a/m")).status).toBe(200);
  expect((await owner.ask("a/m")).status).toBe(200);
  const session = await mcpSession(alpha);
  expect(textOf((await session.call("skill__ask")).result)).toBe("hello");
  await until(() => expect(usageRecords(m).map((record) => record.token)).toEqual(["alpha", undefined, "alpha"]));
  await until(() => expect(m.read(`${STATE}/daemon/token-uses.json`)).toContain('"mcp":2'));
  expect(m.json("token list").tokens).toMatchObject([
    {
      name: "alpha",
      scopes: ["proxy", "mcp"],
      status: "live",
      last_used: expect.any(String),
      requests: { proxy: 1, mcp: 2 },
      models: { requests: 2, tokens: { fresh: 22, output: 14 }, price: 0.036 },
    },
  ]);
  expect(m.json("usage --by token").rows).toMatchObject([
    { token: "alpha", requests: 2 },
    { token: null, requests: 1 },
  ]);

  model.steps = [(heard) => openStream(heard).write(REPLIES["openai-compatible"].text("so far"))];
  const stream = text(await alpha.begin("a/m", { stream: true })).catch(() => "cut");
  const notices = await session.listen();
  await m.output("token revoke alpha");
  expect((await alpha.ask("a/m")).status).toBe(401);
  expect((await session.post("tools/list")).status).toBe(401);
  expect([await stream, await notices.over, await model.last.wasCut]).toEqual(["cut", "cut", true]);
  expect(m.run("token list").stdout).toMatch(/alpha +proxy,mcp +revoked/);
  expect(m.filesWith(token)).toEqual([]);
});

test("a scope opens its own routes, and nothing of another token's", async ({ ownDaemon }) => {
  const m = ownDaemon({ one: {} }, { "notes.txt": "the owner's notes" });
  const model = await furnish(m);
  const { origin, owner, member } = await serve(m);
  const stranger = new Client(origin, `ldt_${"x".repeat(43)}`);
  const clients = new Map<string, Client>([["none", stranger]]);
  for (const scope of TOKEN_SCOPES) clients.set(scope, await member(scope, [scope]));

  // A relative project is refused after the scope has been checked and before anything runs.
  const rows = ROUTES.map(({ method, path, scope = "admin" }) => ({
    method,
    scope,
    path: path.replace(/\{\w+\}/, "x"),
  }));
  for (const { method, path, scope } of [...rows, { method: "POST", path: "/mcp", scope: "mcp" }])
    for (const [held, { token }] of clients) {
      const reply = await fetch(`${origin}${path}?project=x`, {
        method,
        headers: { authorization: `Bearer ${token}` },
      });
      const { error } = await reply.json();
      const [status, why] =
        held === "none"
          ? [401, "Bearer TOKEN"]
          : held === "admin"
            ? [400, "full path"]
            : [403, held === scope ? "project and scope need" : `does not have the ${scope} scope`];
      expect([reply.status, error.message], `${held} at ${method} ${path}`).toEqual([
        status,
        expect.stringContaining(why),
      ]);
      expect(error).toHaveProperty(path === "/mcp" ? "code" : "type");
    }
  const opened = ROUTES.filter(({ scope = "admin" }) => scope !== "admin");
  expect(opened.filter(({ lane, path }) => lane || /^\/api\/(?:traces|health)/.test(path))).toEqual([]);
  for (const [held, client] of clients) {
    const statusFor = (scope: string) => (held === "none" ? 401 : [scope, "admin"].includes(held) ? 200 : 403);
    expect((await client.send("/metrics")).status, held).toBe(statusFor("metrics"));
    expect((await client.send("/api/skills")).status, held).toBe(statusFor("runs"));
    expect((await client.send("/v1/models")).status, held).toBe(statusFor("proxy"));
  }
  const refusals = await Promise.all(FORMATS.map((format) => clients.get("mcp")!.ask("a/m", { format })));
  expect(refusals).toMatchObject([
    { status: 403, json: { type: "error", error: { type: "permission_error" } } },
    { status: 403, json: { error: { message: "the token mcp does not have the proxy scope" } } },
    { status: 403, json: { error: { message: expect.any(String) } } },
    { status: 403, json: { error: { status: "PERMISSION_DENIED" } } },
  ]);

  const [alpha, beta] = [await member("alpha", ["mcp", "runs"]), await member("beta", ["mcp", "runs"])];
  const sessions = [await mcpSession(alpha), await mcpSession(beta), await mcpSession(owner), await mcpSession(alpha)];
  const pids = [];
  for (const session of sessions) pids.push(JSON.parse(textOf((await session.call("one__who")).result)).pid);
  expect([new Set(pids).size, pids[3]]).toEqual([3, pids[0]]);
  for (const [at, { token }] of [alpha, beta].entries()) {
    const modern = new McpClient(
      { name: "test", version: "1" },
      { versionNegotiation: { mode: { pin: "2026-07-28" } } },
    );
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await modern.connect(new StreamableHTTPClientTransport(new URL(`${origin}/mcp`), { requestInit }));
    const { pid } = JSON.parse(textOf(await modern.callTool({ name: "one__who" }).finally(() => modern.close())));
    expect(pid).toBe(pids[at]);
  }
  expect((await alpha.send("/api/skills/who/call", {})).json.result).toBe(pids[0]);
  const queued = (await beta.send("/api/runs", { skill: "who" })).json.id;
  expect(lastData((await beta.send(`/api/runs/${queued}/events`)).text).result).toBe(pids[1]);
  expect((await alpha.send(`/api/runs/${queued}`)).status).toBe(404);
  expect((await sessions[0].post("tools/list", {}, beta)).status).toBe(404);

  const run = (client: Client, body: object = {}) =>
    client.send("/api/agent/runs", { task: "go", model: "a/m", ...body });
  expect((await alpha.send("/api/skills?scope=user")).status).toBe(403);
  expect((await alpha.send("/api/skills/ask/call", { inject_failure: ["api:1"] })).status).toBe(403);
  for (const beyond of [{ allow: ["bash"] }, { tasks: "shared" }, { inject_failure: ["api:1"] }])
    expect((await run(alpha, beyond)).json.error.message).toContain("needs a token with the admin scope");
  expect(model.heard).toEqual([]);

  const memory = { name: "plan", type: "project", description: "what alpha plans", body: "ferns" };
  const reading = [read("notes.txt"), call("grep", { pattern: "notes" }), call("glob", { pattern: "*" })];
  m.write({ "~/.loadout/permissions.yaml": "allow: [save_memory]" });
  model.steps = [replies([...reading, call("save_memory", memory)])];
  const { run_id } = (await run(alpha)).json;
  const denied = expect.stringContaining("Permission denied");
  expect(resultsOf(model.last.body)).toEqual([denied, denied, denied, expect.stringContaining("Saved")]);
  const saved = async (client: Client) => (await client.send("/api/agent/runs")).json.runs.map(({ id }: any) => id);
  expect([await saved(alpha), await saved(beta), await saved(owner)]).toEqual([[run_id], [], [run_id]]);
  expect((await beta.send(`/api/agent/runs/${run_id}`)).status).toBe(404);
  for (const resume of [run_id, "last"]) expect((await run(beta, { resume })).status).toBe(404);
  expect((await run(alpha, { resume: "last" })).json.run_id).toBe(run_id);
  expect(systemOf(model.last.body)).toContain("what alpha plans");
  model.steps = [replies(read("notes.txt"))];
  await run(owner);
  expect(resultsOf(model.last.body)[0]).toContain("the owner's notes");
  expect(systemOf(model.last.body)).not.toContain("what alpha plans");
});

test("daemons that name one file have the same tokens, and none while it cannot be read", async () => {
  const m = machine();
  const host = hostOf(m, { LOADOUT_TOKENS_FILE: "~/team/tokens.json" });
  const [logged, lapsed] = [[] as string[], [] as unknown[]];
  const keyring = new Keyring(hostOf(m, { ...host.env, LOADOUT_STATE: "~/other" }), {
    log: (line) => logged.push(line),
    onLapsed: ({ name }) => lapsed.push(name),
  });
  onTestFinished(() => (keyring.close(), void vi.useRealTimers()));
  const { token } = await createToken(host, "alpha", ["runs"]);
  const brief = await createToken(host, "beta", ["runs"], new Date(Date.now() + 3_600_000));
  const path = tokensFile(host);
  const clean = m.read(path);
  m.write({ [path]: `\uFEFF${clean.replaceAll("\n", "\r\n")}` });
  expect(keyring.grantOf([undefined, "another key", brief.token])).toMatchObject({ name: "beta", scopes: ["runs"] });
  vi.setSystemTime(Date.now() + 3_600_001);
  await until(() => expect(lapsed).toEqual(["beta"]));
  vi.useRealTimers();

  const newer = clean.replace('"version": 1', '"version": 2');
  for (const broken of [clean.slice(0, 50), clean.replace(/"expires": "/, "$&soon"), newer]) {
    m.write({ [path]: broken });
    expect(keyring.grantOf([token])).toBeUndefined();
    await expect(revokeToken(host, "alpha")).rejects.toThrow(/damaged|newer/);
    expect(m.read(path)).toBe(broken);
  }
  expect(logged).toEqual([expect.stringContaining("damaged"), expect.stringContaining("newer")]);
  m.write({ [path]: clean });
  expect(keyring.grantOf([token])?.name).toBe("alpha");
  await revokeToken(host, "alpha");
  const next = await createToken(host, "alpha", ["mcp"]);
  expect([keyring.grantOf([token]), keyring.grantOf([next.token])?.scopes]).toEqual([undefined, ["mcp"]]);
});
