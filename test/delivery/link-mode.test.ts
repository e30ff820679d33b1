import { spawnSync } from "node:child_process";
import { readlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { hub, ONE_OF_EACH, skill } from "../support/items.ts";
import { CLI, type Machine, machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";

const LINKING = "targets: [claude-code, codex]\nmode: link\n";
const COPY = "~/.claude/skills/deploy";
const linking = (dir: "~/.loadout" | ".loadout" = "~/.loadout", files = {}) =>
  machine({ ...hub(dir, "", { ...ONE_OF_EACH, "loadout.yaml": LINKING }), ...files });
const tools = (m: Machine) => m.snapshot("~", { skip: ["~/.loadout", "~/.local"] });
const isLink = (m: Machine, path: string) => m.snapshot(path)[""].startsWith("->");

test("whole skill folders are linked, the other kinds are translated, and a hub edit needs no sync", () => {
  const m = linking();
  const before = tools(m);
  m.json("sync");
  for (const path of [COPY, "~/.agents/skills/deploy"])
    expect(readlinkSync(m.path(path))).toBe(m.path("~/.loadout/skills/deploy"));
  expect(isLink(m, "~/.claude/agents/reviewer.md")).toBe(false);
  m.edit(`${COPY}/SKILL.md`, "How", "When");
  expect(m.json("status")).toMatchObject({ changes: [], conflicts: [], unmanaged: [] });
  expect(m.json("adopt").adopted).toEqual([]);
  m.json("undo");
  expect([tools(m), m.has("~/.loadout/skills/deploy/scripts/run.sh")]).toEqual([before, true]);
});

test("a project's links are relative, and go when the skill does", () => {
  const m = linking(".loadout");
  m.json("sync");
  expect(readlinkSync(m.path(".claude/skills/deploy"))).toBe("../../.loadout/skills/deploy");
  expect(m.read(".loadout/owned")).not.toContain(m.root);
  m.remove(".loadout/skills/deploy");
  expect(m.json("sync").changes.map(({ action }) => action)).toEqual(["delete", "delete"]);
  expect([m.has(".claude/skills"), m.has(".agents")]).toEqual([false, false]);
});

test("the mode can be switched both ways, and each switch undone, without touching the hub", () => {
  const m = linking();
  const source = m.snapshot("~/.loadout/skills");
  m.json("sync");
  const linked = tools(m);
  m.edit("~/.loadout/loadout.yaml", "mode: link", "mode: copy");
  m.json("sync");
  const copied = tools(m);
  expect([isLink(m, COPY), m.mode(`${COPY}/scripts/run.sh`)]).toEqual([false, 0o755]);
  m.edit("~/.loadout/loadout.yaml", "mode: copy", "items:\n  skill/deploy: { mode: Link }");
  m.json("sync");
  m.json("sync --check");
  for (const state of [linked, copied, linked]) {
    expect([tools(m), m.snapshot("~/.loadout/skills")]).toEqual([state, source]);
    m.json("undo");
  }
});

test("an original, a copy with other files and a skill with triggers stay copies, and say so", () => {
  const m = machine({
    "~/.claude/skills/mine/SKILL.md": skill("mine"),
    ...hub("~/.loadout", "claude-code", ONE_OF_EACH),
  });
  m.json("adopt");
  m.json("sync");
  m.write({
    [`${COPY}/.env`]: "A=1",
    "~/.loadout/skills/t/SKILL.md": "---\nname: t\ndescription: T.\ntrigger: hello\n---\n",
    "~/.loadout/loadout.yaml": "targets: [claude-code]\nmode: link\n",
  });
  expect(m.json("sync").warnings.map(({ message }) => message)).toEqual(
    [/not the hub's/, /your original/, /trigger phrases/].map((reason) => expect.stringMatching(reason)),
  );
  m.json("sync --force skill/mine");
  expect([isLink(m, COPY), isLink(m, "~/.claude/skills/mine")]).toEqual([false, true]);
  m.json("sync --check");
});

test("a link that was pointed elsewhere is a conflict, and nothing is written through it", () => {
  const m = linking("~/.loadout", { "~/other/SKILL.md": skill("other") });
  m.json("sync");
  m.remove(COPY);
  m.write({ [COPY]: { link: "~/other" } });
  expect(m.json("sync", 1).conflicts).toMatchObject([{ path: m.path(COPY) }]);
  m.json("sync --force");
  expect([m.read(`${COPY}/SKILL.md`), m.read("~/other/SKILL.md")]).toEqual([skill("deploy"), skill("other")]);
});

describeWith(["strace"], "a system that refuses links", () => {
  function syncWithoutLinks(m: Machine) {
    const calls = "symlink,symlinkat";
    const args = ["-o", "/dev/null", "-e", `trace=${calls}`, "-e", `inject=${calls}:error=EPERM`];
    const { status, stdout } = spawnSync("strace", [...args, process.execPath, CLI, "sync", "--json"], {
      cwd: m.project,
      env: m.env,
      encoding: "utf8",
    });
    expect(status, stdout).toBe(0);
    return JSON.parse(stdout);
  }

  test.each(["nothing", "a copy"])("row 17: where %s was, a skill is copied instead, and sync says so", (was) => {
    const m = linking();
    if (was === "a copy") {
      m.edit("~/.loadout/loadout.yaml", "link", "copy");
      m.json("sync");
      m.edit("~/.loadout/loadout.yaml", "copy", "link");
    }
    const before = tools(m);
    expect(syncWithoutLinks(m).warnings[0].message).toContain("a copy here, not a link: this system refused");
    expect([isLink(m, COPY), m.read(`${COPY}/SKILL.md`)]).toEqual([false, skill("deploy")]);
    expect(syncWithoutLinks(m).changes).toEqual([]);
    m.json("undo");
    expect(tools(m)).toEqual(before);
  });

  test("row 18: an edit of that copy is drift, which adopt keeps or --force replaces", () => {
    const m = linking();
    syncWithoutLinks(m);
    m.edit(`${COPY}/SKILL.md`, "How", "When");
    expect(m.json("sync", 1).conflicts).toMatchObject([
      { item: "skill/deploy", hint: expect.stringMatching(/adopt.*--force/) },
    ]);
    m.json("adopt skill/deploy");
    expect(m.read("~/.loadout/skills/deploy/SKILL.md")).toContain("When");
    m.json("sync --force");
    expect(isLink(m, COPY)).toBe(true);
  });
});

test("files added to a copy stop the undo that would bring its link back, and are not lost", () => {
  const m = linking();
  m.json("sync");
  m.edit("~/.loadout/loadout.yaml", "link", "copy");
  m.json("sync");
  m.write({ [`${COPY}/notes.md`]: "My notes", "~/.agents/skills/deploy/__pycache__/a.pyc": "" });
  expect(m.json("undo", 1)).toMatchObject({ conflicts: [{ path: m.path(`${COPY}/notes.md`) }], errors: [] });
  expect([m.read(`${COPY}/SKILL.md`), isLink(m, "~/.agents/skills/deploy")]).toEqual([skill("deploy"), true]);
  m.json("undo --force");
  expect([isLink(m, COPY), m.filesWith("My notes", "~/.local").length]).toEqual([true, 1]);
});

test("eject turns links into copies, so that the hub can go", () => {
  const m = linking();
  m.json("sync");
  const linked = tools(m);
  expect(m.json("eject").released.filter((id) => id.startsWith("skill"))).toEqual(["skill/deploy"]);
  expect([isLink(m, COPY), m.mode(`${COPY}/scripts/run.sh`)]).toEqual([false, 0o755]);
  m.json("undo");
  expect([tools(m), m.json("sync").changes]).toEqual([linked, []]);
});

test("a link that git checked out as a file is named as such", () => {
  const m = linking(".loadout");
  m.json("sync");
  m.remove(".claude/skills/deploy");
  m.write({ ".claude/skills/deploy": "../../.loadout/skills/deploy" });
  expect(m.json("sync", 1).errors).toMatchObject([{ hint: expect.stringContaining("core.symlinks") }]);
});
