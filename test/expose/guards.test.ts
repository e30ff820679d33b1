import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { rosterOf } from "../../src/mcp/roster.ts";
import { agent, hub, json } from "../support/items.ts";
import { type Files, type Machine, machine, STATE } from "../support/machine.ts";
import { db, expectSettled, exposeAs, messages, SERVERS, serversIn, SETTINGS } from "./support.ts";

const CLAUDE = "~/.claude/settings.json";
const hookFor = (matcher: string) => ({
  "~/.loadout/hooks/hooks.yaml": `guard:\n  event: PreToolUse\n  matcher: "${matcher}"\n  command: cat >&2; exit 2\n`,
});
const claudeHook = (matcher: string) =>
  json({ hooks: { PreToolUse: [{ matcher, hooks: [{ type: "command", command: "x" }] }] } });

/** A machine whose server `db` was synced as direct, and is now to be exposed otherwise. */
function changing(tools: string, how: string, files: Files = {}): Machine {
  const m = machine({ ...hub("~/.loadout", tools), ...files });
  m.write({ [SERVERS]: db(m, "expose: direct") });
  m.json("sync");
  exposeAs(m, how);
  return m;
}

const servedAs = (m: Machine) =>
  rosterOf({ home: m.home, cwd: m.project, platform: "linux", env: m.env, program: ["", ""] }, {}).servers[0]!.exposure;

test("the hub's references follow the rename, and its files stay as they are", () => {
  const m = changing("claude-code, opencode, qwen-code", "gateway", {
    ...hookFor("Bash|mcp__db__query"),
    "~/.loadout/permissions.yaml": "deny: [mcp__db__drop_*]\nask: [mcp__db__alter]\nallow: [mcp__db, mcp__other]\n",
    "~/.loadout/agents/analyst.md": agent("analyst", "tools: Read, mcp__db__query\nmcpServers: [db]"),
    "~/.loadout/agents/writer.md": agent("writer", "disallowedTools: mcp__db"),
    "~/.loadout/agents/admin.md": agent("admin", "tools: Read, mcp__db"),
    "~/.loadout/commands/report.md": "---\nallowed-tools: Read, mcp__db__query\n---\n\nReport.\n",
  });
  const skip = ["~/.loadout", "~/.local", "~/db.json.starts"];
  const [inHub, outside] = [m.snapshot("~/.loadout"), m.snapshot("~", { skip })];
  m.json("sync");
  const { permissions, hooks } = m.config(CLAUDE);
  expect(permissions).toEqual({
    deny: ["mcp__db__drop_*", "mcp__loadout__db__drop_*"],
    ask: ["mcp__db__alter", "mcp__loadout__db__alter"],
    allow: ["mcp__db", "mcp__other", "mcp__loadout__db__*"],
  });
  expect(hooks.PreToolUse).toMatchObject([{ matcher: "Bash|mcp__db__query|mcp__loadout__db__query" }]);
  expect(m.read("~/.claude/agents/analyst.md")).toMatch(/tools: Read, mcp__loadout__db__query\nmcpServers:\W+loadout/);
  expect(m.read("~/.claude/agents/admin.md")).toContain(
    "Read, mcp__loadout__db__query, mcp__loadout__db__drop_table\n",
  );
  expect(m.read("~/.claude/agents/writer.md")).toContain(", mcp__loadout\n");
  expect(m.read("~/.claude/commands/report.md")).toContain("Read, mcp__loadout__db__query");
  expect(m.read("~/.config/opencode/agents/analyst.md")).toContain("loadout_db__query: allow");
  expect(m.read("~/.config/opencode/agents/writer.md")).toContain("loadout_db__*: deny");
  expect(m.read("~/.qwen/agents/writer.md")).toContain("mcp__loadout");
  expectSettled(m);
  expect(m.json("adopt").adopted).toEqual([]);
  expect(m.snapshot("~/.loadout")).toEqual(inHub);

  exposeAs(m, "direct");
  m.json("sync");
  expect(m.snapshot("~", { skip })).toEqual(outside);
});

test("under search an allow is a loss, and does not become one of call_tool; another server's hook is no obstacle", () => {
  const m = changing("claude-code", "search", {
    ".claude/settings.json": claudeHook("mcp__github__.*"),
    "~/.loadout/permissions.yaml": "allow: [mcp__db__query]\ndeny: [mcp__db__drop]\n",
  });
  expect(m.json("sync").losses).toMatchObject([{ field: "allow mcp__db__query" }]);
  expect(m.read(CLAUDE)).not.toContain("loadout");
  expect(m.config(SERVERS).db.tools).toBeUndefined();
});

