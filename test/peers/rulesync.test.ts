import { expect, test } from "vitest";
import { json, skill, token } from "../support/items.ts";
import { machine } from "../support/machine.ts";
import { items, settles } from "./support.ts";

const page = (header: string, body: string) => `---\n${header}\n---\n${body}\n`;
const SERVER = { command: "npx", args: ["files"], env: { KEY: "${FILES_KEY}" } };

const STORE = {
  "rulesync.jsonc":
    '\uFEFF{\r\n\t// Ours\r\n\t"targets": ["claudecode", "codexcli", "cursor", "no-such"],\r\n\t"features": ["*"],\r\n}',
  ".rulesync/rules/overview.md": page('root: true\ntargets: ["*"]\nglobs: ["**/*"]', "ROOT_MARK"),
  ".rulesync/rules/plain.md": page("description: Plain", "PLAIN_MARK"),
  ".rulesync/rules/ts.md": page('globs: ["src/**/*.ts"]\ntargets: [claudecode]', "TS_MARK"),
  ".rulesync/rules/asked.md": page(
    "targets: [cursor]\ncursor:\n  alwaysApply: false\n  description: For APIs",
    "ASKED_MARK",
  ),
  ".rulesync/rules/mine.md": page("localRoot: true", "LOCAL_MARK"),
  ".rulesync/subagents/planner.md": page(
    "name: planner\ndescription: Plans\nclaudecode:\n  tools: Read\n  model: opus\ncodexcli:\n  model: gpt-x",
    "Plan.",
  ),
  ".rulesync/commands/git/commit.md": page("description: Commit", "Commit $1"),
  ".rulesync/skills/pdf/SKILL.md": page(
    "name: pdf\ndescription: PDFs\ntargets: [claudecode]\nclaudecode:\n  allowed-tools: [Read]",
    "Read it.",
  ),
  ".rulesync/skills/.curated/fetched/SKILL.md": skill("fetched"),
  "rulesync.lock": json({ sources: { "acme/skills": { requestedRef: "v1", skills: { fetched: {} } } } }),
  ".rulesync/mcp.jsonc": json({
    mcpServers: {
      files: SERVER,
      off: { command: ["node", "off.js"], disabled: true, enabledTools: ["a"], timeout: 5000, odd: 1 },
      web: { type: "http", url: "https://example.com/mcp", headers: { Authorization: `Bearer ${token()}` }, env: {} },
    },
    cursor: { mcpServers: { files: { ...SERVER, args: ["files", "--cursor"] }, web: null } },
    codexcli: { mcpServers: { web: { command: "bridge" } } },
  }),
};

/** As `rulesync generate` leaves them. */
const OUTPUT = {
  "CLAUDE.md": "ROOT_MARK\n",
  "AGENTS.md": "ROOT_MARK\n\nPLAIN_MARK\n\nLOCAL_MARK\n",
  ".claude/rules/plain.md": "PLAIN_MARK\n",
  ".cursor/rules/overview.mdc": page("globs: **/*", "\nROOT_MARK"),
  ".cursor/commands/commit.md": page("description: Commit", "Commit $1"),
  ".cursor/agents/planner.md": page("name: planner\ndescription: Plans", "Plan."),
  ".claude/skills/pdf/SKILL.md": page("name: pdf\ndescription: PDFs\nallowed-tools:\n  - Read", "Read it."),
  ".codex/config.toml":
    '[mcp_servers.files]\ntype = "stdio"\ncommand = "npx"\nargs = ["files"]\nenv = { KEY = "${FILES_KEY}" }\n',
};

