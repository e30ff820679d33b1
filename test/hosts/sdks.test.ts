import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { ERROR_TYPES, errorJson, RunError } from "../../src/system/run-errors.ts";
import { failureOf } from "../support/failures.ts";
import { CLI } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { EVALUATING, python, rig } from "./support.ts";

const { m, skill } = rig();
const TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
const MESSAGES = [{ role: "user", content: "hi" }];
const ANSWERS = {
  "api.chat": {
    choices: [{ message: { content: "hello", tool_calls: [{ function: { name: "f" } }] } }],
    usage: { total_tokens: 7 },
  },
  "api.request": { status: 201, headers: {}, text: '{"a":1}' },
  "mcp.call": { text: "page" },
  "skill.call": [1],
  "prompt.render": { text: "rendered", messages: MESSAGES },
  "tokens.count": { tokens: 3 },
  "cache.get": { found: false },
};

describeWith(["/usr/bin/python3"], "both SDKs", () => {
  const skills = {
    python: skill(EVALUATING.python, { env: { PASS: "correct horse battery" } }),
    node: skill(EVALUATING.node, { env: { PASS: "correct horse battery" } }),
  };

  describe.each(["python", "node"] as const)("%s", (type) => {
    const it = skills[type];
    const either = (inPython: string, inNode: string) => ({ code: type === "python" ? inPython : inNode });

    test.each([
      [
        `r = get_api_client("a").chat.completions.create(model="m", messages=${JSON.stringify(MESSAGES)})\nm = r.choices[0].message\nreturn [m.content, m.tool_calls[0].function.name, r.model_dump()["usage"]["total_tokens"] + r.usage.total_tokens, m.refusal]`,
        `const r = await sdk.get_api_client("a").chat.completions.create({ model: "m", messages: ${JSON.stringify(MESSAGES)} }); const m = r.choices[0].message; return [m.content, m.tool_calls[0].function.name, 2 * r.usage.total_tokens, m.refusal]`,
        ["api.chat", { api: "a", request: { model: "m", messages: MESSAGES } }],
        ["hello", "f", 14, null],
      ],
      [
        `r = self.get_api_client("a").post("/x", json={"b": 2})\nreturn [r.status_code, r.raise_for_status().json()]`,
        `const r = await this.getApiClient("a").post("/x", { json: { b: 2 } }); return [r.status, r.raiseForStatus().json()]`,
        ["api.request", { api: "a", method: "POST", path: "/x", json: { b: 2 } }],
        [201, { a: 1 }],
      ],
      [
        `return get_mcp_client(capability="web").call("open", {"url": "u"})`,
        `return this.get_mcp_client({ capability: "web" }).call("open", { url: "u" })`,
        ["mcp.call", { server: "web", tool: "open", arguments: { url: "u" } }],
        { text: "page" },
      ],
      [
        `return get_skill_client("s").execute(input=1, self=2)`,
        `return sdk.getSkillClient("s").execute({ input: 1, self: 2 })`,
        ["skill.call", { skill: "s", input: { input: 1, self: 2 } }],
        [1],
      ],
      [
        `return self.render_prompt("p", name="Ada")`,
        `return this.render_prompt("p", { name: "Ada" })`,
        ["prompt.render", { name: "p", values: { name: "Ada" } }],
        "rendered",
      ],
      [
        `return count_tokens("x", model="m")`,
        `return sdk.count_tokens("x", "m")`,
        ["tokens.count", { text: "x", model: "m" }],
        3,
      ],
      [`return cache.get("k", 5)`, `return sdk.cache.get("k", 5)`, ["cache.get", { key: "k" }], 5],
      [
        `self.cache.set("k", None, ttl=9)`,
        `await this.cache.set("k", null, { ttl: 9 })`,
        ["cache.set", { key: "k", value: null, ttl: 9 }],
        null,
      ],
    ])("calls back: %#", async (inPython, inNode, request, result) => {
      const asked = [];
      const callback = async (method, params) => (asked.push([method, params]), ANSWERS[method] ?? {});
      expect(await it.call(either(inPython, inNode), { callback })).toEqual(result);
      expect(asked.at(-1)).toEqual(request);
    });

    test("answers reach their askers, in whatever order they come", async () => {
      const held = [];
      const callback = (_, { key }) =>
        new Promise((done) => {
          if (held.unshift(() => done({ found: true, value: key })) === 4) for (const answer of held) answer();
        });
      const code = either(
        `from concurrent.futures import ThreadPoolExecutor\nreturn list(ThreadPoolExecutor(4).map(cache.get, "abcd"))`,
        `return Promise.all([..."abcd"].map((key) => sdk.cache.get(key)))`,
      );
      expect(await it.call(code, { callback })).toEqual([..."abcd"]);
    });

    test.each(ERROR_TYPES)("%s can be caught, and passes through whole", async (name) => {
      const cause = new RunError("APIError", "connection refused");
      const sent = new RunError(name, "it broke", {
        transient: true,
        data: { a: [1] },
        hint: "Mend it.",
        path: "/p",
        cause,
      });
      const callback = () => Promise.reject(sent);
      const catching = either(
        `try: cache.get("k")\nexcept ${name} as e: return [e.data, e.transient, type(e.__cause__).__name__]`,
        `return sdk.cache.get("k").catch((e) => e instanceof sdk.${name} && [e.data, e.transient, e.cause.name])`,
      );
      expect(await it.call(catching, { callback })).toEqual([{ a: [1] }, true, "APIError"]);
      const passed = await it.failure(either(`cache.get("k")`, `await sdk.cache.get("k")`), { callback });
      expect(errorJson(passed)).toEqual(errorJson(sent));
    });

    test.each([
      [
        `raise SkillError("busy", transient=True)`,
        `throw new sdk.SkillError("busy", { transient: true })`,
        { name: "SkillError", transient: true },
      ],
      [`import not_there`, `require("not_there")`, { name: "MissingDependencyError", data: { module: "not_there" } }],
      [
        `import subprocess\nsubprocess.run(["not-there"])`,
        `require("child_process").execFileSync("not-there")`,
        { name: "MissingDependencyError", data: { program: "not-there" } },
      ],
      [`open("/not/there")`, `require("fs").readFileSync("/not/there")`, { name: "SkillError", transient: false }],
      [`return float("nan")`, `return 1n`, { name: "SkillError", message: expect.stringContaining("not JSON") }],
      [`cache.set("k", object())`, `await sdk.cache.set("k", 1n)`, { name: "InvalidInputError" }],
      [
        `raise SystemExit(2)`,
        `await new Promise(() => setTimeout(() => [].x.y))`,
        { message: expect.stringMatching(/^(SystemExit|TypeError)/) },
      ],
      [
        `print("last words", file=sys.stderr)\nos._exit(3)`,
        `console.error("last words"); process.exit(3)`,
        { name: "SkillError", message: expect.stringMatching(/code 3.*last words/), data: { ended: true } },
      ],
    ])("fails: %s", async (inPython, inNode, expected) => {
      expect(await it.failure(either(inPython, inNode))).toMatchObject(expected);
    });

    test("whatever it prints goes to its own call's span, masked", async () => {
      const run = it.begin();
      const code = either(
        `import subprocess\nprint('{"jsonrpc":"2.0","id":1,"result":0}')\nprint(os.environ["PASS"], "${TOKEN}")\nlogger.warning("%d left", 2)\nsubprocess.run("cat; printf child", shell=True)\nos.write(1, b"-raw")\nreturn "é😀"`,
        `console.log('{"jsonrpc":"2.0","id":1,"result":0}'); console.log(process.env.PASS, "${TOKEN}"); this.logger.warn("%d left", 2);
         require("child_process").execSync("cat; printf child", { stdio: "inherit" }); require("fs").writeSync(1, "-raw"); return "é😀"`,
      );
      expect(await it.call(code, { run })).toBe("é😀");
      const logs = it.records
        .filter(({ span_id }) => span_id === run.span.id)
        .map(({ level, message }) => `${level} ${message}`);
      expect(logs.sort()).toEqual([
        "info ******** ********",
        "info child-raw",
        'info {"jsonrpc":"2.0","id":1,"result":0}',
        "warning 2 left",
      ]);
      expect(run.span.fields.memory_bytes).toBeGreaterThan(1e6);
      expect(run.span.fields.pid).toBe(await it.call(either("return os.getpid()", "return process.pid")));
    });

    test("a flood of output is cut", async () => {
      it.records.length = 0;
      await it.call(
        either(
          `print("x" * 99999)\nfor n in range(3000): logger.info(n)`,
          `console.log("x".repeat(99999)); for (let n = 0; n < 3000; n++) sdk.logger.info(n)`,
        ),
      );
      expect(it.records).toHaveLength(1001);
      expect(Math.max(...it.logs().map((line) => line.length))).toBeLessThan(4002);
    });

    test("its environment is scrubbed", async () => {
      const names = await it.call(either("return list(os.environ)", "return Object.keys(process.env)"));
      expect(names.filter((name) => !/^(PYTHON|LC_CTYPE|LOADOUT_PROCESS_TREE)/.test(name)).sort()).toEqual([
        "HOME",
        "LOADOUT_PROJECT",
        "PASS",
        "PATH",
      ]);
    });
  });

  test("Python: the SDK works at import, in __init__ and in an async execute", async () => {
    const it = skill({
      "json.py": `\uFEFFimport asyncio, json\r\nfrom loadout.skill import Skill, render_prompt\r\nAT_IMPORT = render_prompt("a")\r
class Base(Skill):\r\n\tpass\r\nclass It(Base):\r\n\tdef __init__(self):\r\n\t\tself.seen = [AT_IMPORT, self.render_prompt("b"), self.config["n"]]\r
\tasync def execute(self, word):\r\n\t\tawait asyncio.sleep(0)\r\n\t\treturn json.dumps([*self.seen, word])\r\n`,
    });
    const options = { config: { n: 1 }, callback: async (_, { name }) => ({ text: name }) };
    await it.load(options);
    expect(await it.call({ word: "w" }, options)).toBe('["a", "b", 1, "w"]');
    expect(await it.call({ word: "w" }, { ...options, config: { n: 2 } })).toBe('["a", "b", 2, "w"]');
    expect(await it.failure({ other: 1 }, options)).toMatchObject({
      name: "InvalidInputError",
      message: expect.stringContaining("other"),
    });
  });

  test("Python: bytecode is neither read nor written, and the imported files are listed", async () => {
    const it = skill(
      { "pack/main.py": python("return helper.N", "from . import helper"), "pack/helper.py": "N = 1" },
      { module: "pack.main" },
    );
    const helper = `${it.spec.folder}/pack/helper.py`;
    utimesSync(helper, 1, 1);
    execFileSync("/usr/bin/python3", ["-m", "py_compile", helper]);
    m.write({ [helper]: "N = 2" });
    utimesSync(helper, 1, 1);
    const before = m.snapshot("~/.loadout");
    expect(await it.call()).toBe(2);
    expect(m.snapshot("~/.loadout")).toEqual(before);
    expect((await it.load()).files).toEqual([`${it.spec.folder}/pack/main.py`, helper]);
  });

  test.each([
    [
      "main.py",
      python(`try: {}["k"]\nexcept KeyError as e: raise ValueError("bad") from e`),
      "ValueError: bad",
      7,
      "KeyError: 'k'",
    ],
    [
      "main.ts",
      `import { Skill } from "loadout/skill";\ninterface A {\n  a: 1;\n}\nexport default class extends Skill {\n  execute(_: A) { throw new RangeError("bad", { cause: new Error("why") }); }\n}`,
      "RangeError: bad",
      6,
      "Error: why",
    ],
    ["main.py", "\ndef (", "SyntaxError", 2, undefined],
    ["main.ts", "\nlet a: = 1", "SyntaxError", 2, undefined],
    ["main.mjs", "\nlet a = = 1", "SyntaxError", 2, undefined],
  ])("an exception in %s has its class, place and cause: %#", async (file, code, message, line, cause) => {
    const it = skill({ [file]: code });
    const error = await it.failure();
    expect(errorJson(error)).toMatchObject({ type: "SkillError", path: `${it.spec.folder}/${file}`, line });
    expect(error.message).toContain(message);
    expect(error.cause?.message).toBe(cause);
  });

  test.each([
    [{ "main.py": `${python("pass")}class Other(Skill): pass` }, {}, "ConfigError", "several Skill classes: It, Other"],
    [{ "main.py": python("pass") }, { class: "Typo" }, "ConfigError", "no class Typo"],
    [{ "main.py": "" }, { module: "typo" }, "MissingDependencyError", "no module typo"],
    [{ "main.py": "" }, { python: "python9" }, "MissingDependencyError", "needs python9"],
    [{ "main.mjs": "export const a = 1" }, {}, "ConfigError", "no Skill class"],
    [{ "main.mjs": 'import "left-out"' }, {}, "MissingDependencyError", "cannot import left-out"],
  ])("does not load: %#", async (code, more, name, message) => {
    expect(await failureOf(skill(code, more).load())).toMatchObject({
      name,
      message: expect.stringContaining(message),
    });
  });
});

