import { truncateSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { rank } from "../../src/library/search/rank.ts";
import { hub, token } from "../support/items.ts";
import { type Machine, machine, STATE } from "../support/machine.ts";

const skill = (name: string, keys: string, body = "Steps.") => ({
  [`skills/${name}/SKILL.md`]: `---\nname: ${name}\n${keys}\n---\n${body}\n`,
});

const ITEMS = {
  ...skill("pdf", "description: Fills in forms.\ntags: [docs]"),
  ...skill("notes", "description: Drafts announcements.\ntrigger: [ship it, 更新日志]", "Export the result as a PDF."),
  ...skill("db", "description: 迁移数据库结构\ntags: [backend]", "Edit config.toml, then call read_file at the café."),
  "rules/testing.md": "Always write tests for parsers.",
  "mcp/a.yaml": `browser: { command: npx, args: [playwright, --key, ${token()}], tags: [docs] }`,
  "loadout.yaml": "items:\n  skill/notes: { targets: [codex] }\n",
};

const names = (m: Machine, query: string, code = 0) => m.json(`search ${query}`, code).map(({ name }) => name);
const indexes = (m: Machine) => Object.keys(m.snapshot(STATE)).filter((path) => /^search.*bin$/.test(path));

/** A file that was written within the last moments is not trusted to keep its stamp. */
async function indexed(m: Machine): Promise<Machine> {
  await sleep(50);
  m.json("search anything");
  expect(indexes(m).length).toBeGreaterThan(0);
  return m;
}

test("name, description, triggers, tags and body are searched, in Chinese too, the best first", async () => {
  const m = await indexed(machine(hub("~/.loadout", "", ITEMS)));
  const expected = {
    PDF: ["pdf", "notes"],
    announcement: ["notes"],
    "how to ship": ["notes"],
    backend: ["db"],
    "tested parser": ["testing"],
    playw: ["browser"],
    数据库: ["db"],
    库: ["db"],
    生成更新日志: ["notes"],
    帮我把数据库迁移一下: ["db"],
    "I need something that fills some long forms quickly": ["pdf"],
    "config.toml": ["db"],
    cafe: ["db"],
    "pdf --tag DOCS": ["pdf"],
    "pdf --target claude-code": ["pdf"],
    "docs --kind mcp": ["browser"],
    "pdf --limit 1": ["pdf"],
    zebra: [],
    "(*": [],
  };
  expect(Object.fromEntries(Object.keys(expected).map((query) => [query, names(m, query)]))).toEqual(expected);
  expect(m.json("search forms")).toEqual(m.json("list --tag docs").slice(0, 1));
  expect(m.run("search forms").stdout).toMatch(/^skill\/pdf +user +Fills in forms.\n$/);
  expect(m.filesWith(token().slice(4).toLowerCase(), STATE)).toEqual([]);
});

test("an edit, a new item, a removal and a switch all show at once", async () => {
  const m = await indexed(
    machine(hub("~/.loadout", "", { ...ITEMS, "skills/late/notes.txt": "", "rules/deep/a.md": "A." })),
  );
  const steps: [() => void, string, string[]][] = [
    [() => m.edit("~/.loadout/skills/pdf/SKILL.md", "Steps", "Zebra"), "zebra", ["pdf"]],
    [() => m.write({ "~/.loadout/skills/late/skill.md": "---\ndescription: Yak.\n---\n" }), "yak", ["late"]],
    [() => m.write({ "~/.loadout/rules/deep/b.md": "Walrus." }), "walrus", ["deep/b"]],
    [() => m.write({ "~/.loadout/commands/c.md": "Vole." }), "vole", ["c"]],
    [() => m.remove("~/.loadout/skills/pdf"), "zebra", []],
    [() => m.json("disable skill/db"), "backend --target codex", []],
  ];
  for (const [change, query, found] of steps) {
    change();
    await sleep(50);
    expect(names(m, query), query).toEqual(found);
  }
});

test("a project's item stands in for the user's, and a broken item is reported every time", async () => {
  const m = machine({
    ...hub("~/.loadout", "", ITEMS),
    ...hub(".loadout", "codex", skill("pdf", "description: Prints.")),
  });
  await indexed(m);
  expect([m.json("search pdf")[0].scope, names(m, "forms"), names(m, "forms --global")]).toEqual([
    "project",
    [],
    ["pdf"],
  ]);
  m.write({ ".loadout/rules/bad.md": "---\nopen" });
  await sleep(50);
  for (let run = 0; run < 2; run += 1) {
    expect(m.run("search prints")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("skill/pdf"),
      stderr: expect.stringContaining("bad.md"),
    });
  }
});

test("a damaged index is rebuilt, and with no hub nothing is written", async () => {
  const m = await indexed(machine(hub("~/.loadout", "", ITEMS)));
  for (const size of [3000, 10]) {
    truncateSync(m.path(`${STATE}/${indexes(m)[0]}`), size);
    expect(names(m, "forms")).toEqual(["pdf"]);
  }
  const empty = machine();
  const before = empty.snapshot();
  expect([names(empty, "pdf"), empty.snapshot()]).toEqual([[], before]);
});

test("a record with every word comes before one that repeats a single word", () => {
  const records = [
    { name: "release", description: "release release release" },
    { name: "other", description: "Writes the notes for a release." },
  ];
  expect(rank(records, "release notes")).toEqual([records[1]]);
});

test("--remote lists what the collections offer, with the command that adds it", () => {
  const m = machine({
    "~/kit/skills/pdf/SKILL.md": "---\nname: pdf\ndescription: Fills in forms.\n---\n",
    "~/kit/rules/forms.md": "Label forms.",
  });
  const env = { LOADOUT_COLLECTIONS: `${m.path("~/kit")},${m.path("~/gone")}` };
  const { stdout, stderr } = m.run("search --remote forms --kind skill", { env });
  expect([stdout, stderr]).toEqual([
    expect.stringMatching(/^skill\/pdf  Fills in forms.\n  loadout add \S+ skill\/pdf\n$/),
    expect.stringContaining("gone"),
  ]);
  expect(m.json("search --remote forms", 0, { env }).map(({ kind, scope }) => [kind, scope])).toEqual([
    ["rule", "remote"],
    ["skill", "remote"],
  ]);
});

test("C, C++ and C# are three words", () => {
  const records = ["C", "C++", "C#"].map((language) => ({ name: "style", description: `Writes ${language} code.` }));
  expect(["c", "c++", "C#"].map((query) => rank(records, query))).toEqual(records.map((record) => [record]));
});