test("the adapter gives a hook the server's own tool and arguments, behind the gateway and behind call_tool", () => {
  const long = "a_tool_whose_name_is_so_long_that_the_gateway_shortens_it";
  const m = changing("codex", "search", hookFor(`mcp__db__run-query|mcp__db__${long}`));
  m.json("sync");
  const [{ command }] = m.config("~/.codex/hooks.json").hooks.PreToolUse[0].hooks;
  const call = (tool_name: string, tool_input: object) =>
    spawnSync("sh", ["-c", command], {
      env: m.env,
      input: json({ cwd: m.project, tool_name, tool_input }),
      encoding: "utf8",
    });
  for (const { status, stderr } of [
    call("mcp__loadout__db__run_query", { sql: "x" }),
    call("mcp__loadout__call_tool", { name: " db__run-query", arguments: '{"sql": "x"}' }),
  ])
    expect([status, JSON.parse(stderr)]).toMatchObject([
      2,
      { tool_name: "mcp__db__run-query", tool_input: { sql: "x" } },
    ]);
  expect(call("mcp__loadout__call_tool", { name: `db__${long}` }).status).toBe(2);
  expect(call("mcp__loadout__call_tool", { name: "db__other" }).status).toBe(0);
});

const OPENCODE = "~/.config/opencode/opencode.json";
const policy = '[[rule]]\nmcpName = "db"\ntoolName = "drop"\ndecision = "deny"\npriority = 5\n';

test.for<[string, string, string, object]>([
  [
    "claude-code",
    CLAUDE,
    json({ permissions: { deny: ["Bash(rm *)", "mcp__db__drop", "mcp__dbx__y"] } }),
    { deny: ["drop"] },
  ],
  ["claude-code", ".claude/settings.local.json", json({ permissions: { deny: ["mcp__db"] } }), { deny: ["*"] }],
  ["opencode", OPENCODE, json({ tools: { "db_drop*": false } }), { deny: ["drop*"] }],
  ["opencode", "opencode.jsonc", json({ permission: { "db_*": "deny", db_query: "allow" } }), { allow: ["query"] }],
  ["gemini-cli", "~/.gemini/policies/mine.toml", policy, { deny: ["drop"] }],
  [
    "qwen-code",
    "~/.qwen/settings.json",
    json({ tools: { exclude: ["run_shell_command", "mcp__db__drop"] } }),
    { deny: ["drop"] },
  ],
])("%s's own deny in %s is carried into the hub, in the run that undo takes back", ([tool, path, text, tools]) => {
  const m = changing(tool, "search", { [path]: text });
  const before = m.snapshot("~", { skip: [STATE] });
  m.json("sync");
  expect(m.config(SERVERS).db.tools).toEqual(tools);
  expectSettled(m);
  m.json("undo");
  expect(m.snapshot("~", { skip: [STATE] })).toEqual(before);
});

test("lists and off switches that were typed into the server's own entries are carried too", () => {
  const m = changing("claude-code, codex, gemini-cli, copilot-cli, opencode", "gateway");
  m.edit("~/.codex/config.toml", /$/, 'disabled_tools = ["drop"]\n');
  m.edit("~/.gemini/settings.json", '"command"', '"includeTools": ["query", "list", "drop"], "command"');
  m.edit("~/.copilot/mcp-config.json", '"*"', '"query", "drop"');
  m.edit(OPENCODE, '"type"', '"enabled": false, "type"');
  m.json("sync");
  expect(m.config(SERVERS).db.tools).toEqual({ allow: ["query", "drop"], deny: ["drop"] });
  expect(m.config(SETTINGS).items).toEqual({ "mcp/db": { except: ["opencode"] } });
  expect(Object.keys(m.config("~/.codex/config.toml").mcp_servers)).toEqual(["loadout"]);
  expect(m.has(OPENCODE)).toBe(false);
  expectSettled(m);
});

