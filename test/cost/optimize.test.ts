import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { agent, hub, json, skill, token } from "../support/items.ts";
import { type Files, type Machine, machine, STATE } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { converse } from "../support/terminal.ts";
import { age, type Call, claudeSessions, geminiSessions, rowsOf, server } from "./history.ts";
import { costOf } from "./in-process.ts";

const GEMINI = "~/.gemini/settings.json";
const OPENCODE = "~/.config/opencode/opencode.json";
const SETTINGS = "~/.loadout/loadout.yaml";

const inGemini = (...names: Parameters<typeof server>[0][]) => ({
  [GEMINI]: json({ mcpServers: Object.fromEntries(names.map((name) => [name, server(name)])) }),
});
const inOpenCode = (name: "browser" | "tracker") => ({
  [OPENCODE]: json({ mcp: { [name]: { type: "local", command: ["node", ...server(name).args] } } }),
});
const trackerCalls = (): Call[] => [["mcp_tracker_get_ticket"], ["mcp_tracker_search_tickets"]];

/** A machine whose items are two months old, and whose state lies outside the home folder. */
function oldMachine(files: Files): Machine {
  const m = machine({ ".git/HEAD": "", ...files });
  m.env.LOADOUT_STATE = `${m.root}/state`;
  age(m);
  return m;
}

const ids = ({ advice }: any) => advice.map(({ id }: any) => id);
const pieceOf = ({ advice }: any, id: string) => advice.find((piece: any) => piece.id === id);

/** Applies advice, and checks that each target's bill moves by what was promised. */
function expectKept(m: Machine, id: string, tolerance = 0) {
  const report = m.json(["optimize", id]);
  expect([report.applied, report.warnings]).toEqual([[id], []]);
  for (const { id: target, before, after } of report.targets) {
    const promised = pieceOf(report, id).saves.find((saving: any) => saving.target === target)?.tokens ?? 0;
    expect(Math.abs(before - after - promised), target).toBeLessThanOrEqual(tolerance);
  }
  return report;
}

test("with no hub and no history, --yes turns a large server into a skill, and one undo takes all of it back", async () => {
  const env = { API_TOKEN: token() };
  const m = machine({
    [GEMINI]: json({ mcpServers: { browser: { ...server("browser"), env }, handbook: server("handbook") } }),
    "~/.claude.json": json({ mcpServers: { browser: { ...server("browser"), env } } }),
    "~/.codex/config.toml": "",
  });
  const snapshot = () => m.snapshot("~", { skip: ["~/.local"] });
  const before = snapshot();
  const shown = m.json("optimize");
  expect(shown).toMatchObject({ chosen: ["skill:mcp/browser"], applied: [], adopted: ["mcp/browser"] });
  expect(shown.advice).toMatchObject([{ recommended: true, reason: expect.stringContaining("use is unknown") }]);
  // Claude Code defers the schemas by itself.
  const [gemini, claude] = shown.advice[0].saves;
  expect([gemini.target, gemini.tokens > 3000, claude.target, claude.tokens < 200]).toEqual([
    "gemini-cli",
    true,
    "claude-code",
    true,
  ]);
  expect(m.json("optimize --yes --dry-run").targets).toEqual(shown.targets);
  expect(snapshot()).toEqual(before);

  const { code, stdout, stderr } = m.run("optimize --yes");
  expect([code, stdout]).toEqual([0, expect.stringMatching(/BEFORE +AFTER[^]*Gemini CLI +3,\d+ +\d+ +\d+% less/)]);
  expect(stderr).not.toContain("keeps its literal token");
  const { targets, advice } = await costOf(m);
  for (const [at, { total }] of targets.entries()) expect(Math.abs(total - shown.targets[at].after)).toBeLessThan(10);
  expect([advice, Object.keys(m.config(GEMINI).mcpServers)]).toEqual([[], ["handbook"]]);
  expect(m.config(SETTINGS).items["mcp/browser"]).toEqual({ targets: ["claude-code", "gemini-cli"], expose: "skill" });
  expect(m.filesWith(token())).toEqual(m.filesWith(token(), STATE));
  m.json("sync --check");

  expect(m.json("undo").undone).toMatchObject([{ command: "optimize" }]);
  expect(snapshot()).toEqual(before);
});

