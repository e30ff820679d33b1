import { expect, test } from "vitest";
import { readPermissions } from "../../src/hub/permissions.ts";
import { BUILT_IN } from "../../src/targets/catalogue.ts";
import { json } from "../support/items.ts";
import { CLAUDE, lossesOf, project, RULES } from "./support.ts";

const denied = (source: string, scope: "user" | "project" = "project") =>
  readPermissions("file", source, scope, BUILT_IN).deny.map(({ text }) => text);

test.for([
  "deny: [Bash(git push *), Read(.env)]",
  "\uFEFFDeny:\r\n  - bash( git push * )\r\n  -\r\nPATHS: .env # mine\r\nallow:\r\n",
  "deny: Shell(git push *), Read(.env)",
  '{"permissions": {"deny": ["Bash(git push *)", "Read(.env)"], "paths": ["Read(.env)"]}}',
])("reads %j", (source) => {
  expect(denied(source)).toEqual(["Bash(git push *)", "Read(.env)"]);
});

test("a path with one leading slash is denied wherever it may have been meant", () => {
  expect(denied("paths: [/etc/key, $HOME/.ssh/]", "user")).toEqual(["Read(//etc/key)", "Read(~/.ssh/**)"]);
  expect(denied("paths: [/key]")).toEqual(["Read(//key)", "Read(/key)"]);
});

test.for([
  ["allow: []\ndney: [Bash]\n", 2, 'Did you mean "deny"?'],
  ["deny:\n  - Read\n  - rm -rf /\n", 3, "Bash(git push *)"],
  ["deny:\n  - bsh(ls)\n", 2, 'Did you mean "Bash"?'],
  ["deny:\n  - Bsh(ls)\n", 2, 'Did you mean "Bash"?'],
  ["version: 2\n", null, "Loadout"],
  ["VERSION: 2\n", null, "Loadout"],
] as const)("a broken file is an error, and removes nothing: %j", ([source, line, hint]) => {
  const m = project({ [RULES]: "deny: [Bash(rm *)]\n" }, "claude-code, pi");
  m.json("sync");
  const before = m.snapshot(".", { skip: [RULES] });
  m.write({ [RULES]: source });
  expect(m.json("sync", 1).errors).toMatchObject([{ path: m.path(RULES), line, hint: expect.stringContaining(hint) }]);
  expect(m.snapshot(".", { skip: [RULES] })).toEqual(before);
});

test("a file of nearly the right name is an error", () => {
  expect(project({ ".loadout/permissions.yml": "deny: [Bash]" }).json("sync", 1).errors[0].hint).toContain("Rename");
});

test("each tool gets the rules in its own words, or a loss", () => {
  const rules =
    "allow: [Bash(git *), Bash(ls)]\nask: ['Bash(git commit:*)']\ndeny: [Bash(git push *)]\npaths: [./.env]\n";
  const m = project({ [RULES]: rules });
  const report = m.json("sync");
  expect(m.config(CLAUDE).permissions).toEqual({
    allow: ["Bash(git *)", "Bash(ls)"],
    ask: ["Bash(git commit:*)"],
    deny: ["Bash(git push *)", "Read(./.env)"],
  });
  expect(m.config(".qwen/settings.json").permissions).toEqual({
    allow: ["Bash(git *)"],
    ask: ["Bash(git commit *)"],
    deny: ["Bash(git push *)", "Read(./**/.env/**)", "Edit(./**/.env/**)"],
  });
  expect(m.read(".codex/rules/loadout.rules").split("\n").slice(1)).toEqual([
    'prefix_rule(pattern = ["git","push"], decision = "forbidden")',
    'prefix_rule(pattern = ["git","commit"], decision = "prompt")',
    "",
  ]);
  expect(lossesOf(report, "claude-code")).toEqual([]);
  expect(lossesOf(report, "qwen-code")).toEqual(["qwen-code deny Read(./.env)", "qwen-code allow Bash(ls)"]);
  expect(lossesOf(report, "github-copilot")).toEqual(["github-copilot permissions"]);
  expect(m.json("sync").changes).toEqual([]);
});

test("an allow goes when what narrows it cannot be said", () => {
  const m = project({ [RULES]: "allow: [mcp__db, mcp__docs]\ndeny: ['mcp__db__query(drop *)']\n" }, "qwen-code");
  expect(lossesOf(m.json("sync"))).toEqual(["qwen-code deny mcp__db__query(drop *)", "qwen-code allow mcp__db"]);
  expect(m.config(".qwen/settings.json").permissions).toEqual({ allow: ["mcp__docs"] });
});

test("no allow is written while the file with its deny is in conflict", () => {
  const m = project({ [RULES]: "deny: ['Bash(git log --output=*)']\n" }, "qwen-code");
  m.json("sync");
  m.write({ ".qwen/loadout.permissions": "{}" });
  m.edit(RULES, /$/, "allow: [Bash(git *)]\n");
  expect(m.json("sync", 1).conflicts[0].hint).toContain("permissions.yaml");
  expect(m.config(".qwen/settings.json").permissions).toBeUndefined();
  m.json("sync --force permissions");
  expect(m.config(".qwen/settings.json").permissions).toEqual({ allow: ["Bash(git *)"] });
});

test("the user's rules are not doubled and outlast the hub's, and only new allows are printed", () => {
  const settings = json({ permissions: { allow: ["Bash(ls *)"], deny: ["Read(.env)"], defaultMode: "plan" } });
  const m = project(
    { [RULES]: "allow: [Bash(ls *), Bash(git *)]\npaths: [.env]\n", [CLAUDE]: settings },
    "claude-code",
  );
  expect(m.run("sync").stdout.match(/permissions: allow .*/g)).toEqual(["permissions: allow Bash(git *)"]);
  expect(m.config(CLAUDE).permissions).toMatchObject({ allow: ["Bash(ls *)", "Bash(git *)"], deny: ["Read(.env)"] });
  m.write({ [RULES]: "" });
  m.json("sync");
  expect(m.read(CLAUDE)).toBe(settings);
});

test("targets in the file narrows where the rules go", () => {
  const m = project({ [RULES]: "targets: [claude]\ndeny: [Bash(rm *)]\n" });
  expect(m.json("sync")).toMatchObject({ changes: [{ path: m.path(CLAUDE) }], losses: [] });
});
