import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { version } from "../../package.json";
import { agent, hub, json, ONE_OF_EACH, skill } from "../support/items.ts";
import { CLI, machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";

test("prints its version and its help", () => {
  const m = machine();
  expect(m.run("--version")).toMatchObject({ code: 0, stdout: `${version}\n` });
  expect(m.run([])).toMatchObject({ code: 0, stdout: expect.stringContaining("New here? `loadout adopt`") });
  expect(m.run("help mcp add")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Usage: loadout mcp add/) });
});

test("a file that is not there is named once, in plain words", () => {
  expect(machine().run("tokens @gone.txt").stderr).toBe("error gone.txt: there is no such file or folder\n");
});

test.each([
  ["snyc", /sync/],
  ["sync --dryrun", /--dry-run/],
  ["sync --targets claude-cod", /Did you mean "claude-code"/],
  ["sync --global --project", /cannot be used with/],
  ["sync skill/nope", /no item skill\/nope/],
  ["adopt --from nope", /unknown tool/],
  ["list skils", /Did you mean "skill"/],
  ["undo two", /not a number/],
  ["mcp exec", /missing required argument.*\n`loadout mcp exec --help` shows the arguments/],
  ["mcp list", /Here that is `loadout list mcp`/],
])("`%s` is wrong usage, and changes nothing", (command, message) => {
  const m = machine(hub(".loadout", "codex", ONE_OF_EACH));
  const before = m.snapshot();
  expect(m.run(command)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
  expect(m.json(command, 2).errors).toHaveLength(1);
  expect(m.snapshot()).toEqual(before);
});

test("a sync that fails outright still prints every key", () => {
  expect(machine().json("sync --targets nope", 2)).toMatchObject({
    changes: [],
    conflicts: [],
    losses: [],
    errors: [{ line: null }],
  });
});

test("sync gives a summary per tool and each new command, and as JSON the named fields", () => {
  const m = machine(hub(".loadout", "claude-code, pi", ONE_OF_EACH));
  const { changes, losses } = m.json("sync --dry-run");
  expect(changes).toContainEqual({
    action: "create",
    path: m.path(".claude/skills/deploy"),
    item: "skill/deploy",
    targets: ["claude-code"],
  });
  expect(losses).toContainEqual({ item: "agent/reviewer", target: "pi", field: "agent", reason: expect.any(String) });
  const { stdout, code } = m.run("sync");
  expect([code, ...stdout.split("\n").slice(0, 4)]).toEqual([
    0,
    "Claude Code  1 skill, 1 MCP server, 1 rule, 1 subagent, 1 command added",
    "pi           1 skill, 1 rule, 1 command added",
    "New commands for the tools to run:",
    "  mcp/files: files-server --root .",
  ]);
  expect(m.run("status").stdout).toMatch(/pi +has 1 skill, 1 rule, 1 command\n.*Everything is in sync/s);
  expect(m.run("sync --check").code).toBe(0);
});

test("a diff is coloured on request, and shows only our part of a file", () => {
  const m = machine({ ...hub(".loadout", "claude-code", ONE_OF_EACH), ".mcp.json": json({ neighbour: 1 }) });
  m.json("sync");
  m.edit(".loadout/mcp/servers.yaml", "files-server", "other");
  expect(m.run("diff", { env: { FORCE_COLOR: "1" } }).stdout).toContain('\x1b[32m+  "command": "other"\x1b[39m');
  expect(m.run("diff").stdout).not.toMatch(/neighbour|[^\P{Cc}\n]/u);
  expect(m.json("diff").changes).toMatchObject([
    { action: "update", diff: expect.stringContaining('-  "command": "files-server"') },
  ]);
});

test("list filters by kind, tag and target, and a project's item wins", () => {
  const m = machine({
    ...hub("~/.loadout", "claude-code, pi", { ...ONE_OF_EACH, "agents/ui.md": agent("ui", "tags: [Frontend]") }),
    ...hub(".loadout", "claude-code", { "skills/deploy/SKILL.md": skill("deploy") }),
  });
  const names = (command: string) => m.json(command).map(({ kind, name, scope }) => `${scope} ${kind}/${name}`);
  expect(names("list skills")).toEqual(["project skill/deploy"]);
  expect(names("list skill --global")).toEqual(["user skill/deploy"]);
  expect(names("list --tag frontend")).toEqual(["user agent/ui"]);
  expect(names("list --target pi")).toEqual(["user skill/deploy", "user rule/style", "user command/fix"]);
  expect(m.json("sync").losses).toContainEqual(
    expect.objectContaining({ item: "skill/deploy", target: "claude-code", field: "name" }),
  );
});

test("targets lists the catalogue, and follows the tools' variables", () => {
  const m = machine({ "~/.gemini/x": "", "~/moved/x": "", "~/.loadout/mcp/a.yaml": "a: { command: a }" });
  const env = { CLAUDE_CONFIG_DIR: m.path("~/moved") };
  const targets = m.json("targets", 0, { env });
  expect([targets.length, targets.filter(({ detected }) => detected).map(({ id }) => id)]).toEqual([
    114,
    ["claude-code", "gemini-cli"],
  ]);
  expect(targets).toContainEqual({
    id: "pi",
    name: "pi",
    detected: false,
    kinds: ["skill", "rule", "command", "hook"],
    verified: true,
  });
  expect(m.json("sync", 0, { env }).changes.map(({ path }) => path)).toEqual(
    ["~/moved/.claude.json", "~/.gemini/settings.json"].map((path) => m.path(path)),
  );
});

describe("which hubs and tools", () => {
  test("init makes the user hub, and the project's at the git root with its tools listed", () => {
    const m = machine({ ".git/HEAD": "", "src/x": "", "~/.codex/x": "", ".cursor/mcp.json": "{}" });
    m.json("init", 0, { cwd: "src" });
    expect([m.config("~/.loadout/loadout.yaml"), m.config(".loadout/loadout.yaml")]).toEqual([
      { version: 1 },
      { version: 1, targets: ["codex", "cursor"] },
    ]);
    const before = m.snapshot();
    expect(m.json("init").changes).toEqual([]);
    expect(m.snapshot()).toEqual(before);
  });

  test("the home folder is never a project, and no hub above the git root counts", () => {
    const m = machine({
      ".git/HEAD": "",
      "~/work/.loadout/rules/r.md": "Rule.",
      ...hub("~/.loadout", "codex", ONE_OF_EACH),
    });
    expect(m.json("list").every(({ scope }) => scope === "user")).toBe(true);
    expect(m.run("sync --project", { cwd: "~" }).code).toBe(2);
  });

  test("a home that is reached through a link works, and is given back as it was", () => {
    const m = machine({ "~/.claude/agents/a.md": agent("a"), "~/.codex/config.toml": "" });
    m.write({ [`${m.root}/link`]: { link: "home" } });
    const before = m.snapshot();
    const options = { env: { HOME: `${m.root}/link` } };
    for (const command of ["adopt", "sync", "sync --check"]) m.json(command, 0, options);
    expect(m.has("~/.codex/agents/a.toml")).toBe(true);
    m.json("undo --all", 0, options);
    expect(m.snapshot()).toEqual(before);
  });

  test("only an edit of the hub's targets removes a tool's files; --targets and detection never do", () => {
    const m = machine({ "~/.loadout/commands/c.md": "Do it.", "~/.claude/x": "", "~/.gemini/x": "" });
    m.json("sync");
    m.json("sync --targets pi");
    expect(m.json("sync --targets claude-code").changes).toEqual([]);
    expect(m.json("sync").changes).toEqual([]);
    m.write({ "~/.loadout/loadout.yaml": "targets: [claude-code]\n" });
    expect(
      m
        .json("sync")
        .changes.map(({ action, targets }) => `${action} ${targets}`)
        .sort(),
    ).toEqual(["delete gemini-cli", "delete pi"]);
  });

  test("an item's own switches choose its tools, or say where they cannot", () => {
    const items = "items:\n  skill/deploy: { targets: [claude-code] }\n  rule/style: { enabled: false }\n";
    const m = machine(
      hub(".loadout", "", { ...ONE_OF_EACH, "loadout.yaml": `targets: [claude-code, codex, opencode]\n${items}` }),
    );
    const { losses } = m.json("sync");
    expect([m.has(".claude/skills/deploy"), m.has(".agents"), m.has("AGENTS.md")]).toEqual([true, false, false]);
    expect(losses).toContainEqual(
      expect.objectContaining({ item: "skill/deploy", target: "opencode", field: "targets" }),
    );
  });

  test("with no hub, sync says what to do and status shows what is there", () => {
    const m = machine({ "~/.claude/agents/a.md": agent("a") });
    const before = m.snapshot();
    expect(m.run("sync")).toMatchObject({ code: 1, stderr: expect.stringContaining("`loadout adopt`") });
    expect(m.run("status")).toMatchObject({ code: 0, stdout: expect.stringContaining("Not managed: agent/a") });
    expect(m.snapshot()).toEqual(before);
  });
});

describeWith(["script", "strace"], "on a terminal", () => {
  test("long work shows a progress bar, and colour", () => {
    const m = machine(hub(".loadout", "claude-code, codex", ONE_OF_EACH));
    // Slow flushes stand in for long work.
    const command = `strace -o /dev/null -e trace=fsync -e inject=fsync:delay_enter=30000 '${process.execPath}' '${CLI}' sync`;
    const { stdout } = spawnSync("script", ["-qec", command, "/dev/null"], {
      cwd: m.project,
      env: m.env,
      encoding: "utf8",
    });
    expect(stdout).toMatch(/\rSyncing \[#*-+\] \d+\/\d+/);
    expect(stdout).toContain("\r\x1b[KClaude Code  \x1b[32m");
  });
});