test("it syncs only what it changes, and its undo stops at the run before", () => {
  const m = oldMachine(hub("~/.loadout", "gemini-cli", { "mcp/a.yaml": json({ browser: server("browser") }) }));
  m.json("sync");
  m.write({ "~/.loadout/skills/pending/SKILL.md": skill("pending") });
  const before = m.snapshot("~");
  expect(m.json("optimize browser").applied).toEqual(["skill:mcp/browser"]);
  expect(m.filesWith("pending")).toEqual(["~/.loadout/skills/pending/SKILL.md"]);
  m.json("undo");
  expect(m.snapshot("~")).toEqual(before);
});

test("--targets syncs only those tools, and names the others that will follow", () => {
  const m = oldMachine({ ...inGemini("browser"), ...inOpenCode("browser") });
  const { warnings } = m.json("optimize --yes --targets opencode");
  expect(warnings).toMatchObject([{ message: "this also changes Gemini CLI, with the next sync" }]);
  expect([m.read(OPENCODE).includes("browser"), m.read(GEMINI).includes("browser")]).toEqual([false, true]);
});

test("unused tools are dropped by the client's own filter, or by the gateway where it has none", async () => {
  const m = oldMachine({
    ...inGemini("tracker"),
    "~/.gemini/agents/builder.md": agent("builder", "", "Use rerun_build."),
  });
  m.write(geminiSessions(m, { calls: () => [...trackerCalls(), ["invoke_agent", { agent_name: "builder" }]] }));
  expect(m.json("optimize --yes")).toMatchObject({ applied: [], advice: [{ id: "drop-tools:mcp/tracker" }] });
  expectKept(m, "drop-tools:mcp/tracker");
  expect(m.config(GEMINI).mcpServers.tracker.excludeTools).toHaveLength(13);

  m.json("undo");
  m.write({ ...inOpenCode("tracker"), "~/.claude.json": json({ mcpServers: { tracker: server("tracker") } }) });
  m.write(claudeSessions(m));
  expect(expectKept(m, "drop-tools:mcp/tracker", 10).losses).toEqual([]);
  const bill = await costOf(m);
  const toolsIn = (target: string) => rowsOf(bill, target)["mcp/tracker"].tools.map(({ name }: any) => name);
  expect(toolsIn("claude-code").sort()).toEqual(["get_ticket", "rerun_build", "search_tickets"]);
  // Nothing is known of what OpenCode needs.
  expect([toolsIn("gemini-cli").length, toolsIn("opencode").length]).toEqual([3, 16]);
  expect(Object.keys(m.config("~/.claude.json").mcpServers)).toEqual(["loadout"]);
});

test("a tool that a server has just gained is not dropped", async () => {
  const listing = (...names: string[]) => {
    const description = "Does one of many things. ".repeat(60);
    return {
      "~/tools.json": json({ tools: names.map((name) => ({ name, description, inputSchema: { type: "object" } })) }),
    };
  };
  const args = [fileURLToPath(new URL("bill-server.mjs", import.meta.url)), "../../tools.json"];
  const m = oldMachine({
    [GEMINI]: json({ mcpServers: { db: { command: "node", args } } }),
    ...listing("used", "idle"),
  });
  m.write(geminiSessions(m, { calls: () => [["mcp_db_used"]] }));
  expect((await costOf(m)).advice[0].tools).toEqual(["idle"]);
  m.write(listing("used", "idle", "gained"));
  const { targets, advice } = await costOf(m, { refresh: true });
  expect([targets[0].items[0].tools.length, advice[0].tools]).toEqual([3, ["idle"]]);
});

