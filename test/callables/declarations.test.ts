import { expect, test } from "vitest";
import { loadCallables } from "../../src/hub/callables/load.ts";
import { skillClassesIn } from "../../src/hub/callables/python-text.ts";
import { type Files, machine } from "../support/machine.ts";
import { inFolder, python, SKILLS } from "./support.ts";

const CODE = python("return 1");

function load(files: Files) {
  const m = machine(inFolder(SKILLS, files));
  const { skills, broken, errors, warnings } = loadCallables({ scope: "user", dir: m.path("~/.loadout") });
  const stable = (name: string) => skills.get(name)!.versions[0];
  return { m, skills, broken, errors, warnings, stable, names: [...skills.keys()].sort() };
}

test("a folder, a keyed file and a lone file each declare a skill, and a helper does not", () => {
  const { m, names, errors, stable, skills } = load({
    "web-search/skill.yaml":
      "module: web_search\nversion: 1.10\nconfig: { top: 1.0, none: null }\nrequires: { commands: [jq] }",
    "web-search/web_search.py": CODE,
    "web-search/SKILL.md":
      "---\nname: web-search\ndescription: Searches.\ndependencies: { commands: [git] }\n---\nText",
    "more.yaml": "shell: { command: sh run.sh 'a b' }\nnamed: { module: skills.inner }\nscript: { module: tool }",
    "inner.py": CODE,
    "tool.mjs": "",
    "lone.py": '"""Of the module."""\nclass Lone(loadout.Skill):\n    async def execute(self): ...\n',
    "helper.py": '# class No(Skill):\nTEXT = """\nclass Nor(Skill):\n    def execute(self): ...\n"""\n',
    "base.py": "class Base(Skill):\n    def fetch(self): ...\n",
    "exported/SKILL.md": "---\nname: exported\ndescription: d\n---\nText",
    "exported/skill.yaml": "input: { type: object }",
    "node_modules/skill.yaml": "nonsense: 1",
  });
  expect(errors).toEqual([]);
  expect(names).toEqual(["lone", "named", "script", "shell", "web-search"]);
  expect(stable("web-search")).toMatchObject({
    type: "python",
    version: "1.10",
    config: { top: 1, none: null },
    requires: { commands: ["jq", "git"] },
  });
  expect(stable("shell")).toMatchObject({ type: "subprocess", command: ["sh", "run.sh", "a b"] });
  expect(stable("named").entry).toBe(m.path(`${SKILLS}/inner.py`));
  expect(stable("script").type).toBe("node");
  expect(["web-search", "lone"].map((name) => skills.get(name)!.description)).toEqual(["Searches.", "Of the module."]);
});

const LONE = `from loadout import Skill

class Fetch(Skill):
\t"""Fetches a page,
\tand no more.

\tNot this."""
\tdependencies: list[str] = ("mcp://browser",  # why
\t    'api://' "llm",)
\tinput = {"required": ["url"], "properties": {"url": {"pattern": r"^\\w+", "default": None}, "n": {"minimum": -1_0}}}
\ttimeout = 30
\tversion = compute()

\tdef execute(self, url):
\t\tdependencies = ["api://not-these"]
`;

test.each([
  ["as it is", LONE],
  ["with a BOM and CRLF", `\uFEFF${LONE.replaceAll("\n", "\r\n")}`],
])("a lone file's literal attributes are read as text, %s", (_how, text) => {
  const { stable, skills } = load({ "fetch.py": text });
  expect(skills.get("fetch")!.description).toBe("Fetches a page, and no more.");
  expect(stable("fetch")).toMatchObject({
    dependencies: [
      { kind: "mcp", name: "browser" },
      { kind: "api", name: "llm" },
    ],
    input: { required: ["url"], properties: { url: { pattern: "^\\w+", default: null }, n: { minimum: -10 } } },
    timeout: 60_000,
    version: "1",
  });
});

test("a declaration of the same name is laid over a lone file's attributes", () => {
  const { stable, names } = load({ "web_fetch.py": LONE, "all.yaml": "web-fetch: { timeout: 5, dependencies: [] }" });
  expect(names).toEqual(["web-fetch"]);
  expect(stable("web-fetch")).toMatchObject({ timeout: 5, dependencies: [], input: { required: ["url"] } });
});

test("text that is never closed is read in one pass", () => {
  for (const piece of ['"""x\\', "'\\", "((", "class A(Skill):\n"])
    expect(skillClassesIn(`Skill\n${piece.repeat(30_000)}`)).toEqual([]);
});

