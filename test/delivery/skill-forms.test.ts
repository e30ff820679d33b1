import { expect, test } from "vitest";
import { readPage } from "../../src/system/edit/frontmatter.ts";
import { hub, skill } from "../support/items.ts";
import { machine } from "../support/machine.ts";

const TOOLS = `tools:
  asking: { rules: { project: .asking/rules/*.mdc, dialect: rule-cursor } }
  plain: { rules: { project: .plain/rules } }
  reading: { rules: { project: READING.md } }
`;
const PDF = { "skills/pdf/SKILL.md": skill("pdf", "Run the script."), "skills/pdf/run.sh": "" };
const withoutSkills = (files = {}) =>
  machine({
    ...hub(".loadout", "", { ...PDF, "loadout.yaml": `targets: [asking, plain, reading]\n${TOOLS}` }),
    ...files,
  });

test("a tool with only rules gets a skill as a rule, and one with only a document gets an index", () => {
  const m = withoutSkills({ "READING.md": "Mine.\n" });
  const before = m.snapshot(".", { skip: [".loadout"] });
  const { changes, losses } = m.json("sync");
  expect([changes.map(({ item }) => item), losses]).toEqual([["skill/pdf", "skill/pdf", "skill/pdf"], []]);
  const body = "The files that this skill names are in `.loadout/skills/pdf`.\n\nRun the script.";
  expect(readPage(m.read(".asking/rules/skill-pdf.mdc"))).toMatchObject({
    fields: { description: "Use to pdf.", alwaysApply: false },
    body,
  });
  expect(m.read(".plain/rules/skill-pdf.md")).toBe(
    `Skill \`pdf\`. Follow it only where it applies: Use to pdf.\n\n${body}\n`,
  );
  expect(m.read("READING.md")).toContain(
    "- Skill `pdf`: Use to pdf. To use it, first read `.loadout/skills/pdf/SKILL.md`.",
  );
  expect(m.read("READING.md")).not.toContain("Run the script");
  m.json("sync --check");
  expect(m.json("adopt --dry-run").adopted.map(({ item }) => item)).not.toContain("rule/skill-pdf");

  m.json("disable skill/pdf");
  m.json("sync");
  expect(m.snapshot(".", { skip: [".loadout"] })).toEqual(before);
});

test("a skill that cannot be read keeps its rules, and an edit of one is a conflict", () => {
  const m = withoutSkills();
  m.json("sync");
  m.write({ ".loadout/skills/pdf/SKILL.md": "---\nname: pdf\n" });
  expect(m.json("sync", 1).changes).toEqual([]);
  m.write({ ".loadout/skills/pdf/SKILL.md": PDF["skills/pdf/SKILL.md"] });
  m.edit(".plain/rules/skill-pdf.md", "Run", "Skip");
  expect(m.json("sync", 1).conflicts).toMatchObject([{ item: "skill/pdf", hint: expect.stringContaining("SKILL.md") }]);
  m.json("sync --force skill/pdf");
  m.json("sync --check");
});

test("the built-in tools without skills get them too, and a tool that shares their document is told", () => {
  const m = machine(hub(".loadout", "jules, takt, firebase-studio, codex", PDF));
  expect(m.json("sync").losses).toMatchObject([{ item: "skill/pdf", target: "codex", field: "targets" }]);
  expect(m.filesWith("Use to pdf.", ".").map((path) => path.replace("~/work/app/", ""))).toEqual([
    ".agents/skills/pdf/SKILL.md",
    ".idx/airules.md",
    ".loadout/skills/pdf/SKILL.md",
    ".takt/facets/policies/skill-pdf.md",
    "AGENTS.md",
  ]);
});

const NOTES =
  "---\r\nname: notes\r\ndescription: >\r\n  Writes release notes.\r\ntrigger: [release notes, 更新日志, 'say \"hi\": now'] # mine\r\n---\r\nBody.\r\n";
const COPY = "~/.claude/skills/notes/SKILL.md";

test("trigger phrases reach a copy's description, and never the hub's file", () => {
  const m = machine(hub("~/.loadout", "claude-code", { "skills/notes/SKILL.md": NOTES }));
  expect(m.json("sync").losses).toEqual([]);
  expect(readPage(m.read(COPY)).fields.description).toBe(
    'Writes release notes. Triggers: "更新日志", "say "hi": now".',
  );
  expect(m.read(COPY)).toMatch(/# mine\r\n---\r\nBody.\r\n$/);
  m.json("sync --check");
  expect(m.json("adopt").adopted).toEqual([]);

  m.edit(COPY, "Body", "Edited");
  m.json("adopt");
  expect(m.read("~/.loadout/skills/notes/SKILL.md")).toBe(NOTES.replace("Body", "Edited"));
  expect(m.json("sync").changes).toEqual([]);

  m.edit(COPY, "Writes", "Drafts");
  m.json("adopt");
  expect(m.json("list")[0].description).toBe("Drafts release notes.");
  m.json("sync");
  m.json("eject");
  expect(m.json("sync").changes).toEqual([]);
});

test("an original keeps its bytes, with a loss that names the remedy", () => {
  const m = machine({ [COPY]: NOTES, "~/.codex/x": "" });
  m.json("adopt");
  expect(m.json("sync").losses).toMatchObject([{ target: "claude-code", field: "trigger" }]);
  expect([m.read(COPY), m.read("~/.agents/skills/notes/SKILL.md")]).toEqual([
    NOTES,
    expect.stringContaining("Triggers:"),
  ]);
  m.json("sync --force skill/notes");
  expect(m.json("sync")).toMatchObject({ changes: [], losses: [] });
  expect(m.read(COPY)).toContain("Triggers:");
});

test("trigger phrases never push a description past 1,024 characters", () => {
  const text = `---\nname: long\ndescription: ${"x".repeat(1000)}\ntriggers: one, a much longer phrase\n---\nBody.\n`;
  const m = machine(hub("~/.loadout", "claude-code", { "skills/long/SKILL.md": text }));
  expect(m.json("sync").losses).toMatchObject([{ field: "trigger" }]);
  expect(readPage(m.read("~/.claude/skills/long/SKILL.md")).fields.description).toBe(
    `${"x".repeat(1000)} Triggers: "one".`,
  );
});

test("a trigger counts as said only where it is a whole word, or Chinese", () => {
  const text =
    "---\nname: a\ndescription: Improves prose, and 生成更新日志.\ntrigger: [PR, Prose, 更新, 用PR]\n---\nBody.\n";
  const m = machine(hub("~/.loadout", "claude-code", { "skills/a/SKILL.md": text }));
  m.json("sync");
  expect(readPage(m.read("~/.claude/skills/a/SKILL.md")).fields.description).toContain('Triggers: "PR", "用PR".');
});