test("advice is ranked by idle cost, and the alternatives for one item do not go together", async () => {
  const m = oldMachine({ ...inGemini("browser", "tracker"), "~/.gemini/skills/idle/SKILL.md": skill("idle") });
  m.write(geminiSessions(m, { calls: trackerCalls }));
  const bill = await costOf(m);
  expect(ids(bill)).toEqual(["skill:mcp/browser", "off:mcp/browser", "drop-tools:mcp/tracker", "off:skill/idle"]);
  expect(bill.advice[1].insteadOf).toBe("skill:mcp/browser");
  expect(m.json("optimize skill:mcp/browser off:mcp/browser", 2).errors[0].message).toContain(
    "both change mcp/browser",
  );
  expect(m.json("optimize skill:mcp/browsr", 2).errors[0].hint).toContain("skill:mcp/browser");
  const { applied, targets } = m.json("optimize --all --yes");
  expect(applied).toEqual(["skill:mcp/browser", "drop-tools:mcp/tracker", "off:skill/idle"]);
  expect(Math.abs(targets[0].after - targets[0].expected)).toBeLessThan(10);
});

test("--all turns nothing off that is new, used elsewhere, preloaded, or in a client without enough history", () => {
  const skills = (folder: string, ...names: string[]) =>
    Object.fromEntries(names.map((name) => [`${folder}/skills/${name}/SKILL.md`, skill(name)]));
  const m = oldMachine({
    ...skills("~/.gemini", "idle", "both", "elsewhere", "preloaded"),
    ...skills("~/.claude", "both", "elsewhere"),
    ...skills("~/.agents", "shared"),
    "~/.qwen/settings.json": "{}",
    "~/.claude/agents/reviewer.md": agent("reviewer", "skills: [preloaded]", "Do not sit idle."),
  });
  m.write({
    ...skills("~/.gemini", "fresh"),
    ...inGemini("handbook"),
    ...geminiSessions(m),
    ...claudeSessions(m, { count: 2, calls: () => [["Skill", { skill: "elsewhere" }]] }),
  });
  const report = m.json("optimize --all --dry-run");
  expect(report.chosen.sort()).toEqual(["off:skill/both", "off:skill/idle"]);
  const thin = report.advice.filter(({ thinHistory }: any) => thinHistory);
  expect(Object.fromEntries(thin.map(({ id, caution }: any) => [id, caution.split(".")[0]]))).toEqual({
    "off:agent/reviewer": "Thin history: under 10 sessions in Claude Code",
    "off:mcp/handbook": "Thin history: it may be newer than the sessions in Gemini CLI",
    "off:skill/fresh": "Thin history: it may be newer than the sessions in Gemini CLI",
    "off:skill/shared": "Thin history: nothing known of its use in Qwen Code",
  });
  expect(report.advice).toHaveLength(6);
  expect(m.json("optimize --all --dry-run --days 5").chosen).toEqual([]);
  const before = m.snapshot("~");
  expectKept(m, "off:skill/both");
  expect([m.has("~/.gemini/skills/both"), m.has("~/.claude/skills/both"), m.has("~/.qwen/skills")]).toEqual([
    false,
    true,
    false,
  ]);
  m.json("undo");
  expect(m.snapshot("~")).toEqual(before);
});

test("a few sessions, long ago, give uses, a ranking and advice that is applied only by name", async () => {
  const m = machine({ ...inGemini("tracker"), "~/.gemini/skills/idle/SKILL.md": skill("idle") });
  m.write(geminiSessions(m, { count: 2, latest: 40.5, calls: trackerCalls }));
  const { targets, advice } = await costOf(m);
  expect(targets[0].usage).toMatchObject({ days: 42, sessions: 2 });
  const [idle, tracker] = targets[0].items;
  expect([idle, tracker]).toMatchObject([
    { item: "skill/idle", uses: 0, waste: idle.tokens },
    { item: "mcp/tracker", uses: 4, waste: 0 },
  ]);
  expect(advice).toMatchObject([
    { id: "drop-tools:mcp/tracker", thinHistory: true, recommended: false },
    { id: "off:skill/idle", thinHistory: true, recommended: false },
  ]);
  expectKept(m, "drop-tools:mcp/tracker");
});