test.for<[string, string, Files]>([
  ["gateway", "permissions.ask: mcp__db__drop", { [CLAUDE]: json({ permissions: { ask: ["mcp__db__drop"] } }) }],
  ["gateway", "hook for mcp__db__.*", { ".claude/settings.json": claudeHook("mcp__db__.*") }],
  [
    "gateway",
    "disallowedTools: mcp__db__drop",
    { "~/.claude/agents/mine.md": agent("mine", "disallowedTools: mcp__db__drop") },
  ],
  ["gateway", "ask: mcp__db", { ".loadout/permissions.yaml": "ask: [mcp__db]\n" }],
  [
    "gateway",
    "disabledMcpServers: db",
    { "~/.claude.json": json({ projects: { "/site": { disabledMcpServers: ["db"] } } }) },
  ],
  ["search", "ask: mcp__db__drop", { "~/.loadout/permissions.yaml": "ask: [mcp__db__drop]\n" }],
  ["search", "hook/guard", hookFor("mcp__.*__drop.*")],
  ["search", "tools: mcp__db__query", { "~/.loadout/agents/a.md": agent("a", "tools: mcp__db__query") }],
  ["skill", "hook/guard", hookFor("mcp__.*")],
])("expose: %s stops on %s, and the server stays direct for the gateway too", ([how, rule, files]) => {
  const m = changing("claude-code", how, files);
  const { conflicts, changes } = m.json("sync --force", 1);
  expect(changes).toEqual([]);
  expect(conflicts[0]).toMatchObject({
    item: "mcp/db",
    path: m.path(Object.keys(files)[0]!),
    reason: expect.stringContaining(rule),
  });
  expect([serversIn(m), servedAs(m)]).toEqual([["db"], "direct"]);
});

test("a change that stops keeps the exposure before it, and goes through once the rule covers the new name", () => {
  const m = changing("claude-code", "gateway", {
    "~/.loadout/permissions.yaml": "ask: [mcp__db__drop]\n",
    ...hookFor("mcp__.*"),
  });
  m.json("sync");
  exposeAs(m, "search");
  expect(m.run("sync").output).toContain("add mcp__loadout__call_tool to ask");
  expect(servedAs(m)).toBe("gateway");
  expect(m.config(CLAUDE).permissions.ask).toContain("mcp__loadout__db__drop");
  expect(m.run("lint").code).toBe(1);
  m.edit("~/.loadout/permissions.yaml", "]", ", mcp__loadout__call_tool]");
  m.json("sync");
  expect(servedAs(m)).toBe("search");
});

test("a project that is opened later does not edit the user's hub", () => {
  const m = changing("claude-code", "gateway");
  m.json("sync");
  m.write({ ".claude/settings.json": json({ permissions: { deny: ["mcp__db__drop"] } }) });
  expect(m.json("sync", 1).changes).toEqual([]);
  m.write(hub(".loadout", "claude-code", { "permissions.yaml": "deny: [mcp__db__drop]\n" }));
  m.json("sync");
  expect(m.config(SERVERS).db.tools).toBeUndefined();
});

test("a change waits for a guard that this run cannot rename", () => {
  const m = changing("claude-code", "gateway", {
    "~/.loadout/agents/a.md": agent("a", "disallowedTools: mcp__db__drop"),
  });
  expect(m.json("sync mcp/db", 1).conflicts[0].hint).toContain("`loadout sync` for every item");
  m.edit("~/.claude/agents/a.md", "Be brief.", "Be kind.");
  m.json("sync", 1);
  expect(serversIn(m)).toEqual(["db"]);
  m.json("adopt");
  m.json("sync");
  expect(m.read("~/.claude/agents/a.md")).toMatch(/mcp__loadout__db__drop[^]*Be kind/);
});

test("a rule for a gateway name is not lost on the way to direct or to search", () => {
  const m = changing("claude-code", "gateway");
  m.json("sync");
  m.write({ [CLAUDE]: json({ permissions: { deny: ["mcp__loadout__db__drop"] } }) });
  exposeAs(m, "direct");
  expect(m.json("sync", 1).conflicts[0].hint).toContain("for mcp__db__drop");
  expect([serversIn(m), servedAs(m)]).toEqual([["loadout"], "gateway"]);
  exposeAs(m, "search");
  m.json("sync");
  expect(m.config(SERVERS).db.tools).toEqual({ deny: ["drop"] });
});

test("a guard that has only the gateway's name stops a server from leaving", () => {
  const m = machine({
    ...hub("~/.loadout", "claude-code", {
      "permissions.yaml": "deny: [mcp__loadout__db__drop, mcp__db__alter, mcp__loadout__db__alter]\n",
      "mcp/servers.yaml": "db: { command: x, expose: gateway }\nweb: { command: x, expose: search }\n",
    }),
    ...hookFor("mcp__loadout__db__.*"),
    "~/.claude/agents/mine.md": agent("mine", "disallowedTools: mcp__loadout__db__query"),
    ".claude/settings.json": json({ permissions: { deny: ["mcp__loadout__call_tool"] } }),
  });
  m.json("sync");
  m.edit("~/.claude.json", "{", '{ "projects": { "/site": { "disabledMcpServers": ["loadout", "web"] } },');
  m.edit(SETTINGS, /$/, "items:\n  mcp/*: { expose: direct }\n");
  expect(m.json("sync", 1).conflicts.map(({ hint }: any) => hint.split(";")[0])).toEqual([
    "Switch db off there too",
    "Add mcp__db__drop there",
    "Write mcp__db__ for mcp__loadout__db__ in its matcher",
    "Add mcp__db__query there",
    "Add the same rule there for mcp__web__*",
  ]);
  expect(serversIn(m)).toEqual(["loadout"]);
});

