import { expect, test } from "vitest";
import { KINDS } from "../../src/hub/items.ts";
import { ALL_TOOLS, hub, token } from "../support/items.ts";
import { machine } from "../support/machine.ts";
import { type Found, withHub } from "./helpers.ts";

test("each kind's starting point loads, syncs and has no lint error; placeholders reach no tool; undo removes all", () => {
  const m = machine();
  const before = m.snapshot();
  const made = KINDS.map((kind) => m.json(`new ${kind} first-${kind}`));
  expect(made.filter(({ enabled }) => !enabled).map(({ item }) => item)).toEqual(["mcp/first-mcp", "hook/first-hook"]);
  const targets = ["--targets", ALL_TOOLS];
  const findings: Found[] = m.json(["lint", ...targets]);
  expect(findings.filter(({ rule }) => rule !== "render").map(({ rule }) => rule)).toEqual(
    Array(3).fill("placeholder"),
  );
  const synced = new Set(m.json(["sync", ...targets]).changes.map(({ item }: Found) => item));
  expect(made.map(({ item }) => synced.has(item))).toEqual(made.map(({ enabled }) => enabled));
  m.json("undo --all");
  expect(m.snapshot()).toEqual(before);
});

test("a placeholder says how to turn it on, and that works", () => {
  const m = withHub({});
  expect(m.run("new mcp db").stdout).toContain("`loadout enable mcp/db`");
  m.edit("~/.loadout/mcp/db.yaml", "# args", "args");
  m.edit("~/.loadout/mcp/db.yaml", "# env", "env");
  m.edit("~/.loadout/mcp/db.yaml", "# tools", "tools");
  m.json("enable mcp/db");
  m.json("sync");
  expect(Object.keys(m.config("~/.claude.json").mcpServers)).toEqual(["db"]);
});

test("flags fill it in, and their text stays text", () => {
  const m = withHub({});
  const description = 'Tags a release: "v1" # now.\n---\nname: x. Use when shipping builds. Not for hotfixes.';
  m.json(["new", "skill", "ship", "--description", description]);
  m.json(["new", "mcp", "files", "--command", "npx -y 'my server' ${ROOT}"]);
  m.json(["new", "rule", "web/ts", "--globs", "*.{ts,tsx},docs/**"]);
  m.json(["new", "hook", "fmt", "--event", "PostToolUse", "--matcher", "Edit|Write", "--command", "fmt: '#all'"]);
  expect(m.json("lint skill/ship")).toEqual([]);
  expect(m.json("list skill")[0].description).toBe(description);
  m.json("sync");
  expect(m.config("~/.claude.json").mcpServers.files).toMatchObject({
    command: "npx",
    args: ["-y", "my server", "${ROOT}"],
  });
  expect(m.read("~/.claude/rules/web/ts.md")).toContain("*.{ts,tsx}");
  expect(m.config("~/.loadout/hooks/fmt.yaml")).toEqual({
    fmt: { event: "PostToolUse", matcher: "Edit|Write", command: "fmt: '#all'" },
  });
});

test("it goes to the project's hub if there is one, unless --global", () => {
  const m = machine(hub(".loadout", "codex"));
  expect(m.json("new rule a").path).toBe(m.path(".loadout/rules/a.md"));
  expect(m.has("~/.loadout")).toBe(false);
  expect(m.json("new rule a --global")).toMatchObject({ scope: "user", path: m.path("~/.loadout/rules/a.md") });
});

test("nothing is overwritten, and bad input changes nothing", () => {
  const m = withHub({
    "rules/Style.md": "Mine.\n",
    "mcp/all.yaml": "db:\n  command: db\n",
    "skills/draft/notes.md": "Mine.\n",
  });
  const before = m.snapshot();
  for (const taken of ["rule style", "mcp db", "mcp all", "skill draft"])
    expect(m.json(`new ${taken}`, 1).errors[0].message).toContain("already there");
  const refused = {
    "skill My_Skill": "loadout new skill my-skill",
    "rule ../up": "cannot be used as a name",
    "skill a --url x": "--url does not go with",
    "hook a --event PreToolUze": 'Did you mean "PreToolUse"?',
    [`mcp a --url https://example.com/?key=${token()}`]: "literal token",
  };
  for (const [args, said] of Object.entries(refused))
    expect(m.run(`new ${args}`)).toMatchObject({ code: 2, stderr: expect.stringContaining(said) });
  expect(m.snapshot()).toEqual(before);
});