test("a project's store becomes its hub, with targets, switches and overrides", () => {
  const m = machine({ ...STORE, "src/a.ts": "" });
  m.git("init");
  const before = m.snapshot();
  const dry = m.json("adopt --from rulesync --dry-run", 0, { cwd: "src" });
  expect(m.snapshot()).toEqual(before);
  const report = m.json("adopt --from RuleSync", 0, { cwd: "src" });
  expect(report).toEqual(dry);
  expect(Object.keys(report)).toEqual(["adopted", "conflicts", "errors", "warnings", "skipped"]);
  expect(report.adopted[0]).toMatchObject({ scope: "project", action: "create", from: ["rulesync"] });
  expect(items(report.skipped)).toEqual(["mcp/off", "rule/mine", "target/no-such"]);
  expect(m.config(".loadout/loadout.yaml")).toEqual({
    version: 1,
    targets: ["claude-code", "codex", "cursor"],
    items: {
      "rule/asked": { targets: ["cursor"] },
      "rule/ts": { targets: ["claude-code"] },
      "skill/pdf": { targets: ["claude-code"] },
      "mcp/off": { enabled: false },
      "mcp/web": { targets: ["claude-code"] },
      "mcp/web-codex": { targets: ["codex"] },
    },
  });
  expect(m.config(".loadout/mcp/servers.yaml")).toEqual({
    files: { ...SERVER, overrides: { cursor: { args: ["files", "--cursor"] } } },
    off: { command: "node", args: ["off.js"], tools: { allow: ["a"] }, overrides: { codex: { tool_timeout_sec: 5 } } },
    web: { url: "https://example.com/mcp", headers: { Authorization: "Bearer ${secret:PROJECT_WEB_AUTHORIZATION}" } },
    "web-codex": { command: "bridge" },
  });
  expect(m.filesWith(token())).toEqual(["~/.local/state/loadout/secrets.json", "~/work/app/.rulesync/mcp.jsonc"]);
  expect(m.read(".loadout/rules/overview.md")).toBe("ROOT_MARK\n");
  expect(m.read(".loadout/agents/planner.md")).toContain(
    "tools: Read\nmodel: opus\noverrides:\n  codex:\n    model: gpt-x\n",
  );
  expect(m.read(".loadout/skills/pdf/SKILL.md")).toBe(
    page("name: pdf\ndescription: PDFs\nallowed-tools: [Read]", "Read it."),
  );
  expect(JSON.parse(m.read(".loadout/loadout.lock")).items["skill/fetched"]).toMatchObject({
    source: "https://github.com/acme/skills.git",
    ref: "v1",
  });

  expect(m.json("adopt --from rulesync")).toMatchObject({ adopted: [], conflicts: [] });
  m.json("undo");
  expect(m.snapshot()).toEqual(before);
});

test("the next sync takes over what rulesync generated, and sends each rule once", () => {
  const m = machine({ ...STORE, ...OUTPUT });
  const before = m.snapshot(".");
  m.json("adopt --from rulesync");
  expect(m.snapshot(".", { skip: [".loadout"] })).toEqual(before);
  settles(m);
  const holders = (mark: string) => m.filesWith(mark, ".").filter((path) => !/\.rulesync|\.loadout/.test(path));
  for (const mark of ["ROOT_MARK", "PLAIN_MARK"]) {
    expect(holders(mark)).toEqual(["~/work/app/AGENTS.md"]);
    expect(m.read("AGENTS.md").split(mark)).toHaveLength(2);
  }
  expect(m.read(".cursor/rules/asked.mdc")).toContain("description: For APIs\nalwaysApply: false");
  expect([m.has(".cursor/commands/commit.md"), m.has(".cursor/commands/git-commit.md")]).toEqual([false, true]);
  expect(m.config(".cursor/mcp.json").mcpServers.files.args).toEqual(["files", "--cursor"]);
  m.json("undo --all");
  expect(m.snapshot(".")).toEqual(before);
});

test("Claude Code keeps its rules beside a CLAUDE.local.md", () => {
  const m = machine({ ...STORE, ...OUTPUT, "CLAUDE.local.md": "LOCAL_MARK\n" });
  m.json("adopt --from rulesync");
  settles(m);
  expect(m.read("CLAUDE.md")).toContain("@AGENTS.md");
  expect(m.read("CLAUDE.local.md")).toBe("LOCAL_MARK\n");
});

