import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { skill, token } from "../support/items.ts";
import { type Files, machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";

const inHub = (files: Files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`~/.loadout/${name}`, text]));

const HOSTILE = "a \"b\" 'c' \"\"\" ''' \\ \\n \\N{x} `d` ${process.exit(3)} {e} */ </script> \u2028 中文 😀 \\";
const ODD_NAMES = [
  "class",
  "2fa",
  "then",
  "json",
  "list",
  "__proto__",
  "call-skill",
  "a-b",
  "a_b",
  "a.b",
  "中文",
  "x".repeat(70),
];

const SEARCH_INPUT = `type: python
input:
  type: object
  required: [query, from]
  properties:
    query: { type: string }
    from: { type: integer, minimum: 1.0 }
    "max-results": { type: [integer, "null"] }
    __proto__: { type: string }
    order: { enum: [new, 'o"ld'] }
    sites: { type: array, items: { type: string } }
`;

const HUB = inHub({
  "skills/web-search/SKILL.md": `---\nname: web-search\ndescription: ${JSON.stringify(HOSTILE)}\ntrigger: [look up, 搜索]\ntags: [web]\n---\n\n${HOSTILE}\n\tSecond line\n`,
  "skills/web-search/skill.yaml": SEARCH_INPUT,
  ...Object.fromEntries(ODD_NAMES.map((name, index) => [`skills/${name}/SKILL.md`, skill(name, `Body ${index}.`)])),
});

test("both APIs get valid, distinct names, trigger phrases and the declared input", () => {
  const m = machine(HUB);
  const openai = JSON.parse(m.run("export --format openai").stdout);
  const functions = openai.map((tool: any) => tool.function);
  expect(openai.map((tool: any) => tool.type)).toEqual(Array(13).fill("function"));
  expect(new Set(functions.map(({ name }: any) => name)).size).toBe(13);
  for (const { name } of functions) expect(name).toMatch(/^[a-zA-Z0-9_-]{1,64}$/);
  expect(functions.find(({ name }: any) => name === "a-b").description).toContain("a-b");
  expect(functions[0].parameters).toMatchObject({ type: "object", required: ["request"] });

  const [search, other] = m.json("export --format anthropic --tag WEB");
  expect(other).toBeUndefined();
  expect(Object.keys(search)).toEqual(["name", "description", "input_schema"]);
  expect(search.description).toBe(`${HOSTILE} Triggers: "look up", "搜索".`);
  expect(search.input_schema.properties.from).toEqual({ type: "integer", minimum: 1 });
  expect(m.json("export skill/web-search --format openai-responses")).toEqual([
    {
      type: "function",
      name: "web-search",
      description: search.description,
      parameters: search.input_schema,
      strict: false,
    },
  ]);
});

test("a bad skill is named with its line and stops no other; a long description is cut", () => {
  const m = machine(
    inHub({
      "loadout.yaml": "items:\n  skill/off: { enabled: false }\n",
      "skills/off/SKILL.md": skill("off"),
      "skills/bad/SKILL.md": skill("bad"),
      "skills/bad/skill.yaml": "type: node\ninput:\n  type: string\n",
      "skills/leak/SKILL.md": skill("leak", `Use ${token()}.`),
      "skills/long/SKILL.md": `\uFEFF---\r\nname: long\r\ndescription: ${"😀".repeat(600)}\r\n---\r\nText\r\n`,
    }),
  );
  const { code, stdout, stderr } = m.run("export --format anthropic");
  expect(code).toBe(1);
  expect(JSON.parse(stdout).map(({ name }: any) => name)).toEqual(["leak", "long"]);
  expect(JSON.parse(stdout)[1].description).toBe(`${"😀".repeat(511)}…`);
  expect(stderr).toMatch(/bad\/skill.yaml:3: input.type should be object/);
  expect(stderr).toContain("skill/long: description: it was cut");
  const module = m.run("export skill/leak skill/off --format python");
  expect(module.stdout).toContain("def off(");
  expect(module.output).not.toContain(token());
  expect(module.stderr).toContain("skill/leak was left out");
});