test("a saving names a tool that is not synced to, where it reads the same copy", () => {
  const m = oldMachine({ "~/.claude/skills/idle/SKILL.md": skill("idle"), ".cursor/rules/a.mdc": "Be brief.\n" });
  m.write(claudeSessions(m));
  expect(expectKept(m, "off:skill/idle").advice[0].saves).toHaveLength(2);
});

test("a server that one project uses is offered only there", async () => {
  const m = oldMachine({ ...inGemini("tracker"), "~/work/site/.git/HEAD": "", "~/work/site/src/a": "" });
  m.write({ ...geminiSessions(m), ...geminiSessions(m, { folder: "~/work/site/src", calls: trackerCalls }) });
  expectKept(m, "project:mcp/tracker");
  expect(m.config(SETTINGS).items["mcp/tracker"]).toEqual({ projects: ["~/work/site"], expose: "gateway" });
  const there = await costOf(m, {}, "~/work/site");
  expect(rowsOf(there, "gemini-cli")["mcp/tracker"].tools).toHaveLength(16);
  expect(ids(there)).not.toContain("project:mcp/tracker");
});

test("a long rule becomes a skill only when that is asked for", () => {
  const text = `# Migrations\n\n## Locks\n\n${"Never hold a lock on a large table while copying its rows.\n".repeat(60)}`;
  const m = oldMachine({
    "~/.claude/rules/database.md": text,
    "~/.claude/CLAUDE.md": "Be brief.\n",
    [GEMINI]: "{}",
    [OPENCODE]: "{}",
  });
  const before = m.snapshot("~");
  expect(m.json("optimize --yes")).toMatchObject({ applied: [], advice: [{ id: "skill:rule/database" }] });
  const { advice } = expectKept(m, "skill:rule/database", 10);
  // OpenCode reads Claude Code's skills, but not its rules.
  expect(advice[0].saves.map(({ target, tokens }: any) => [target, Math.sign(tokens)])).toEqual([
    ["claude-code", 1],
    ["opencode", -1],
  ]);
  expect(m.has("~/.claude/rules/database.md")).toBe(false);
  expect(m.read("~/.claude/skills/database/SKILL.md")).toMatch(/Migrations, Locks[^]*Never hold a lock/);
  m.json("undo");
  expect(m.snapshot("~")).toEqual(before);
});

test("a whole context file becomes a skill only by name", () => {
  const m = oldMachine({ "~/.claude/CLAUDE.md": "Never push to the main branch without a review.\n".repeat(80) });
  expect(m.json("optimize --all --yes")).toMatchObject({
    applied: [],
    advice: [{ id: "skill:rule/claude-code-user" }],
  });
  expectKept(m, "skill:rule/claude-code-user", 10);

  m.write({ "CLAUDE.md": "Be brief.\n", "api/CLAUDE.md": m.read("~/.loadout/rules/claude-code-user.md") });
  const { advice } = m.json("optimize --project", 0, { cwd: "api" });
  expect(advice).toMatchObject([{ byHand: expect.stringContaining("does not take ~/work/app/api/CLAUDE.md") }]);
});