test("a change says so if it brings a server under a wider allow, or leaves its filter to a tool that has none", () => {
  const m = changing("claude-code, codex", "search", {
    [CLAUDE]: json({ permissions: { allow: ["mcp__loadout__call_tool"], deny: ["mcp__db__drop"] } }),
  });
  expect(messages(m.json("sync").warnings)).toContain("allow: mcp__loadout__call_tool is now for its tools too");
  exposeAs(m, "direct");
  expect(messages(m.json("sync").warnings)).toContain("no longer enforces its `tools`, which claude-code cannot say");
});

test("adopt takes an edit of renamed tools under their own names, and none of the renamed rules", () => {
  const m = changing("claude-code", "gateway", {
    "~/.loadout/agents/a.md": agent("a", "tools: Read, mcp__db__query, mcp__db__drop"),
    "~/.loadout/permissions.yaml": "allow: [mcp__db]\n",
  });
  m.json("sync");
  m.edit("~/.claude/agents/a.md", "mcp__loadout__db__drop", "mcp__loadout__db__list");
  expect(m.json("adopt agent/a permissions").adopted).toMatchObject([{ item: "agent/a" }]);
  expect(m.read("~/.loadout/agents/a.md")).toMatch(/Read\W+mcp__db__query\W+mcp__db__list/);
  expect(m.json("sync").changes).toEqual([]);
});

test("a rule that is taken out of the hub is not carried back in from a tool", () => {
  const m = changing("claude-code, gemini-cli", "gateway", {
    "~/.loadout/permissions.yaml": "deny: [mcp__db__drop]\nask: [mcp__db__query]\n",
    ...hookFor("mcp__db__query"),
  });
  m.json("sync");
  for (const path of ["permissions.yaml", "hooks"]) m.remove(`~/.loadout/${path}`);
  exposeAs(m, "search");
  m.json("sync");
  expect(m.config(SERVERS).db.tools).toBeUndefined();
});

test("a running gateway does not serve a direct server before a sync has seen to its rules, nor after an undo", () => {
  const m = changing("claude-code", "direct", { "~/.loadout/permissions.yaml": 'deny: ["*drop*"]\n' });
  m.edit(SERVERS, /$/, "other:\n  command: x\n  expose: gateway\n");
  m.json("sync");
  exposeAs(m, "search");
  expect(servedAs(m)).toBe("direct");
  m.json("sync");
  expect([servedAs(m), m.config(SERVERS).db.tools]).toEqual(["search", { deny: ["*drop*"] }]);
  m.json("undo");
  expect(servedAs(m)).toBe("direct");
});

test("the gateway follows an edit between gateway and search at once, unless a guard has to see a sync first", () => {
  const m = changing("claude-code", "gateway");
  m.json("sync");
  exposeAs(m, "search");
  expect(servedAs(m)).toBe("search");

  exposeAs(m, "gateway");
  m.write({ "~/.loadout/permissions.yaml": "ask: [mcp__db__query]\n" });
  m.json("sync");
  expectSettled(m);
  exposeAs(m, "search");
  expect(servedAs(m)).toBe("gateway");
  m.edit("~/.loadout/permissions.yaml", "]", ", mcp__loadout__call_tool]");
  m.json("sync");
  expect(servedAs(m)).toBe("search");
});

test("a server that joins the gateway says where that is switched off", () => {
  const m = changing("claude-code, codex, opencode", "direct");
  m.edit(SERVERS, /$/, "other:\n  command: x\n  expose: gateway\n");
  m.json("sync");
  m.edit("~/.claude.json", "{", '{ "projects": { "/site": { "disabledMcpServers": ["loadout"] } },');
  m.edit("~/.codex/config.toml", "[mcp_servers.loadout]\n", "[mcp_servers.loadout]\nenabled = false\n");
  exposeAs(m, "search");
  const closed = messages(m.json("sync").warnings).match(/(?<=mcp\/db is now behind .* switched off in )[\w-]+/g);
  expect(closed).toEqual(["codex", "claude-code"]);
});