test("a canary overrides the keys that it has", () => {
  const { skills } = load({
    "a/skill.yaml": "config: { x: 1, y: 1 }\ntimeout: 9\ncanary: { weight: 10%, module: next.mjs, config: { y: 2 } }",
    "a/main.py": CODE,
    "a/next.mjs": "",
  });
  expect(skills.get("a")!.versions).toMatchObject([
    { version: "1", weight: 0.9, type: "python", config: { x: 1, y: 1 } },
    { version: "canary", weight: 0.1, type: "node", config: { x: 1, y: 2 }, timeout: 9 },
  ]);
});

test.each([
  ["timeout: 5\ndependancies: []", 2, /unknown key "dependancies" Did you mean "dependencies"/],
  ["permissions:\n  network: [https://example.com/a]", 2, /should be a host name/],
  ["dependencies:\n  - api://a\n  - playwright", 3, /"playwright" is not a dependency/],
  ["timeout: 0", 1, /timeout should be a whole number of milliseconds/],
  ["type: subprocess", 1, /needs a command/],
  ["type: node\nmodule: main.py", 2, /main.py is no node module/],
  ["command: [sh]\nmodule: main", 2, /module does not go with a subprocess skill/],
  ["input:\n  type: string", 2, /input.type should be object/],
  ["cache: sometimes", 1, /true, false or a number of seconds/],
  ["timeout: 1\ncanary: { version: 2 }", 2, /the canary has no weight/],
  ["canary:\n  weight: 1%\n  version: 1", 3, /stable version's name/],
  ["env: { A: [1 }", 1, /bracket/],
])("%j is refused with its line, and the rest is read", (text, line, message) => {
  const { broken, names } = load({ "bad/skill.yaml": text, "bad/main.py": CODE, "good.py": CODE });
  const problem = broken.get("bad")!;
  expect(`${problem.message} ${problem.hint}`).toMatch(message);
  expect(problem).toMatchObject({ line, path: expect.stringMatching(/bad.skill\.yaml$/) });
  expect(names).toEqual(["good"]);
});

test("a file that a faulty declaration names does not run without it", () => {
  const { names, broken } = load({
    "a.yaml": "first:\n  module: one\n  timeout: [",
    "b.yaml": "second: { module: two, timeut: 1 }",
    "one.py": CODE,
    "two.py": CODE,
  });
  expect([names, [...broken.keys()].sort()]).toEqual([[], ["first", "second"]]);
});

test("names that clash, computed dependencies and two classes in a lone file are reported", () => {
  const { errors, warnings, names } = load({
    "a.yaml": "my-skill: { command: [a] }\nMy_Skill: { command: [b] }",
    "computed.py": CODE.replace("calls = 0", "dependencies = ['api://' + NAME]"),
    "two.py": CODE + CODE.replace("Main", "Other"),
  });
  expect(names).toEqual([]);
  expect(errors).toMatchObject([
    { message: expect.stringContaining("is also declared in") },
    { message: "dependencies is not a literal", line: 6 },
  ]);
  expect(warnings).toMatchObject([{ message: expect.stringContaining("2 Skill classes") }]);
});

test("with no `input`, the signature of `execute` describes one", () => {
  const parameters = "url: str, top=5, tags: Optional[list[str]] = None, deep: bool | None = None, odd=f(1, 2), **more";
  const code = `class Main(Skill):\n    def execute(self, ${parameters}): ...\n`;
  const { stable } = load({ "lone.py": code, "stated/main.py": code, "stated/skill.yaml": "input: { required: [a] }" });
  expect(stable("lone").input).toEqual({
    type: "object",
    required: ["url"],
    properties: {
      url: { type: "string" },
      top: { type: "number", default: 5 },
      tags: { type: "array", items: {} },
      deep: { type: "boolean" },
      odd: {},
    },
  });
  expect(stable("stated").input).toEqual({ type: "object", required: ["a"] });
});

test("a lone file's class may build on another of the file's, and on Skill by another name", () => {
  const code = `from loadout import Skill as Base
class Common(Base):
    dependencies = ["api://a"]
    version = "1"
class Main(Common):
    version = "2"
    def execute(self): ...`;
  expect(load({ "lone.py": code }).stable("lone")).toMatchObject({ version: "2", dependencies: [{ name: "a" }] });
});
