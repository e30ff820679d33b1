import { expect, test } from "vitest";
import { hub, ONE_OF_EACH, skill } from "../support/items.ts";
import { type Machine, machine } from "../support/machine.ts";

const SETTINGS = "~/.loadout/loadout.yaml";
const servers = (m: Machine) => (m.has("~/.claude.json") ? Object.keys(m.config("~/.claude.json").mcpServers) : []);
const needing = (name: string, server: string) =>
  `---\nname: ${name}\ndescription: D.\ndependencies:\n  mcp: [${server}]\n---\n`;

test("disable and enable switch an item in the hub that holds it, and leave the bytes as they were", () => {
  const text = "\uFEFF# mine\r\nTargets: [claude-code] # these\r\n";
  const m = machine({
    ...hub("~/.loadout", "", { ...ONE_OF_EACH, "loadout.yaml": text }),
    ...hub(".loadout", "codex", { "skills/deploy/SKILL.md": skill("deploy") }),
  });
  expect(m.json("disable files skill/deploy").switched).toEqual([
    { item: "mcp/files", scope: "user", enabled: false },
    { item: "skill/deploy", scope: "project", enabled: false },
  ]);
  m.json("sync");
  expect([servers(m), m.has("~/.claude/skills/deploy"), m.has(".agents/skills")]).toEqual([[], true, false]);
  expect(m.json("disable files").switched).toEqual([]);
  m.json("enable MCP/files deploy");
  expect([m.read(SETTINGS), m.read(".loadout/loadout.yaml")]).toEqual([text, "targets: [codex]\n"]);
  m.json("undo");
  expect(m.json("list mcp")[0].enabled).toBe(false);
});

test("--targets switches an item for some tools", () => {
  const m = machine(hub("~/.loadout", "claude-code, codex, cursor", ONE_OF_EACH));
  const before = m.read(SETTINGS);
  expect(m.json("disable mcp/files --targets codex").switched[0].except).toEqual(["codex"]);
  expect(m.json("sync mcp/files --targets codex,cursor,kiro").changes.map(({ targets }) => targets)).toEqual([
    ["cursor"],
    ["kiro"],
  ]);
  m.json("enable mcp/files --targets codex");
  expect(m.read(SETTINGS)).toBe(before);
  m.json("disable mcp/files");
  expect(m.json("enable mcp/files --targets cursor").switched).toMatchObject([{ enabled: true, targets: ["cursor"] }]);
});

test("a server that its own entry switches off can be enabled", () => {
  const m = machine(hub("~/.loadout", "claude-code", { "mcp/a.yaml": "a: { command: a, disabled: true }" }));
  m.json("enable mcp/a");
  m.json("sync");
  expect(servers(m)).toEqual(["a"]);
});

test.each([
  ["enable skill/deplo", 'Did you mean "skill/deploy"'],
  ["disable fix", "rule/fix or command/fix"],
  ["disable tag:none", "no item has the tag none"],
  ["use desing", 'Did you mean "design"'],
])("`%s` is wrong usage, and changes nothing", (command, message) => {
  const m = machine(
    hub("~/.loadout", "", { ...ONE_OF_EACH, "rules/fix.md": "Fix.", "loadout.yaml": "profiles: { design: [] }" }),
  );
  const before = m.snapshot();
  expect(m.run(command)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(m.snapshot()).toEqual(before);
});

test("a profile's items, by id or by tag, are on only while it is in use", () => {
  const settings = 'targets: [claude-code]\nprofiles:\n  design: [mcp/figma, "tag:Frontend"]\n  data: [mcp/db]\n';
  const all =
    "figma: { command: f }\ncss: { command: c, tags: [frontend] }\ndb: { command: d }\nplain: { command: p }\n";
  const m = machine(hub("~/.loadout", "", { "loadout.yaml": settings, "mcp/a.yaml": all }));
  const after = (command: string) => (m.json(command), m.json("sync"), servers(m).sort());
  expect(after("use")).toEqual(["plain"]);
  expect(after("use Design")).toEqual(["css", "figma", "plain"]);
  expect(after("use data")).toEqual(["db", "plain"]);
  expect(after("use data design")).toEqual(["css", "db", "figma", "plain"]);
  expect(m.json("use").profiles[0]).toEqual({
    name: "design",
    scope: "user",
    inUse: true,
    items: ["mcp/figma", "mcp/css"],
  });
  expect([after("use --none"), m.read(SETTINGS)]).toEqual([["plain"], settings]);
  m.json("disable tag:frontend");
  expect(m.json("use design").warnings).toMatchObject([{ message: expect.stringContaining("mcp/css stays off") }]);
});

test("a server that a skill needs comes on with the skill, for its tools, and goes off with it", () => {
  const items = "items:\n  mcp/db: { enabled: false }\n  skill/report: { enabled: false, targets: [claude-code] }\n";
  const files = { "mcp/a.yaml": "db: { command: d }", "skills/report/SKILL.md": needing("report", "db") };
  const m = machine(hub("~/.loadout", "", { ...files, "loadout.yaml": `targets: [claude-code, cursor]\n${items}` }));
  expect(m.json("enable skill/report").switched.map(({ item }) => item)).toEqual(["skill/report", "mcp/db"]);
  m.json("sync");
  expect([servers(m), m.has("~/.cursor/mcp.json")]).toEqual([["db"], false]);
  expect(m.json("disable mcp/db").warnings).toMatchObject([
    { message: expect.stringContaining("stays on for skill/report") },
  ]);
  m.json("disable skill/report");
  m.json("sync");
  expect(servers(m)).toEqual([]);
});

test("a needed server that is missing, or is the user's and off, is a loss", () => {
  const m = machine({
    ...hub("~/.loadout", "codex", { "mcp/a.yaml": "db: { command: d, enabled: false }" }),
    ...hub(".loadout", "codex", {
      "skills/a/SKILL.md": needing("a", "db"),
      "skills/b/SKILL.md": needing("b", "mcp://gone"),
    }),
  });
  expect(m.json("sync").losses.map(({ reason }) => reason)).toEqual([
    "it needs mcp/db, which is off in your user hub",
    "it needs mcp/gone, which no hub here has",
  ]);
});