test("an output is never replaced without --force, nor put into the hub", () => {
  const m = machine({ ...inHub({ "skills/a/SKILL.md": skill("a"), "rules/r.md": "Rule" }), "tools.json": "mine" });
  expect(m.json("export --format openai --out tools.json", 1).errors[0].hint).toContain("--force");
  expect(m.read("tools.json")).toBe("mine");
  expect(m.json("export --format openai --out tools.json --force")).toMatchObject({
    path: m.path("tools.json"),
    exported: [{ item: "skill/a", name: "a" }],
  });
  expect(JSON.parse(m.read("tools.json"))).toHaveLength(1);
  const misuses = [
    "--format openai --force --out ~/.loadout/rules/r.md",
    "rule/r --format python",
    "skill/b --format python",
    "--format go",
    "skill/a",
  ];
  for (const args of misuses) expect(m.run(`export ${args}`).code, args).toBe(2);
  expect(m.json("export --format python --tag none", 1).errors[0].message).toContain("no skill with the tag none");
});

const ANSWER = `${HOSTILE}\n\tSecond line\n\nInput:\n{\n  "query": "中",\n  "from": 2\n}`;

test("the TypeScript module passes strict type checks, and gives each text back as it was", () => {
  const m = machine(HUB);
  m.json("export --format typescript --out skills.ts");
  m.write({
    "use.ts": `import { webSearch } from "./skills";
webSearch({ query: "a", from: 1, order: 'o"ld', sites: ["b"], "max-results": null });
// @ts-expect-error
webSearch({ query: 1, from: 1 });
`,
    "tsconfig.json": JSON.stringify({
      compilerOptions: { strict: true, noEmit: true, types: [], lib: ["es2020"], module: "preserve" },
    }),
    "skills.mjs": transformSync(m.read("skills.ts"), { loader: "ts" }).code,
    "run.mjs": `const m = await import("./skills.mjs");
const failure = (call) => { try { call(); } catch (error) { return error.message; } };
const { callSkill, webSearch, skills, openaiTools, anthropicTools, ...others } = m;
console.log(JSON.stringify({
  openaiTools, anthropicTools,
  answers: [webSearch({ query: "中", from: 2 }), callSkill("web-search", '{"query": "中", "from": 2}')],
  others: Object.values(others).map((call) => call({ request: "" }).split("\\n")[0]),
  failures: [failure(() => callSkill("constructor")), failure(() => callSkill("web-search", { query: "" }))],
}));`,
  });
  const node = (...args: string[]) => execFileSync(process.execPath, args, { cwd: m.project, encoding: "utf8" });
  expect(node(fileURLToPath(new URL("../../node_modules/typescript/bin/tsc", import.meta.url)))).toBe("");
  const result = JSON.parse(node("run.mjs"));
  expect(result.answers).toEqual([ANSWER, ANSWER]);
  expect(result.others.sort()).toEqual(ODD_NAMES.map((_, index) => `Body ${index}.`).sort());
  expect(result.failures).toEqual(['there is no skill "constructor"', "web-search needs from"]);
  expect(JSON.stringify(result.openaiTools)).toBe(JSON.stringify(m.json("export --format openai")));
  expect(result.anthropicTools).toEqual(m.json("export --format anthropic"));
});

describeWith(["python3"], "the Python module", () => {
  test("is imported with warnings as errors, and gives each text back as it was", () => {
    const m = machine(HUB);
    m.json("export --format python --out skills.py");
    const script = `import inspect, json, typing, skills
functions = {name: one for name, one in vars(skills).items() if inspect.isfunction(one) and one.__module__ == "skills"}
search, call = functions.pop("web_search"), functions.pop("call_skill")
print(json.dumps({
  "openai": skills.OPENAI_TOOLS, "anthropic": skills.ANTHROPIC_TOOLS, "doc": search.__doc__,
  "answers": [search(query="\\u4e2d", arg_from=2), call("web-search", '{"query": "\\\\u4e2d", "from": 2}')],
  "others": [one(request="").split("\\n")[0] for one in functions.values()],
  "isTyped": typing.get_type_hints(search)["sites"] == typing.Optional[list[str]],
}))`;
    const result = JSON.parse(
      execFileSync("python3", ["-B", "-W", "error", "-c", script], { cwd: m.project, encoding: "utf8" }),
    );
    expect(result.answers).toEqual([ANSWER, ANSWER]);
    expect(result.others.sort()).toEqual(ODD_NAMES.map((_, index) => `Body ${index}.`).sort());
    expect(result.doc).toContain(HOSTILE);
    expect(result.isTyped).toBe(true);
    expect(result.openai).toEqual(m.json("export --format openai"));
    expect(result.anthropic).toEqual(m.json("export --format anthropic"));
  });
});