test("output that was edited by hand is reported, and survives the sync", () => {
  const m = machine({ ...STORE, ...OUTPUT });
  m.edit("CLAUDE.md", "ROOT_MARK", "ROOT_MARK\n\nBY_HAND");
  m.edit(".cursor/agents/planner.md", "description: Plans", "description: Plans\nmodel: BY_HAND");
  m.edit(".codex/config.toml", "args =", 'note = "BY_HAND"\nargs =');
  m.edit(".claude/skills/pdf/SKILL.md", "Read it.", "BY_HAND");
  const edited = m.filesWith("BY_HAND", ".");
  const { warnings } = m.json("adopt --from rulesync");
  for (const path of ["CLAUDE.md", ".cursor/agents/planner.md", ".codex/config.toml", ".claude/skills/pdf"])
    expect(warnings.find((warning: any) => warning.path === m.path(path))?.hint, path).toMatch(
      /`(?:rm|loadout adopt) /,
    );
  expect(items(m.json("sync", 1).conflicts)).toEqual(["agent/planner", "mcp/files", "skill/pdf"]);
  expect(m.filesWith("BY_HAND", ".")).toEqual(edited);
});

test("named items come alone, and a hub's item that differs is a conflict", () => {
  const m = machine({ ...STORE, ...OUTPUT, ".loadout/commands/git/commit.md": "Mine\n" });
  const report = m.json("adopt rule/plain command/git/commit --from rulesync", 1);
  expect([items(report.adopted), items(report.conflicts)]).toEqual([["rule/plain"], ["command/git/commit"]]);
  expect(m.read(".loadout/commands/git/commit.md")).toBe("Mine\n");
  m.run("sync");
  expect(m.read("AGENTS.md")).toContain("ROOT_MARK");
  expect(m.json("adopt rule/plane --from rulesync", 2).errors[0].hint).toContain("rule/plain");
});

test("features by target become each item's targets, and a bad file stops no other", () => {
  const m = machine({
    ...STORE,
    "rulesync.jsonc": json({ targets: { claudecode: ["rules", "mcp"], cursor: { rules: true, mcp: false } } }),
    ".rulesync/rules/bad.md": "---\nroot: true\n",
    ".rulesync/mcp.jsonc": json({ mcpServers: { bad: { args: [] }, files: SERVER } }),
  });
  expect(m.json("adopt --from rulesync", 1).errors.map(({ path }: any) => path)).toEqual(
    [".rulesync/rules/bad.md", ".rulesync/mcp.jsonc"].map((path) => m.path(path)),
  );
  expect(m.config(".loadout/loadout.yaml").items).toMatchObject({
    "mcp/files": { targets: ["claude-code"] },
    "agent/planner": { enabled: false },
  });
});

test("a store for the whole machine reaches the user hub only with --global", () => {
  const m = machine({
    "rulesync.jsonc": json({ global: true, targets: ["claudecode"] }),
    ".rulesync/rules/a.md": page("root: true", "A"),
  });
  expect(m.json("adopt --from rulesync", 1).errors[0].hint).toContain("--global");
  expect(m.json("adopt --from rulesync --global").adopted).toMatchObject([{ item: "rule/a", scope: "user" }]);
  expect(m.has(".loadout")).toBe(false);
});

test("what git ignores, and what a link fetches from outside, stays out of a project's hub", () => {
  const m = machine({
    ...STORE,
    ".gitignore": "plain.md\n.curated/\n",
    "~/private.md": "PRIVATE",
    ".rulesync/rules/link.md": { link: "~/private.md" },
  });
  m.git("init");
  const { skipped, errors } = m.json("adopt --from rulesync", 1);
  expect(items(skipped)).toEqual(expect.arrayContaining(["rule/plain", "skill/fetched"]));
  expect(errors[0].message).toContain("out of the project");
  expect([...m.filesWith("PRIVATE", ".loadout"), ...m.filesWith("PLAIN_MARK", ".loadout")]).toEqual([]);
});
