import { expect, test } from "vitest";
import { readDependency } from "../../src/hub/dependencies.ts";
import { wayToCycle } from "../../src/hub/dependency-graph.ts";
import { failureOf } from "../support/failures.ts";
import { machine } from "../support/machine.ts";
import { hubWith, skill, SOON } from "./support.ts";

const API = {
  "~/.loadout/api/all.yaml":
    "deepseek: {type: openai-compatible, base_url: 'http://127.0.0.1:9', api_key: '${file://keys.env#KEY}'}",
};
const KEYS = { "~/.loadout/keys.env": { text: "KEY=plainwords", mode: 0o600 } };

function graphOf(...hub: Parameters<typeof hubWith>) {
  const made = hubWith(...hub);
  const ready = (...typed: string[]) =>
    made.runtime.graph.ready(
      "skill/top",
      typed.map((one) => readDependency(one, [])),
      made.begin(),
    );
  return { ...made, ready };
}

test("dependencies start deepest first and once, and independent ones together", async () => {
  const { ready, events, set, clear } = graphOf({
    app: { dependencies: ["mcp://left", "MCP://Right"] },
    left: { dependencies: "mcp://storage" },
    right: { dependencies: ["mcp/base"] },
    base: { capabilities: ["storage"] },
    unused: {},
  });
  set("left.slow");
  set("right.slow");
  const done = ready("mcp://app");
  await expect.poll(() => events().slice(2).sort(), SOON).toEqual(["left start", "right start"]);
  clear("left.slow");
  clear("right.slow");
  await done;
  await ready("mcp://app");
  expect([events().slice(0, 2), events().slice(6)]).toEqual([
    ["base start", "base up"],
    ["app start", "app up"],
  ]);
});

test("a failure takes its own tree down with the chain to it, and no other, until it is mended", async () => {
  const { m, runtime, begin, ask, events, set, clear } = graphOf(
    {
      web: { capabilities: ["browser"], dependencies: ["mcp://store"] },
      store: {},
      figma: { dependencies: ["api://deepseek"] },
    },
    { ...API, ...skill("report", ["skill://crawl"]), ...skill("crawl", ["mcp://browser"]), ...skill("alone", []) },
  );
  const call = (name: string) => runtime.skills.call(name, {}, begin());
  set("store.down");
  const chain = ["skill/report", "skill/crawl", "mcp/browser", "mcp/web", "mcp/store"];
  const error = await failureOf(call("report"));
  expect(error).toMatchObject({ name: "DependencyNotReadyError", data: { chain }, cause: { name: "MCPError" } });
  expect(error.message).toContain(chain.join(" → "));
  expect(error.message).toContain("the disk is gone");
  expect(await failureOf(ask("figma"))).toMatchObject({ data: { chain: ["mcp/figma", "api/deepseek"] } });
  expect((await call("alone")).result).toEqual({ ok: true });
  expect(events().filter((event) => !event.startsWith("store"))).toEqual([]);

  clear("store.down");
  m.write(KEYS);
  await expect.poll(async () => (await call("report")).result, SOON).toEqual({ ok: true });
  await expect.poll(async () => (await ask("figma")).name, SOON).toBe("figma");
});

test("a cycle, a mix-up and an unknown name are named, and start nothing", async () => {
  const { runtime, ready, ask, events } = graphOf(
    { a: { dependencies: ["skill://b"] }, typo: { dependencies: ["deepseek"] }, off: { enabled: false }, fine: {} },
    {
      ...API,
      ...KEYS,
      ...skill("b", ["mcp://a"]),
      ".loadout/mcp/own.yaml": "theirs: {command: x, dependencies: ['mcp://fine']}",
    },
  );
  const cases = [
    ["mcp://a", "cycle: skill/top → mcp/a → skill/b → mcp/a"],
    [
      "mcp://deepseek",
      'deepseek is an API, not an MCP server: declare it as api://deepseek, and reach it with get_api_client("deepseek")',
    ],
    ["skill://fine", "fine is an MCP server, not a callable skill"],
    ["api://b", "b is a callable skill, not an API"],
    ["mcp://fin", 'no hub here has an MCP server or a capability named "fin"'],
    ["mcp://off", "mcp/off is switched off"],
    ["mcp://typo", '(skill/top → mcp/typo): "deepseek" is not a dependency'],
    ["mcp://theirs", "is not trusted"],
  ];
  for (const [typed, words] of cases)
    expect(await failureOf(ready(typed))).toMatchObject({
      name: "DependencyNotReadyError",
      message: expect.stringContaining(words),
    });
  expect((await failureOf(ask("a"))).data.cycle).toEqual(["mcp/a", "skill/b", "mcp/a"]);
  expect(() => runtime.graph.expect({ kind: "mcp", name: "deepseek" })).toThrow("is an API");
  await ready("api://deepseek");
  expect(events()).toEqual([]);
});

test("a long chain of diamonds is walked once", () => {
  let looks = 0;
  const below = (id: string) => (
    (looks += 1),
    parseInt(id) < 50_000 ? ["a", "b"].map((side) => `${parseInt(id) + 1}${side}`) : []
  );
  expect([wayToCycle("0", below), looks]).toEqual([undefined, 100_001]);
});

test("lint names what sync lets pass", () => {
  const servers = `mcpServers:
  a:
    command: x
    capabilities: [browser]
    dependencies:
      - api://deepseek
      - skill://b
  c:
    command: x
    schema: file://schemas/c.json
    health_check: /health
    dependencies:
      - mcp://deepseek
      - mcp://browsr
      - nonsense
  d: { command: x, schema: "file://schemas/d.yaml" }
`;
  const m = machine({
    ...API,
    ...skill("b", ["mcp://browser", "api://nobody"]),
    "~/.loadout/mcp/servers.yaml": servers,
    "~/.loadout/schemas/c.json": '{\n"tools": [}',
    "~/.loadout/schemas/d.yaml": "# ours\n- who\n- name: read\n",
  });
  const found = m.json("lint", 1).map(({ rule, item, line, message }) => `${rule} ${item}:${line} ${message}`);
  expect(found).toEqual([
    "dependency-cycle mcp/a:7 the dependencies form a cycle: mcp/a → skill/b → mcp/a",
    expect.stringMatching(/^server-schema mcp\/c:10 .*its line 2/),
    expect.stringMatching(/^key-shape mcp\/c:11 /),
    expect.stringMatching(/^unknown-dependency mcp\/c:13 deepseek is an API/),
    expect.stringMatching(/^unknown-dependency mcp\/c:14 no hub .*"browsr"/),
    expect.stringMatching(/^unknown-dependency mcp\/c:15 "nonsense" is not a dependency/),
    expect.stringMatching(/^unknown-dependency skill\/b:7 no hub .*"nobody"/),
  ]);
  m.json("sync --targets cursor");
  expect(m.config("~/.cursor/mcp.json").mcpServers.c).toEqual(m.config("~/.cursor/mcp.json").mcpServers.a);
});
