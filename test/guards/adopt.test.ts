import { expect, test } from "vitest";
import { json, token } from "../support/items.ts";
import { CLAUDE, commandsIn, entry, GUARD, HOOKS, project, RULES } from "./support.ts";

const SETTINGS = json({
  permissions: { allow: ["Bash(ls *)"], deny: ["Read(./.env)"] },
  hooks: { PreToolUse: [entry("Edit|Write", '"$CLAUDE_PROJECT_DIR"/protect.sh')] },
});
const adopted = () => {
  const m = project({ [CLAUDE]: SETTINGS }, "claude-code, gemini-cli, copilot-cli");
  m.json("adopt hook/protect permissions");
  return m;
};

test("a plain adopt takes no guard, and names the commands that do", () => {
  const m = project({ [CLAUDE]: SETTINGS });
  const report = m.json("adopt");
  expect(report.adopted).toEqual([]);
  expect(report.skipped.map(({ reason }: any) => /`(.*)`/.exec(reason)?.[1])).toEqual([
    "loadout adopt hook/protect",
    "loadout adopt permissions",
  ]);
});

test("adopting by name and syncing leaves the origin as it was, and gives no tool a second copy", () => {
  const m = adopted();
  expect(m.config(HOOKS)).toEqual({
    protect: { event: "PreToolUse", matcher: "Edit|Write", command: '"$CLAUDE_PROJECT_DIR"/protect.sh' },
  });
  expect(m.config(RULES)).toEqual({ allow: ["Bash(ls *)"], deny: ["Read(./.env)"] });
  m.json("sync");
  expect(m.read(CLAUDE)).toBe(SETTINGS);
  expect(m.read(".gemini/settings.json")).toContain("protect.sh");
  expect(m.has(".github/hooks/loadout-protect.json")).toBe(false);
  expect(m.json("adopt")).toMatchObject({ adopted: [], skipped: [] });

  m.json("undo 2");
  expect([HOOKS, RULES, ".gemini"].filter(m.has)).toEqual([]);
  expect(m.read(CLAUDE)).toBe(SETTINGS);
});

test("an original follows the hub, and is released when its tool is dropped", () => {
  const m = adopted();
  m.edit(HOOKS, "protect.sh", "new.sh");
  m.write({ [RULES]: "deny: [Read(./.env)]\n" });
  m.json("sync");
  expect(commandsIn(m.config(CLAUDE))).toEqual(['"$CLAUDE_PROJECT_DIR"/new.sh']);
  expect(m.config(CLAUDE).permissions.allow).toEqual([]);
  const settings = m.read(CLAUDE);
  m.write({ ".loadout/loadout.yaml": "targets: [gemini-cli]\n" });
  m.json("sync");
  expect(m.read(CLAUDE)).toBe(settings);
  expect(m.read(".loadout/owned")).not.toContain(".claude");
});

test("an edit of an adopted hook is a conflict, which adopt settles", () => {
  const m = adopted();
  m.json("sync");
  m.edit(CLAUDE, "protect.sh", "edited.sh");
  const settings = m.read(CLAUDE);
  expect(m.json("sync", 1).conflicts).toMatchObject([{ item: "hook/protect" }]);
  m.json("adopt hook/protect");
  m.json("sync");
  expect(m.read(CLAUDE)).toBe(settings);
  expect(m.read(".gemini/settings.json")).toContain("edited.sh");
});

test.for([
  CLAUDE,
  ".codex/hooks.json",
  ".gemini/settings.json",
  ".pi/extensions/loadout-guard.js",
  ".github/hooks/loadout-guard.json",
])("adopt keeps a hand edit of %s, and only what was edited", (path) => {
  const source = `# mine\n${GUARD.replace("Bash", "Edit").replace("./guard.sh", () => "./guard.sh '$A' \"$B\"")}`;
  const m = project({ [HOOKS]: source });
  m.json("sync");
  m.edit(path, "./guard.sh", "./edited.sh");
  m.json("adopt hook/guard");
  expect(m.read(HOOKS)).toBe(source.replace("./guard.sh", "./edited.sh"));
  m.json("sync");
  expect(m.filesWith("./guard.sh", ".")).toEqual([]);
});

test("an edit on both sides needs a choice", () => {
  const m = project({ [HOOKS]: GUARD }, "claude-code");
  m.json("sync");
  m.edit(CLAUDE, "./guard.sh", "./theirs.sh");
  m.edit(HOOKS, "./guard.sh", "./ours.sh");
  expect(m.json("adopt hook/guard", 1).conflicts[0].reason).toContain("both");
  m.json("adopt hook/guard --from claude-code");
  expect(m.config(HOOKS).guard.command).toBe("./theirs.sh");
});

test("hooks of one program get names of their own, and keep Claude Code's own keys", () => {
  const hooks = [{ hooks: [{ type: "command", command: "npm test", async: true }] }, entry("", "npm run lint")];
  const m = project({ [CLAUDE]: json({ hooks: { Stop: hooks } }) }, "claude-code");
  const ids = m.json("adopt").skipped.map(({ item }: any) => item);
  for (const id of ids) m.json(`adopt ${id}`);
  expect(Object.values(m.config(HOOKS))).toEqual([
    { event: "Stop", command: "npm test", overrides: { "claude-code": { async: true } } },
    { event: "Stop", command: "npm run lint" },
  ]);
  expect(m.json("sync").changes).toEqual([]);
});

test("a rule with a token, or a file that git ignores, stays out of the hub", () => {
  const settings = json({ permissions: { allow: [`Bash(curl -H ${token()} *)`, "Bash(ls *)"] } });
  const m = project({ [CLAUDE]: settings, ".gitignore": ".claude\n", [RULES]: "# mine\nallow:\n  - Read\n" });
  m.git("init");
  expect(m.json("adopt permissions").adopted).toEqual([]);
  m.remove(".gitignore");
  expect(m.run("adopt permissions").output).not.toContain(token());
  expect(m.read(RULES)).toBe("# mine\nallow:\n  - Read\n  - Bash(ls *)\n");
});
