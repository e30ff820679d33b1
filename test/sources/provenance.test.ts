import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { json, skill } from "../support/items.ts";
import { commit, HUB, lockOf, messages, offline, publish, tarGz, within, withSource } from "./support.ts";

const FILES = { "SKILL.md": skill("a"), "b.md": "B\n", "b/run.sh": { text: "#!/bin/sh\n", mode: 0o755 } };

/** A skill as the `skills` CLI installed it for the user, whose source has moved on since. */
function installed(edits = {}) {
  const m = offline(within("~/.agents/skills/a", { ...FILES, ...edits }));
  publish(m, "acme/kit", within("skills/a", FILES));
  const skillFolderHash = m.git("rev-parse HEAD:skills/a", "~/github/acme/kit.git").trim();
  const entry = { source: "acme/kit", sourceType: "github", skillPath: "skills/a/SKILL.md", skillFolderHash };
  m.write({ "~/.agents/.skill-lock.json": json({ version: 3, skills: { a: entry } }) });
  m.json("adopt --from skills");
  publish(m, "acme/kit", { "skills/a/b.md": "Newer\n" });
  return m;
}

test("a skill that the skills CLI's hash shows to be unedited updates without a question", () => {
  const m = installed();
  m.json("update --yes");
  expect(m.read(`${HUB}/skills/a/b.md`)).toBe("Newer\n");
});

test("edits from before moving in outlast an update", () => {
  const m = installed({ "SKILL.md": skill("a", "Mine."), "notes.md": "Mine\n" });
  const before = m.snapshot(`${HUB}/skills`);
  expect(m.json("update --yes", 1).conflicts).toMatchObject([{ item: "skill/a" }]);
  expect(m.snapshot(`${HUB}/skills`)).toEqual(before);
  m.json("update --yes --keep");
  expect([m.read(`${HUB}/skills/a/notes.md`), lockOf(m).items["skill/a"].unverified]).toEqual(["Mine\n", undefined]);
});

test("a project's computedHash is checked too", () => {
  const computedHash = createHash("sha256")
    .update(`SKILL.md${skill("a")}`)
    .digest("hex");
  const entry = { source: "acme/kit", sourceType: "github", computedHash };
  const m = offline({
    "skills-lock.json": json({ version: 1, skills: { a: entry, b: entry } }),
    ".agents/skills/a/SKILL.md": skill("a"),
    ".agents/skills/b/SKILL.md": skill("b"),
  });
  m.json("adopt --from skills --project");
  expect(Object.values(lockOf(m, ".loadout/loadout.lock").items).map(({ unverified }) => unverified)).toEqual([
    undefined,
    true,
  ]);
});

test("a project's lock keeps a file: address, which a teammate with another home can follow", () => {
  const m = offline({ "~/other/.keep": "" });
  commit(m, "~/src", { "SKILL.md": skill("a") });
  m.json(["add", `file://${m.path("~/src")}`, "--yes", "--project"]);
  m.remove(".loadout/skills");
  m.json("install --frozen --project", 0, { env: { HOME: m.path("~/other") } });
  expect(m.read(".loadout/skills/a/SKILL.md")).toBe(skill("a"));
});

test.each(["${CLAUDE_PLUGIN_ROOT}/g.sh", '"${CLAUDE_PLUGIN_ROOT}/g.sh"', "sh '${CLAUDE_PLUGIN_ROOT}/g.sh'"])(
  "a plugin's hook %s runs in a project whose path has a space, and its export is warned of",
  (command) => {
    const m = withSource({
      ".claude-plugin/plugin.json": json({ name: "p" }),
      "hooks/hooks.json": json({ hooks: { PreToolUse: [{ hooks: [{ type: "command", command }] }] } }),
      "g.sh": { text: "#!/bin/sh\nexit 2\n", mode: 0o755 },
    });
    m.write({ "~/My work/.loadout/loadout.yaml": "" });
    const cwd = "~/My work";
    m.json("add ~/src --all --yes", 0, { cwd });
    const [hook]: any = Object.values(m.config(`${cwd}/.loadout/hooks/hooks.yaml`));
    expect(spawnSync("sh", ["-c", hook.command], { env: { ...m.env, CLAUDE_PROJECT_DIR: m.path(cwd) } }).status).toBe(
      2,
    );
    expect(messages(m.json("export --format plugin --out kit", 0, { cwd }).warnings)).toContain("not in the plugin");
  },
);

test("a project's own hooks are pointed out, and not taken", () => {
  const m = withSource({ "skills/a/SKILL.md": skill("a"), ".claude/settings.json": json({ hooks: { Stop: [] } }) });
  expect(messages(m.json("add ~/src --all --yes").warnings)).toContain("that project's own");
});

test("one skill with too many files leaves the hub unchanged", () => {
  const many = Object.fromEntries(Array.from({ length: 5001 }, (_, at) => [`b/${at}`, ""]));
  const m = withSource({ "kit.tar.gz": tarGz({ "a/SKILL.md": skill("a"), "b/SKILL.md": skill("b"), ...many }) });
  const before = m.snapshot();
  expect(messages(m.json("add ~/src/kit.tar.gz --all --yes", 1).errors)).toContain("more than 5000 files");
  expect(m.snapshot()).toEqual(before);
});
