import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { skill } from "../callables/support.ts";
import { call, scene, systemOf, toolsOf } from "./support.ts";

const SERVER = fileURLToPath(new URL("../services/server.mjs", import.meta.url));
const server = (name: string, more?: object, extra: string[] = []) => ({
  command: process.execPath,
  args: [SERVER, name, ...extra],
  env: { FLAGS: "${HOME}" },
  ...more,
});
const containing = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));
const servers = (entries: object, hub = "~/.loadout") => ({ [`${hub}/mcp/servers.yaml`]: JSON.stringify(entries) });

test("a server's tools are offered, checked, gated and called, and one that fails does not stop the rest", async () => {
  const s = await scene(
    [
      [
        call("mcp__web__read", { url: "u" }),
        call("mcp__web__read", { depth: 1 }),
        call("mcp__web__fail"),
        call("mcp__web__say"),
        call("mcp__db__who"),
        call("mcp__db__read", { url: "u" }),
      ],
    ],
    {
      ...servers({ web: server("web"), db: server("db"), gone: server("gone") }),
      ...servers({ theirs: server("theirs") }, ".loadout"),
      "~/gone.down": "",
      "~/.loadout/permissions.yaml": "deny: [mcp__web__say]\nallow: [mcp__db__who]",
    },
  );
  const { warnings } = await s.agent(["--allow", "mcp__web"]);
  expect(warnings).toEqual(containing("loadout trust", "mcp/gone is left out"));
  const [{ tools }] = s.requests();
  expect(tools.find((tool: any) => tool.function.name === "mcp__web__read").function.parameters.required).toEqual([
    "url",
  ]);
  expect(toolsOf({ tools }).filter((name) => /web__say|gone|theirs/.test(name))).toEqual([]);
  expect(s.results()).toEqual(
    containing(
      '{"name":"web"}',
      "do not fit",
      "no such page",
      "Denied by the permission rule mcp__web__say",
      '"name":"db"',
      "Permission denied",
    ),
  );
  expect(s.m.read("~/events")).not.toMatch(/web say|db read|theirs/);
});

test("a searched server costs two tools, and the gate, the hooks and a subagent's definition see the real one", async () => {
  const through = (name: string, more?: unknown) => call("call_tool", { name, arguments: more });
  const s = await scene(
    {
      lead: [
        [
          call("search_tools", { query: "read" }),
          through("web__read", '{"url":"u"}'),
          through("web__who"),
          through("web__nope"),
          call("subagent", { agent: "narrow", prompt: "p" }),
        ],
      ],
      subagent: [[through("web__read", { url: "u" }), through("web__fail")]],
    },
    {
      ...servers({ web: server("web", { expose: "search" }) }),
      "~/.loadout/agents/narrow.md": "---\ntools: mcp__web__read\n---\nx",
    },
  );
  const seen: string[] = [];
  await s.run({
    allow: ["mcp__web__read", "mcp__web__fail"],
    hooks: { afterTool: ({ tool }: any) => void seen.push(tool) },
  });
  expect(toolsOf(s.requests()[0]).filter((name) => /mcp__|_tools?$/.test(name))).toEqual(["search_tools", "call_tool"]);
  expect(systemOf(s.requests()[0])).toContain("search_tools finds the tools of: web.");
  expect(s.results()).toEqual(
    containing("web__read", '{"name":"web"}', "no rule allows mcp__web__who", "tool not found", "done"),
  );
  expect(s.results("subagent")).toEqual(containing('{"name":"web"}', "definition of agent/narrow"));
  expect(seen).toContain("mcp__web__read");
});

test("more tools than a provider takes go behind the search", async () => {
  const s = await scene(
    [],
    servers({
      big: server(
        "big",
        {},
        Array.from({ length: 120 }, (_, at) => `t${at}`),
      ),
      small: server("small"),
    }),
  );
  expect((await s.run()).warnings).toEqual(containing("mcp/big is reached through search_tools"));
  expect(toolsOf(s.requests()[0])).toEqual(expect.arrayContaining(["mcp__small__who", "search_tools"]));
  expect(toolsOf(s.requests()[0]).length).toBeLessThan(128);
});

test("a callable skill is a tool, whose model calls count against the budget", async () => {
  const keys =
    "description: Doubles\ndependencies: ['api://mock']\ninput: { type: object, required: [n], properties: { n: { type: integer } } }";
  const body =
    'get_api_client("mock").chat.completions.create(model="gpt-4o", messages=[{"role": "system", "content": "You are skill, a teammate"}, {"role": "user", "content": "hi"}])\nreturn {"twice": given["n"] * 2}';
  const s = await scene([[call("skill__double", { n: 21 }), call("skill__double", { n: "x" }), call("skill__other")]], {
    ...skill("double", keys, body),
    ...skill("other", "description: d", "return 1"),
    "~/.loadout/loadout.yaml": "prices: { mock/*: { input: 1000000, output: 0 } }",
  });
  expect(await s.run({ allow: ["skill__double", "load_skill"] })).toMatchObject({ turns: 2, model_calls: 3, cost: 33 });
  expect(s.results()).toEqual(containing('{"twice":42}', '"n" should be integer', "Permission denied"));
});

test("tools that would crowd the window go behind the search, and a rule that matches no tool is a warning", async () => {
  const s = await scene(
    [],
    servers({
      big: server(
        "big",
        {},
        Array.from({ length: 90 }, (_, at) => `a_long_name_of_a_tool_${at}`),
      ),
      small: server("small"),
    }),
  );
  const outcome = await s.run({
    window: 3000,
    allow: ["mcp__small", "mcp__big__any"],
    deny: ["mcp__small__woh", "skill__none"],
  });
  expect(outcome).toMatchObject({
    stop_reason: "done",
    warnings: containing("would crowd the window", "mcp__small__woh matches no tool", "skill__none matches no tool"),
  });
});
