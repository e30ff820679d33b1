import { expect, test } from "vitest";
import { runtimeOn } from "../runtime/support.ts";
import { machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { callerOf, inFolder, python, SETTINGS, skill, SKILLS } from "./support.ts";

const page = (name: string) => `---\nname: ${name}\ndescription: Use when asked to ${name}.\n---\nText\n`;

test("sync copies no callable-only skill and nothing of Python's making, and a faulty one does not fail it", () => {
  const m = machine({
    [SETTINGS]: "targets: [claude-code]\nitems: { skill/lone: { enabled: true } }\nprofiles: { p: [skill/keyed] }",
    ...inFolder(SKILLS, {
      "lone.py": python("return 1"),
      "all.yaml": "keyed: { command: [sh] }\nfaulty: { timeut: 1 }",
      "package.json": "{}",
      "requirements.txt": "",
      "__pycache__/lone.pyc": "",
      "node_modules/a/index.js": "",
      "both/SKILL.md": page("both"),
      "both/skill.yaml": "not: [yaml",
      "both/main.py": "",
      "both/__pycache__/main.pyc": "",
      "both/node_modules/a/index.js": "",
      "both/.venv/bin/python": { link: "/usr/bin/python3" },
    }),
  });
  expect(m.json("sync")).toMatchObject({ errors: [], warnings: [] });
  expect(Object.keys(m.snapshot("~/.claude/skills")).sort()).toEqual([
    "",
    "both",
    "both/SKILL.md",
    "both/main.py",
    "both/node_modules",
    "both/node_modules/a",
    "both/node_modules/a/index.js",
    "both/skill.yaml",
  ]);
  expect(m.run("list")).toMatchObject({ code: 0, stderr: expect.stringContaining("timeut") });
});

test("a published skill's skill.yaml that is another tool's is no declaration", () => {
  const files = { "pdf/SKILL.md": page("pdf"), "pdf/skill.yaml": "name: pdf\nversion: 1\nauthor: a team" };
  const m = machine({ [SETTINGS]: "targets: [claude-code]", ...inFolder(SKILLS, files) });
  expect([m.run("lint").code, m.json("skill list")]).toEqual([0, { skills: [], errors: [] }]);
});

test("list shows callable skills, and switches and profiles hold for them", () => {
  const m = machine({
    [SETTINGS]: [
      "targets: [claude-code, codex]",
      "profiles: { web: ['tag:web'] }",
      "items: { skill/there: { projects: [~/elsewhere] }, skill/some: { targets: [codex] } }",
    ].join("\n"),
    [`${SKILLS}/all.yaml`]: ["plain", "there", "some"].map((name) => `${name}: { command: [sh] }\n`).join(""),
    [`${SKILLS}/tagged.yaml`]: "command: [sh]\ntags: [web]\ndescription: Crawls.\nserve: false",
  });
  const { skills } = runtimeOn(m);
  const names = (targets?: string[]) => skills.list(targets).skills.map(({ name }) => name);
  expect([names(), names(["claude-code"])]).toEqual([["plain", "some"], ["plain"]]);
  expect(() => skills.find("there")).toThrow("skill/there is for other projects");
  expect(() => skills.find("plane")).toThrow(expect.objectContaining({ details: { hint: 'Did you mean "plain"?' } }));

  expect(m.json("disable plain").switched).toMatchObject([{ item: "skill/plain", enabled: false }]);
  expect(m.json("use web").switched).toMatchObject([{ item: "skill/tagged", enabled: true }]);
  expect(() => skills.find("PLAIN")).toThrow("skill/plain is switched off");
  expect(skills.find("tagged").isServed).toBe(false);
  expect(m.json("list skill")).toMatchObject([
    { name: "plain", enabled: false, callable: true },
    { name: "some" },
    { name: "tagged", enabled: true, description: "Crawls.", scope: "user" },
    { name: "there" },
  ]);
});

test("lint checks declarations, modules, schemas, examples and secrets", () => {
  const m = machine({
    [SETTINGS]: "targets: [claude-code]",
    ...skill("good", "examples: [{}]\ninput: { required: [n], properties: { n: { default: 1 } } }", "return 1"),
    ...skill("typo", "\ntimeut: 1", "return 1"),
    ...skill("gone", "type: python\ncanary:\n  weight: 5%\n  module: next", "return 1"),
    ...skill("schema", "input:\n  required: [b]\n  properties:\n    a: { type: strng }\nexamples:\n  - {}", "return 1"),
    ...skill("slip", "input:\n  x-note: a\n  requried: [a]\n  a: { type: string }", "return 1"),
    ...skill("secret", `env:\n  API_KEY: ghp_${"a1B2".repeat(9)}`, "return 1"),
  });
  const found = (findings: any[]) => findings.map(({ item, rule, line }) => `${item} ${rule} ${line}`);
  expect(found(m.json("lint", 1))).toEqual([
    "skill/gone missing-module 4",
    "skill/schema input-schema 4",
    "skill/schema input-schema 6",
    "skill/secret secret 2",
    "skill/slip input-schema 3",
    "skill/slip input-schema 4",
    "skill/typo load 2",
  ]);
  expect(m.json("lint skill/good")).toEqual([]);
});

test("the review of an added skill says that it runs code, and what it asks for", () => {
  const m = machine({
    [SETTINGS]: "targets: [claude-code]",
    "~/source/crawl/SKILL.md": page("crawl"),
    "~/source/crawl/skill.yaml": [
      "command: [sh, run.sh]",
      "permissions: { read: [~/.ssh], network: [example.com] }",
      "env: { KEY: '${secret:MINE}' }",
      "canary: { weight: 1%, permissions: { write: [/] } }",
    ].join("\n"),
  });
  const { output } = m.run(["add", m.path("~/source"), "--all", "--yes"]);
  for (const words of [
    "runs sh run.sh",
    "read ~/.ssh",
    "connect to example.com",
    "KEY=${secret:MINE}",
    "canary may write /",
  ])
    expect(output).toContain(words);
});

describeWith(["python3"], "new", () => {
  test.each(["python", "node"])("makes a %s skill that passes lint and works", async (type) => {
    const m = machine({ [SETTINGS]: "targets: [claude-code]" });
    m.json(`new skill count --callable ${type}`);
    expect(m.json("lint --strict")).toEqual([]);
    expect(await callerOf(runtimeOn(m)).result("count", { text: "a b" })).toEqual({ words: 2 });
  });
});