test.each([
  {
    "main.cjs": `const { Skill } = require("loadout/skill"); module.exports = class extends Skill { execute = () => require("./n.ts").n }`,
    "n.ts": "export const n: number = 1",
  },
  {
    "main.js": `import { Skill } from "loadout/skill"; import { n } from "./n.js"; export class A extends Skill { execute = () => n }`,
    "n.js": "exports.n = 1",
  },
  {
    "main.ts": `import { Skill } from "loadout/skill"; import { N } from "./n"; export class A extends Skill { execute = () => N.One }`,
    "n.ts": "export enum N { One = 1 }",
  },
])("Node loads %# with nothing installed", async (code: any) => {
  const it = skill(code);
  expect(await it.call()).toBe(1);
  expect((await it.load()).files).toContain(`${it.spec.folder}/${Object.keys(code)[0]}`);
});

test("`loadout/skill` has types", () => {
  const root = dirname(dirname(CLI));
  mkdirSync(m.path("node_modules"));
  symlinkSync(root, m.path("node_modules/loadout"));
  m.write({
    "typed.mts": `import { APIError, Skill } from "loadout/skill";
      export class A extends Skill<{ q: string }> {
        async execute({ q }: { q: string }): Promise<boolean> {
          // @ts-expect-error It is a string.
          const wrong: number = await this.render_prompt(q);
          return new APIError(String(wrong)).transient;
        }
      }`,
  });
  const args = [
    join(root, "node_modules/typescript/bin/tsc"),
    ..."--strict --noEmit --module nodenext typed.mts".split(" "),
  ];
  expect(execFileSync(process.execPath, args, { cwd: m.project, encoding: "utf8" })).toBe("");
});
