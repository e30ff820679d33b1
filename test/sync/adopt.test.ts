import { describe, expect, test } from "vitest";
import { agent, ALL_TOOLS, hub, json, skill, token } from "../support/items.ts";
import { type Files, type Machine, machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";

const ids = (entries: { item: string }[]) => entries.map(({ item }) => item).sort();

/** Adopts and syncs to every tool, and checks that no file that was there has changed. */
function adoptAndSync(m: Machine, scope = "--global") {
  const before = Object.entries(m.snapshot()).filter(
    ([path]) => !/\.(jsonc?|toml)$/.test(path) || /agents|commands/.test(path),
  );
  const report = m.json(`adopt ${scope}`);
  const { changes } = m.json(["sync", "--targets", ALL_TOOLS]);
  expect(m.snapshot()).toMatchObject(Object.fromEntries(before));
  for (const { item, sources } of report.adopted) {
    expect(changes.filter((change) => change.item === item && sources.includes(change.path))).toEqual([]);
  }
  expect(m.json("sync --check").changes).toEqual([]);
  expect(m.json("adopt").adopted).toEqual([]);
  return report;
}

const OF_EVERY_TOOL: Files = {
  "~/.claude/skills/pdf/SKILL.md": skill("pdf"),
  "~/.codex/skills/pdf/SKILL.md": skill("pdf").replaceAll("\n", "\r\n"),
  "~/.codex/skills/pdf/.DS_Store": "x",
  "~/.claude/agents/team/lead.md": `---\n# mine\nname: lead\ndescription: Leads: firmly\ntools: Read\ncolor: red\n---\nLead the team well.`,
  "~/.claude/commands/git/commit.md": "Commit $ARGUMENTS.\n",
  "~/.codex/agents/scout.toml":
    'name = "scout"\ndescription = "Scouts."\nmodel_reasoning_effort = "low"\ndeveloper_instructions = "Look around first."\n',
  "~/.gemini/commands/plan.toml": 'description = "Plan"\nprompt = "Plan {{args}}."\n',
  "~/.config/opencode/agent/docs.md":
    "---\ndescription: Writes docs.\ntemperature: 0.2\ntools:\n  bash: false\n---\nWrite the docs well.\n",
  "~/.qwen/rules/ts.md": "---\npaths: ['**/*.ts']\n---\nNo any.\n",
  "~/.copilot/agents/triage.agent.md":
    "---\nname: Triage Bot\ndescription: Triages.\ntools: ['search', 'githubRepo']\n---\nTriage the issues.\n",
  "~/.pi/agent/prompts/why.md": "Explain $1.\n",
  "~/.claude.json": json({
    mcpServers: { docs: { type: "http", url: "https://docs.example/mcp" }, fs: { command: "fs", args: ["."] } },
  }),
  "~/.codex/config.toml": '[mcp_servers.fs]\ncommand = "fs"\nargs = ["."]\nstartup_timeout_sec = 20\n',
  "~/.cursor/mcp.json": json({ mcpServers: { docs: { url: "https://docs.example/mcp" } } }),
  "~/.config/Code/User/mcp.json": json({
    servers: { ask: { type: "stdio", command: "ask", env: { K: "${input:key}" } } },
    inputs: [],
  }),
};

describe("adopt", () => {
  test("reads every tool in one go, merges equal items, and is undone to the byte", () => {
    const m = machine(OF_EVERY_TOOL);
    const before = m.snapshot();
    const { adopted } = adoptAndSync(m);
    expect(ids(adopted).join(" ")).toBe(
      "agent/docs agent/scout agent/team/lead agent/triage command/git/commit command/plan command/why mcp/ask mcp/docs mcp/fs rule/ts skill/pdf",
    );
    expect(adopted.find(({ item }) => item === "mcp/docs").from).toEqual(["claude-code", "cursor"]);
    expect(m.read("~/.loadout/agents/team/lead.md")).toBe(m.read("~/.claude/agents/team/lead.md"));
    expect(m.read("~/.claude/commands/plan.md")).toContain("Plan $ARGUMENTS.");
    m.json("undo 2");
    expect(m.snapshot()).toEqual(before);
  });

  test("keeps a key that only one tool knows for that tool", () => {
    const m = machine(OF_EVERY_TOOL);
    adoptAndSync(m);
    m.edit("~/.loadout/mcp/servers.yaml", "command: fs", "command: fs2");
    m.edit("~/.loadout/agents/scout.md", "Look around", "Look about");
    m.json("sync");
    expect(m.read("~/.codex/config.toml")).toContain('command = "fs2"\nargs = ["."]\nstartup_timeout_sec = 20\n');
    expect(m.read("~/.codex/agents/scout.toml")).toBe(
      (OF_EVERY_TOOL["~/.codex/agents/scout.toml"] as string).replace("around", "about"),
    );
    expect(m.filesWith("startup_timeout_sec").filter((path) => !path.includes("/state/"))).toEqual([
      "~/.codex/config.toml",
      "~/.loadout/mcp/servers.yaml",
    ]);
  });

  test("shows a diff where same-named items differ, and --from settles it", () => {
    const m = machine({
      "~/.claude/skills/a/SKILL.md": skill("a", "Claude's way."),
      "~/.codex/skills/a/SKILL.md": skill("a", "Codex's way."),
      "~/.claude/skills/b/SKILL.md": skill("b"),
      "~/.claude.json": json({ mcpServers: { s: { command: "one" } } }),
      "~/.codex/config.toml": '[mcp_servers.s]\ncommand = "two"\n',
    });
    const { code, stdout } = m.run("adopt");
    expect(code).toBe(1);
    expect(stdout).toMatch(/-Claude's way\.\n *\+Codex's way\./);
    expect(stdout).toMatch(/- +"command": "one"\n *\+ +"command": "two"/);
    expect(stdout).toContain("`loadout adopt skill/a --from claude-code` or `--from codex` picks one.");
    expect(m.json("list").map(({ name }) => name)).toEqual(["b"]);
    m.json("adopt skill/a mcp/s --from codex");
    expect(m.read("~/.loadout/skills/a/SKILL.md")).toContain("Codex's way.");
    expect(ids(m.json("sync", 1).conflicts)).toEqual(["mcp/s", "skill/a"]);
    m.json("sync --force");
    expect(m.config("~/.claude.json").mcpServers.s.command).toBe("two");
  });

  test("survives bad files", () => {
    const m = machine({
      "~/.claude/agents/good.md": agent("good"),
      "~/.claude/agents/open.md": "---\nname: open\n",
      "~/.claude/agents/binary.md": Buffer.from([0xff, 0xfe, 0x41, 0]),
      "~/.claude/agents/empty.md": "",
      "~/.claude/skills/gone": { link: "/nowhere/at/all" },
      "~/.codex/config.toml": "[broken",
      "~/.cursor/mcp.json": json({ mcpServers: { bad: 5, hollow: {}, good: { command: "good" } } }),
    });
    const { adopted, errors } = m.json("adopt", 1);
    expect(ids(adopted)).toEqual(["agent/good", "mcp/good"]);
    expect(errors.map(({ path }) => path.slice(m.home.length + 1)).sort()).toEqual([
      ".claude/agents/binary.md",
      ".claude/agents/open.md",
      ".claude/skills/gone",
      ".codex/config.toml",
      ".cursor/mcp.json",
      ".cursor/mcp.json",
    ]);
    expect(errors.map(({ message }) => message).join()).toMatch(/hollow/);
  });

  test("keeps off switches and rule activation", () => {
    const m = machine({
      ".codex/config.toml": '[mcp_servers.off]\ncommand = "off"\nenabled = false\n',
      ".gemini/settings.json": json({ skills: { disabled: ["idle"] } }),
      ".gemini/skills/idle/SKILL.md": skill("idle"),
      ".cursor/rules/manual.mdc": "---\nalwaysApply: false\n---\nOnly when asked.\n",
      ".cursor/rules/auto.mdc": "---\ndescription: For SQL\nglobs:\nalwaysApply: false\n---\nUse joins.\n",
    });
    const toml = m.read(".codex/config.toml");
    adoptAndSync(m, "--project");
    expect(m.config(".loadout/loadout.yaml").items).toEqual({
      "skill/idle": { enabled: false },
      "mcp/off": { enabled: false },
    });
    expect([m.has(".mcp.json"), m.has(".claude/skills"), m.has("AGENTS.md"), m.read(".codex/config.toml")]).toEqual([
      false,
      false,
      false,
      toml,
    ]);
    expect(m.read(".loadout/rules/auto.md")).toContain("activation: auto");
    m.edit(".loadout/loadout.yaml", /mcp\/off:\s+\{? ?enabled: false ?\}?/, "mcp/off: { enabled: true }");
    m.json("sync");
    expect([m.config(".mcp.json").mcpServers.off, m.config(".codex/config.toml").mcp_servers.off]).toEqual([
      { command: "off" },
      { command: "off" },
    ]);
  });

  test("lists but skips what others installed, unless it is named", () => {
    const m = machine({
      "~/.codex/skills/.system/builtin/SKILL.md": skill("builtin"),
      "~/.agents/skills/locked/SKILL.md": skill("locked"),
      "~/.agents/.skill-lock.json": json({ version: 3, skills: { locked: {} } }),
      "~/.cc-switch/skills/theirs/SKILL.md": skill("theirs"),
      "~/.claude/skills/theirs": { link: "~/.cc-switch/skills/theirs" },
      "~/.claude/plugins/cache/kit/commands/ship.md": "Ship it.\n",
    });
    m.write({
      "~/.claude/plugins/installed_plugins.json": json({
        plugins: { "kit@m": [{ installPath: m.path("~/.claude/plugins/cache/kit") }] },
      }),
    });
    const { adopted, skipped } = m.json("adopt");
    expect([adopted, ids(skipped), m.has("~/.loadout")]).toEqual([
      [],
      ["command/ship", "skill/builtin", "skill/locked", "skill/theirs"],
      false,
    ]);
    expect(ids(m.json("adopt skill/builtin command/ship skill/locked").adopted)).toEqual([
      "command/ship",
      "skill/builtin",
      "skill/locked",
    ]);
    m.remove("~/.loadout/skills/builtin");
    m.json("sync");
    expect(m.has("~/.codex/skills/.system/builtin/SKILL.md")).toBe(true);
  });

  test("a server that is private to one project stays so", () => {
    const m = machine();
    m.write({ "~/.claude.json": json({ projects: { [m.project]: { mcpServers: { db: { command: "db" } } } } }) });
    const before = m.read("~/.claude.json");
    adoptAndSync(m);
    expect(m.config("~/.loadout/loadout.yaml").items).toEqual({ "mcp/db": { projects: ["~/work/app"] } });
    expect([m.read("~/.claude.json"), m.has("~/.cursor")]).toEqual([before, false]);
  });

  test("a context file is one rule that a hub edit replaces in place", () => {
    const m = machine({ "~/.claude/CLAUDE.md": "# Me\r\n\r\nI like tabs.\r\n" });
    adoptAndSync(m);
    expect(m.read("~/.codex/AGENTS.md")).toContain("I like tabs.");
    m.edit("~/.loadout/rules/claude-code-user.md", "tabs", "spaces");
    m.json("sync");
    expect(m.read("~/.claude/CLAUDE.md")).toBe("# Me\r\n\r\nI like spaces.\r\n");
    expect(m.filesWith("I like", "~/.claude")).toEqual(["~/.claude/CLAUDE.md"]);
  });

  test("context files that differ stay with their tools, and their overlap is shown", () => {
    const shared = "Always run the linter before a commit.\n";
    const m = machine({
      "CLAUDE.md": `For Claude.\n${shared}`,
      "AGENTS.md": `For agents.\n${shared}`,
      "CLAUDE.local.md": "Private.\n",
    });
    const { adopted, warnings, skipped } = adoptAndSync(m, "--project");
    expect([ids(adopted), ids(skipped)]).toEqual([["rule/agents", "rule/claude"], ["rule/claude-local"]]);
    expect(warnings).toMatchObject([{ message: expect.stringMatching(/shares 1 line.*run the linter/) }]);
    expect(m.config(".loadout/loadout.yaml").items["rule/claude"].targets).toEqual(["claude-code", "copilot-cli"]);
    expect(m.filesWith("Private.")).toEqual(["~/work/app/CLAUDE.local.md"]);
  });

  test("dropping a target releases its originals, and deletes only what sync wrote", () => {
    const m = machine({ ".claude/agents/own.md": agent("own"), ".gemini/agents/other.md": agent("other") });
    m.json("adopt --project");
    m.json("sync");
    expect(m.has(".claude/agents/other.md")).toBe(true);
    m.write({ ".loadout/loadout.yaml": "targets: [gemini-cli]\n" });
    m.json("sync");
    expect(Object.keys(m.snapshot(".claude/agents"))).toEqual(["", "own.md"]);
    expect(m.read(".loadout/owned")).not.toContain(".claude");
  });

  test("an original leaves the tool that its item is switched off for, and follows new overrides", () => {
    const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "guard.sh" }] }] };
    const m = machine({
      ".loadout/loadout.yaml": "targets: [claude-code, opencode]\n",
      ".mcp.json": json({ mcpServers: { db: { command: "db-server" } } }),
      ".claude/settings.json": json({ hooks }),
      ".claude/skills/pdf/SKILL.md": skill("pdf"),
      ".claude/agents/gone.md": agent("gone"),
      ".claude/agents/own.md": agent("own"),
    });
    m.json("adopt --project mcp/db hook/guard skill/pdf agent/gone agent/own");
    const items = ["mcp/db", "hook/guard", "skill/pdf"].map((id) => `  ${id}: { except: [claude-code] }\n`);
    m.edit(".loadout/loadout.yaml", /$/, `items:\n${items.join("")}  agent/gone: { targets: [opencode] }\n`);
    m.edit(".loadout/agents/own.md", "name:", "overrides: { claude-code: { model: haiku } }\nname:");
    m.json("sync");
    expect(m.filesWith("name:", ".claude")).toEqual(["~/work/app/.claude/agents/own.md"]);
    expect(m.read(".claude/agents/own.md")).toContain("\nmodel: haiku\n");
    expect(m.read(".mcp.json") + m.read(".claude/settings.json")).not.toMatch(/db-server|guard\.sh/);
    expect(m.read(".agents/skills/pdf/SKILL.md")).toBe(skill("pdf"));
  });

  test("makes a project's hub only with --project, and a dry run makes none", () => {
    const m = machine({ ".claude/skills/a/SKILL.md": skill("a") });
    const before = m.snapshot();
    expect(m.run("adopt").stderr).toContain("`loadout adopt --project`");
    expect(m.json("adopt --project --dry-run").adopted).toMatchObject([{ item: "skill/a", scope: "project" }]);
    expect(m.snapshot()).toEqual(before);
    expect(m.run("adopt --project a")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Did you mean "skill/a"?'),
    });
  });

  test("after an eject, a new hub gets each item once", () => {
    const m = machine({ ...OF_EVERY_TOOL, "~/.claude/CLAUDE.md": "Mine.\n" });
    const { adopted } = adoptAndSync(m);
    m.json("eject");
    m.remove("~/.loadout");
    expect(ids(m.json("adopt").adopted)).toEqual(ids(adopted));
  });

  test("a file that was copied to another tool as it stood is equal, and is translated on request", () => {
    const text = agent("guard", "tools: Read");
    const m = machine({ "~/.claude/agents/guard.md": text, "~/.cursor/agents/guard.md": text });
    adoptAndSync(m);
    expect(m.read("~/.loadout/agents/guard.md")).toBe(text);
    expect(m.json("sync").losses).toContainEqual(expect.objectContaining({ target: "cursor", field: "dialect" }));
    m.edit("~/.cursor/agents/guard.md", "brief", "kind");
    m.json("adopt");
    expect(m.read("~/.loadout/agents/guard.md")).toBe(text.replace("brief", "kind"));
    m.json("sync --force agent/guard");
    expect(m.read("~/.cursor/agents/guard.md")).toContain("readonly: true");
  });

  test("a context file's rule that is switched off and on again goes back into its file", () => {
    const m = machine({ "~/.claude/CLAUDE.md": "Mine.\n" });
    m.json("adopt");
    for (const enabled of [false, true, true]) {
      m.write({ "~/.loadout/loadout.yaml": `items: { rule/claude-code-user: { enabled: ${enabled} } }` });
      m.json("sync");
      expect([m.read("~/.claude/CLAUDE.md"), m.has("~/.claude/rules")]).toEqual([enabled ? "Mine.\n" : "", false]);
    }
  });

  test("an import that does not resolve from another tool's folder is a loss", () => {
    const m = machine({ "~/.claude/CLAUDE.md": "Mine.\n@notes.md\n", "~/.claude/notes.md": "Notes." });
    m.json("adopt");
    expect(m.json("sync --targets claude-code,gemini-cli").losses).toMatchObject([
      { target: "gemini-cli", reason: expect.stringContaining("notes.md") },
    ]);
  });

  test("rebuilds a lost hub from the copies", () => {
    const m = machine(OF_EVERY_TOOL);
    const { adopted } = adoptAndSync(m);
    m.remove("~/.loadout");
    m.json("sync", 1);
    expect(ids(m.json("adopt").adopted)).toEqual(ids(adopted));
  });
});

describeWith(["git"], "adopt in a repository", () => {
  test("moves nothing that git ignores into the hub", () => {
    const m = machine({
      ".gitignore": ".mcp.json\nprivate/\n*.local.txt\n",
      ".mcp.json": json({ mcpServers: { mine: { command: "mine", env: { TOKEN: token() } } } }),
      ".claude/skills/private/SKILL.md": skill("private"),
      ".claude/skills/shared/SKILL.md": skill("shared"),
      ".claude/skills/shared/notes.local.txt": "diary",
      ...hub(".loadout", "claude-code"),
    });
    m.git("init");
    const { adopted, skipped } = m.json("adopt");
    expect([ids(adopted), ids(skipped)]).toEqual([["skill/shared"], ["mcp/mine", "skill/private"]]);
    expect(m.json("adopt skill/private").adopted).toEqual([]);
    expect(m.json("adopt skill/shared").adopted).toEqual([]);
    expect(Object.keys(m.snapshot(".loadout/skills"))).toEqual(["", "shared", "shared/SKILL.md"]);
  });
});