test("skills past a client's cap make room by going behind a search, the unused ones only", async () => {
  const described = (name: string) =>
    `---\nname: ${name}\ndescription: ${`Use for ${name} work. `.repeat(15)}\n---\nBody.\n`;
  const names = Array.from({ length: 40 }, (_, at) => `topic-${at + 10}`);
  const m = oldMachine(Object.fromEntries(names.map((name) => [`~/.claude/skills/${name}/SKILL.md`, described(name)])));
  m.write({
    "~/.claude/settings.json": json({ model: "claude-haiku-4-5" }),
    ...claudeSessions(m, { count: 1, calls: () => [["Skill", { skill: "topic-49" }]] }),
  });
  const { items } = pieceOf(expectKept(m, "search:skills", 20), "search:skills");
  const bill = await costOf(m);
  expect([bill.targets[0].overflow, items.length < 39]).toEqual([undefined, true]);
  expect(Object.keys(rowsOf(bill, "claude-code"))).toEqual(
    expect.arrayContaining(["skill/topic-49", "skill/loadout-skills"]),
  );
});

test("a skill that only the user may invoke is not put behind a search", async () => {
  const names = Array.from({ length: 400 }, (_, at) => `a-long-name-for-topic-${at}`);
  const manual = (name: string) => skill(name).replace("\n---", "\ndisable-model-invocation: true\n---");
  const files = names.map((name, at) => [`~/.codex/skills/${name}/SKILL.md`, at < 2 ? skill(name) : manual(name)]);
  const { advice } = await costOf(machine(Object.fromEntries(files)));
  expect(advice).toMatchObject([{ id: "search:skills", items: names.slice(0, 2).map((name) => `skill/${name}`) }]);
});

test("no restriction is loosened: a deny is carried along, and one that cannot be stops the advice", () => {
  const entry = { ...server("browser"), excludeTools: ["run_script"] };
  const m = oldMachine({ [GEMINI]: json({ mcpServers: { browser: entry } }) });
  m.json("optimize --yes");
  expect(m.config("~/.loadout/mcp/servers.yaml").browser.tools).toEqual({ deny: ["run_script"] });
  expect(m.filesWith("run_script", "~/.agents")).toEqual([]);
  m.json("undo");

  const guard = { matcher: "mcp__browser__.*", hooks: [{ type: "command", command: "check" }] };
  m.write({
    "~/.claude.json": json({ mcpServers: { browser: server("browser") } }),
    "~/.claude/settings.json": json({ hooks: { PreToolUse: [guard] } }),
  });
  const before = m.snapshot("~");
  expect(m.json("optimize --yes").advice).toMatchObject([
    { recommended: false, byHand: expect.stringContaining("would not hold") },
  ]);
  expect(m.json("optimize browser", 1).errors[0].message).toContain("by hand");
  expect(m.snapshot("~")).toEqual(before);
});

test("a plugin's server is left to the user, and copies that differ are a conflict that stops nothing else", () => {
  const m = oldMachine({
    ...inGemini("browser", "tracker"),
    [OPENCODE]: inOpenCode("tracker")[OPENCODE].replace('"tracker"\n', '"tracker", "--other"\n'),
    "~/.gemini/extensions/kit/gemini-extension.json": json({
      name: "kit",
      version: "1.0.0",
      mcpServers: { web: server("browser") },
    }),
  });
  const report = m.json("optimize --yes", 1);
  expect(pieceOf(report, "skill:mcp/kit:web").byHand).toContain("the plugin kit");
  expect(report).toMatchObject({ applied: ["skill:mcp/browser"], conflicts: [{ item: "mcp/tracker" }] });
  expect(Object.keys(m.config(GEMINI).mcpServers)).toEqual(["tracker"]);
});

describeWith(["script"], "on a terminal", () => {
  test("the recommended advice is ticked, and the user can change that or cancel", async () => {
    const m = oldMachine(inGemini("browser", "tracker"));
    expect([(await converse(m, "optimize", [["Which advice", "\x03"]])).code, m.has(SETTINGS)]).toEqual([1, false]);
    const { code, screen } = await converse(m, "optimize", [["Which advice", " \r"]]);
    expect([code, screen]).toEqual([0, expect.stringContaining("Applied 1 piece of advice")]);
    expect(Object.keys(m.config(GEMINI).mcpServers)).toEqual(["browser"]);
  });
});
