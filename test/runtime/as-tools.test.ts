import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect } from "vitest";
import { inFolder, SETTINGS, skill, SKILLS, UNBOXED } from "../callables/support.ts";
import { expectGone, test, textOf, toolsNamed, until } from "../gateway/support.ts";
import { machine, STATE } from "../support/machine.ts";
import { sampleHub } from "./hub.ts";

test("callable skills are tools of the gateway, and a failure is a result that the model can read", async ({
  gateway,
}) => {
  const m = gateway({}, sampleHub());
  const client = await m.client();
  const { tools } = await client.result("tools/list");
  expect(tools.map(({ name }) => name)).toEqual(["skill__ask", "skill__broken", "skill__echo", "skill__slow"]);
  expect(tools[2]).toMatchObject({ description: "Repeats", inputSchema: { type: "object", required: ["text"] } });
  const result = await client.call("skill__echo", { text: "a" });
  expect(result.structuredContent).toEqual({ text: "a", times: 1 });
  expect(JSON.parse(textOf(result))).toEqual(result.structuredContent);
  expect(result._meta["loadout/trace_id"]).toMatch(/^[\da-f]{32}$/);
  const refused = await client.call("skill__echo", { text: 1 });
  expect([refused.isError, textOf(refused)]).toEqual([true, expect.stringMatching(/^InvalidInputError: .*text/)]);
  expect((await client.request("tools/call", { name: "skill__none" })).error.message).toContain("not found");

  void client.call("skill__slow", { mark: m.path("pid") });
  await until(() => expect(m.read("pid")).toMatch(/\d/));
  client.send({ method: "notifications/cancelled", params: { requestId: client.lastId } });
  await expectGone([Number(m.read("pid"))]);
});

test("what is off, denied, not trusted or only for the user is neither listed nor called", async ({ gateway }) => {
  const names = ["open", "off", "other", "hidden", "manual", "by-tool", "by_skill"];
  const m = gateway(
    {},
    {
      ...Object.assign(
        {},
        ...names.map((name) => skill(name, name === "hidden" ? "serve: false" : "timeout: 9000", "return 1")),
      ),
      ...skill("local", "", "return 1", ".loadout/skills"),
      [`${SKILLS}/manual/SKILL.md`]: "---\nname: manual\ndescription: d\ndisable-model-invocation: true\n---\nx",
      [SETTINGS]: `${UNBOXED}items: { skill/off: { enabled: false }, skill/other: { targets: [cursor] } }`,
      "~/.loadout/permissions.yaml": "deny: [mcp__loadout__skill__by-tool, Skill(By-Skill)]",
    },
  );
  const client = await m.client({ words: "mcp serve --target codex" });
  expect(await client.names()).toEqual(["skill__open"]);
  for (const name of [...names.slice(1), "local"])
    expect((await client.request("tools/call", { name: `skill__${name}` })).error, name).toBeDefined();

  m.json("trust --yes");
  await until(() => expect(client.notices("tools/list_changed")).not.toEqual([]));
  expect(await client.names()).toEqual(["skill__local", "skill__open"]);
  m.write({ "~/.loadout/permissions.yaml": "deny: [" });
  expect(await client.names()).toEqual([]);
});

test("a server named skill keeps its tools' names", async ({ gateway }) => {
  const m = gateway({ skill: { env: { TOOLS: toolsNamed("echo") } } }, sampleHub());
  const client = await m.client();
  expect((await client.names()).filter((name) => name === "skill__echo")).toHaveLength(1);
  await client.call("skill__echo", { text: "a" });
  expect(m.called()).toEqual(["echo"]);
  expect(textOf(await client.call("skill__broken"))).toContain("no luck");
});

test("the official client calls one over HTTP", async ({ ownDaemon }) => {
  const m = ownDaemon({}, sampleHub());
  m.json("mcp tools");
  const headers = { authorization: `Bearer ${m.read(`${STATE}/daemon/token`).trim()}` };
  const client = new Client({ name: "test", version: "1" });
  m.atEnd(() => client.close());
  const url = new URL(`http://127.0.0.1:${m.daemon.port}/mcp`);
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers } }));
  const { structuredContent } = await client.callTool({ name: "skill__echo", arguments: { text: "é" } });
  expect(structuredContent).toEqual({ text: "é", times: 1 });
});

test("sync writes the gateway's entry for them, with the variables that their calls need, and the bill counts them", () => {
  const m = machine({
    ...skill(
      "top",
      "description: Sums up\ndependencies: [skill://below, mcp://browsing]\nenv: { A: '${OWN}' }",
      "return 1",
    ),
    ...skill("below", "serve: false\ndependencies: [api://paid]", "return 1"),
    ...inFolder("~/.loadout", {
      "loadout.yaml": "targets: [codex, pi]\nitems: { mcp/web: { targets: [pi] } }",
      "api/all.yaml": ["paid", "unused"]
        .map((name) => `${name}: { type: http, base_url: "http://127.0.0.1:1", api_key: "\${KEY_${name}}" }`)
        .join("\n"),
      "mcp/web.yaml": "web: { command: web, capabilities: [browsing], env: { B: '${WEB}' } }",
    }),
  });
  const entry = () => m.has("~/.codex/config.toml") && m.config("~/.codex/config.toml").mcp_servers?.loadout;
  expect(m.json("sync skill/top").losses).toMatchObject([{ item: "skill/top", target: "pi", field: "serve" }]);
  expect(entry().args).toEqual(["mcp", "serve", "--target", "codex"]);
  expect(entry().env_vars.sort()).toEqual(["KEY_paid", "OWN", "WEB"]);
  expect(m.json("status").targets[0]).toEqual({ id: "codex", items: ["skill/top"] });
  expect(m.json("cost --targets codex").targets[0].items).toMatchObject([
    { item: "mcp/loadout", tools: [{ name: "skill__top" }] },
  ]);

  m.write({ [`${SKILLS}/top/skill.yaml`]: "description: [" });
  expect(m.json("sync").changes).toEqual([]);
  m.write({ [`${SKILLS}/top/skill.yaml`]: "serve: false" });
  m.json("sync");
  expect(entry()).toBeFalsy();
});
