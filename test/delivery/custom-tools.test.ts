import { expect, test } from "vitest";
import { hub, ONE_OF_EACH, skill } from "../support/items.ts";
import { machine } from "../support/machine.ts";

const ROW = `tools:
  My Tool:
    name: My tool
    detect: ~/.mine
    skills: { user: ~/.mine/skills, project: .mine/skills/ }
    mcp: { user: ~/.mine/config.yaml, project: .mine/mcp.json, key: mcp.servers, dialect: typed }
    rules: { project: .mine/rules }
    agents: { project: .mine/agents/*.txt }
    commands: { project: .mine\\prompts, dialect: cmd-bare }
`;

test("a tool that the user hub adds is detected, listed, synced, adopted from and cleaned up", () => {
  const m = machine({ ...hub("~/.loadout", "", { ...ONE_OF_EACH, "loadout.yaml": ROW }), "~/.mine/x": "" });
  const before = m.snapshot();
  expect(m.json("targets").at(-1)).toMatchObject({ id: "my-tool", name: "My tool", detected: true, verified: false });
  expect(m.run("sync --targets My_Tool").code).toBe(0);
  expect(m.config("~/.mine/config.yaml")).toEqual({
    mcp: { servers: { files: { type: "stdio", command: "files-server", args: ["--root", "."] } } },
  });
  expect(m.mode("~/.mine/skills/deploy/scripts/run.sh")).toBe(0o755);
  expect(m.json("list --target my-tool").map(({ kind }) => kind)).toEqual(["skill", "mcp"]);
  m.write({ "~/.mine/skills/theirs/SKILL.md": skill("theirs") });
  expect(m.json("adopt --from my-tool").adopted).toMatchObject([{ item: "skill/theirs", from: ["my-tool"] }]);
  m.json("undo --all");
  m.remove("~/.mine/skills");
  expect(m.snapshot()).toEqual(before);
});

test("a project's row gives every kind its place, and its user paths are skipped", () => {
  const m = machine(hub(".loadout", "", { ...ONE_OF_EACH, "loadout.yaml": `targets: [my-tool]\n${ROW}` }));
  const { changes, warnings } = m.json("sync");
  expect(changes.map(({ path }) => path.slice(m.project.length)).sort()).toEqual([
    "/.mine/agents/reviewer.txt",
    "/.mine/mcp.json",
    "/.mine/prompts/fix.md",
    "/.mine/rules/style.md",
    "/.mine/skills/deploy",
  ]);
  expect(warnings).toMatchObject([{ message: expect.stringContaining("lead out of the project") }]);
  expect(m.has("~/.mine")).toBe(false);
});

test("a correction moves a built-in tool's copies, and keeps the rest of its row", () => {
  const m = machine(hub("~/.loadout", "claude-code", ONE_OF_EACH));
  m.json("sync");
  m.write({ "~/.loadout/loadout.yaml": "targets: [claude-code]\ntools:\n  claude: { skills: { user: ~/skills } }\n" });
  expect(m.json("sync").changes.map(({ action, path }) => [action, path])).toEqual([
    ["create", m.path("~/skills/deploy")],
    ["delete", m.path("~/.claude/skills/deploy")],
  ]);
  expect(m.json("targets")[0]).toMatchObject({ id: "claude-code", verified: false, custom: true });
  m.write({ "~/.loadout/loadout.yaml": "targets: [claude-code]\n" });
  m.json("sync");
  expect([m.has("~/skills"), m.has("~/.claude/skills/deploy")]).toEqual([false, true]);
});

test("the user's correction does not change the files of a project that lists its targets", () => {
  const m = machine({
    "~/.loadout/loadout.yaml": "tools:\n  cursor: { mcp: { project: elsewhere.json } }\n",
    ...hub(".loadout", "cursor", { "mcp/a.yaml": "a: { command: a }" }),
  });
  expect(m.json("sync").warnings).toMatchObject([{ message: expect.stringContaining("corrects cursor") }]);
  expect([m.has(".cursor/mcp.json"), m.has("elsewhere.json")]).toEqual([true, false]);
});

test.each(["../out", "a/../../out", "~/out", "/tmp/out", "$HOME/out", "C:\\out", ".git/hooks", ".", "*"])(
  "a project's row with the path %s is reported, and the other tools go on",
  (path) => {
    const settings = `targets: [codex, bad]\ntools:\n  bad:\n    skills:\n      project: '${path}'\n`;
    const m = machine(hub(".loadout", "", { "skills/a/SKILL.md": skill("a"), "loadout.yaml": settings }));
    const { changes, errors } = m.json("sync", 1);
    expect(errors).toMatchObject([{ line: 5, message: expect.stringContaining("not a path inside the project") }]);
    expect(changes.map((change) => change.path)).toEqual([m.path(".agents/skills/a")]);
  },
);

test("a row that has gone wrong removes nothing", () => {
  const m = machine(hub(".loadout", "", { ...ONE_OF_EACH, "loadout.yaml": `targets: [my-tool]\n${ROW}` }));
  m.json("sync");
  const before = m.snapshot(".mine");
  m.edit(".loadout/loadout.yaml", "typed", "typo");
  expect(m.json("sync", 1).errors).toMatchObject([{ hint: 'Did you mean "mcp-typed"?' }]);
  expect(m.snapshot(".mine")).toEqual(before);
});

test("a project's common folder is no sign of a tool, while a tool's own folder is", () => {
  const m = machine({ "skills/a/SKILL.md": skill("a"), ".kiro/skills/b/SKILL.md": skill("b") });
  m.git("init");
  expect(m.json("adopt --project").adopted.map(({ item }) => item)).toEqual(["skill/b"]);
  expect(m.config(".loadout/loadout.yaml").targets).toEqual(["kiro", "kiro-cli"]);
});

test("the copies of a tool whose row is deleted go with it", () => {
  const m = machine(hub(".loadout", "", { ...ONE_OF_EACH, "loadout.yaml": `targets: [my-tool]\n${ROW}` }));
  m.json("sync");
  m.write({ ".loadout/loadout.yaml": "targets: []\n" });
  expect([m.json("sync").warnings, m.has(".mine")]).toEqual([[], false]);
});
