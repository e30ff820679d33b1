import { afterAll, expect, test } from "vitest";
import { testSkill } from "../../src/runtime/skills/test.ts";
import { SCRIPTED } from "../gateway/support.ts";
import { Upstream } from "../proxy/upstream.ts";
import { Machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { callerOn, SETTINGS, skill, SKILLS, UNBOXED } from "./support.ts";

const [declared, other] = await Promise.all([new Upstream("declared").listen(), new Upstream("other").listen()]);
afterAll(() => [declared, other].forEach((upstream) => upstream.close()));

const server = (key: string, weight: number) =>
  JSON.stringify({ command: process.execPath, args: [SCRIPTED], env: { KEY: key }, capabilities: ["tell"], weight });

const SCHEMA = {
  required: ["query"],
  additionalProperties: false,
  properties: {
    query: { type: "string", pattern: "^(a+)+$|^q" },
    top: { type: "integer", minimum: 1, default: 5 },
    pages: { type: "array", items: { required: ["url"], properties: { deep: { default: false } } } },
  },
};
const CHAT = 'get_api_client("llm").chat.completions.create(model="m", messages=[{"role": "user", "content": "hi"}])';
const USES_ALL = 'dependencies: ["api://llm", "mcp://one"]\nexamples: [{ server: true }, {}]';

const m = new Machine({
  [SETTINGS]: `${UNBOXED}models: { away: [other/m] }`,
  "~/.loadout/api/all.yaml": `llm: { type: openai-compatible, base_url: "${declared.url}" }\nother: { type: openai-compatible, base_url: "${other.url}" }`,
  "~/.loadout/mcp/all.yaml": `one: ${server("one", 1)}\ntwo: ${server("two", 1000)}`,
  "~/.loadout/prompts/all.yaml": "greet: { task: greet.j2, parameters: [who], model: other/m }",
  "~/.loadout/prompts/greet.j2": "Hello {{ who }}",
  ...skill(
    "echo",
    `input: ${JSON.stringify(SCHEMA)}\nconfig: { a: 1 }\nenv: { R: "\${REGION:-eu}" }`,
    'return [given, self.config, os.environ["R"]]',
  ),
  ...skill(
    "runs",
    'dependencies: ["api://llm", "mcp://one", "skill://echo"]',
    'import loadout._link as link\nreturn eval(given["code"])',
  ),
  ...skill("needy", "requires: { commands: [sh, no-such-program], paths: [data.csv] }", "return 1"),
  ...skill("unset", "env: { A: '${NOT_SET}' }", "return 1"),
  ...skill("above", 'dependencies: ["skill://needy"]', "return 1"),
  ...skill("slow", "timeout: 100", "import time\ntime.sleep(30)"),
  ...skill(
    "flaky",
    "retries: 1",
    'key = given["key"]\ncache.set(key, cache.get(key, 0) + 1)\nif cache.get(key) <= given["fails"]:\n    raise APIError(f"try {cache.get(key)}", transient=given["transient"])\nreturn cache.get(key)',
  ),
  ...skill(
    "split",
    "canary: { weight: 30%, version: 2, config: { next: true } }",
    'return self.config.get("next", False)',
  ),
  ...skill(
    "careful",
    USES_ALL,
    `if cache.get("seen"): raise Exception("a case saw another's cache")\ncache.set("seen", True)\ntry:\n    if given: get_mcp_client("one").call("echo", {})\n    ${CHAT}\nexcept (MCPError, APIError, TokenLimitExceededError):\n    return "fallback"`,
  ),
  ...skill(
    "half",
    'dependencies: ["mcp://one"]\nexamples: [{}]',
    'if "seen" in cache: return "duplicate"\ncache.set("seen", True)\none = get_mcp_client("one")\ntry:\n    one.call("echo")\nexcept MCPError:\n    return "fallback"\none.call("echo")',
  ),
  [`${SKILLS}/keyed.yaml`]: "rooted: { command: [sh, skills/once.sh] }\nother: { module: skills.claimed }",
  [`${SKILLS}/deep.yaml`]: "deep: { command: [sh, skills/deep.sh] }",
  [`${SKILLS}/deep.sh`]: `read -r _; echo '{"id":1,"result":${"[".repeat(20_000)}${"]".repeat(20_000)}}'`,
  [`${SKILLS}/once.sh`]: `read -r _; echo '{"id":1,"result":"found"}'`,
  [`${SKILLS}/claimed.py`]: "from loadout.sdk import Skill\nclass It(Skill):\n    def execute(self): ...",
  [`${SKILLS}/idle.py`]: "class It(Skill):\n    def run(self): ...",
  ...skill("files", "permissions: { write: [out, logs/report.txt] }", 'open(given["path"], "w").write("new")'),
  ...skill(
    "careless",
    'dependencies: ["api://llm"]\ninput: { examples: [{}] }',
    `try:\n    ${CHAT}\nexcept APIError:\n    pass`,
  ),
});

describeWith(["python3"], "a call", () => {
  const { runtime, call, result, failure } = callerOn(m);
  const ask = (code: string) => result("runs", { code });

  test("gets its input with the defaults, its config and its variables", async () => {
    expect(await result("Echo", { query: "q", pages: [{ url: "u" }] })).toEqual([
      { query: "q", top: 5, pages: [{ url: "u", deep: false }] },
      { a: 1 },
      "eu",
    ]);
  });

  test.each([
    [{}, "query", '"query" is missing'],
    [{ query: 1 }, "query", '"query" should be string, not number'],
    [{ query: "q", top: 0 }, "top", '"top": 0 is less than 1'],
    [{ query: "q", pages: [{ url: 1 }, {}] }, "pages.1.url", '"pages.1.url" is missing'],
    [{ query: "q", tpo: 1 }, "tpo", '"tpo" is not a field that it takes'],
    [[], undefined, "the input should be object, not array"],
  ])("refuses the input %j by its field", async (input, field, reason) => {
    const message = `the input of skill/echo is wrong: ${reason}`;
    expect(await failure("echo", input)).toMatchObject({ name: "InvalidInputError", message, data: { field } });
  });

  test("gives up on a pattern that would take for ever, and on endless nesting", async () => {
    const nested = JSON.parse(`{"pages":${"[".repeat(5000)}${"]".repeat(5000)}}`);
    expect(await failure("echo", nested)).toMatchObject({ name: "LimitError" });
    expect(await failure("deep")).toMatchObject({
      name: "LimitError",
      message: expect.stringContaining("1000 levels"),
    });
    expect(await failure("echo", { query: `${"a".repeat(60)}!` })).toMatchObject({ name: "LimitError" });
  });

  test("names what is missing before anything starts, and the chain to it", async () => {
    const before = runtime.shared.hosts.size;
    const data = { commands: ["no-such-program"], paths: [m.path("data.csv")] };
    expect(await failure("needy")).toMatchObject({ name: "MissingDependencyError", data });
    expect(await failure("unset")).toMatchObject({
      name: "MissingDependencyError",
      message: expect.stringContaining("NOT_SET is not set"),
    });
    const chain = ["skill/above", "skill/needy"];
    expect(await failure("above")).toMatchObject({ name: "DependencyNotReadyError", data: { chain } });
    expect(runtime.shared.hosts.size).toBe(before);
    m.write({ "data.csv": "" });
    m.edit(`${SKILLS}/needy/skill.yaml`, ", no-such-program", "");
    expect(await result("above")).toBe(1);
  });

  test("is tried again only after a transient error, and not after a timeout", async () => {
    expect(await call("flaky", { key: "a", fails: 1, transient: true })).toMatchObject({
      result: 2,
      warnings: ["skill/flaky was run again after APIError"],
    });
    expect((await failure("flaky", { key: "b", fails: 9, transient: true })).message).toContain("try 2");
    expect((await failure("flaky", { key: "c", fails: 9, transient: false })).message).toContain("try 1");
    expect(await failure("slow")).toMatchObject({ name: "SkillTimeoutError" });
  });

  test("reaches what it declared", async () => {
    expect(await ask(`${CHAT}.choices[0].message.content`)).toBe("declared");
    expect(await ask('get_skill_client("ECHO").call({"query": "q"})[0]')).toEqual({ query: "q", top: 5 });
    expect(await ask('render_prompt("greet", who="you")')).toBe("Hello you");
    expect(await ask('count_tokens("one two")')).toBeGreaterThan(0);
    const whole = await ask('get_mcp_client("one").call("whole", {})');
    expect(whole).toMatchObject({ text: "one", not: "as the output schema says" });
  });

  test("finds a subprocess's script from the hub's root too", async () => {
    expect(await result("rooted")).toBe("found");
  });

  test.each([
    ["claimed", "is the module of skill/other"],
    ["idle", "one class that has `execute`"],
    ["other", "from loadout import Skill"],
  ])("of %s says why it cannot run", async (name, words) => {
    expect((await failure(name)).hint).toContain(words);
  });

  test("gets the keys of a tool's JSON text", async () => {
    expect(await ask('get_mcp_client("one").call("who", {})["key"]')).toBe("one");
  });

  test("keeps the digits of a 64-bit id, as text and with a warning", async () => {
    const code = "[2**63 + 1, -2**63, 2**53 - 1, 0.1234567890123456, 1e21, '\"a\": 12345678901234567890']";
    expect(await call("runs", { code })).toMatchObject({
      result: [
        "9223372036854775809",
        "-9223372036854775808",
        2 ** 53 - 1,
        0.1234567890123456,
        1e21,
        '"a": 12345678901234567890',
      ],
      warnings: [expect.stringContaining("above 2^53")],
    });
  });

  test("can write a file that it declared, and is told where the project is", async () => {
    await call("files", { path: m.path("logs/report.txt") });
    expect(m.read("logs/report.txt")).toBe("new");
    expect((await failure("files", { path: "out/a.txt" })).hint).toContain("$LOADOUT_PROJECT");
  });

  test("routes a capability only among the servers that it declared", async () => {
    const texts = await ask('[get_mcp_client("tell").call("who", {})["text"] for _ in range(8)]');
    expect(texts.map((text: string) => JSON.parse(text).key)).toEqual(Array(8).fill("one"));
  });

  test.each([
    ['get_api_client("other")', "PermissionDeniedError", 'dependencies: ["api://other"]'],
    ['link.request("api.request", api="other", path="models")', "PermissionDeniedError", "api://other"],
    [CHAT.replace('"m"', '"away"'), "PermissionDeniedError", "api://other"],
    ['link.request("mcp.call", server="two", tool="who")', "PermissionDeniedError", "mcp://two"],
    ['link.request("mcp.tools", server="two")', "PermissionDeniedError", "mcp://two"],
    ['link.request("skill.call", skill="flaky")', "PermissionDeniedError", "skill://flaky"],
    ['get_mcp_client("llm")', "ConfigError", "API"],
    ['link.request("mcp.call", server="one")', "InvalidInputError", "mcp.call: tool should be given"],
    ['cache.set("a", 1, ttl=-1)', "InvalidInputError", "ttl should be a number of seconds"],
    ['link.request("constructor")', "InvalidInputError", "no method"],
  ])("refuses %s", async (code, name, words) => {
    const error = await failure("runs", { code });
    expect(`${error.message} ${error.hint}`).toContain(words);
    expect([error.name, other.heard.length]).toEqual([name, 0]);
  });

  test("gives each caller one version, by the canary's weight", async () => {
    const round = async () => {
      const calls = [];
      for (let caller = 0; caller < 100; caller += 1) calls.push(await call("split", {}, { caller: `${caller}` }));
      return calls.map(({ version, result: isNext }) => `${version} ${isNext}`);
    };
    const first = await round();
    expect(new Set(first)).toEqual(new Set(["1 false", "2 true"]));
    expect(first.filter((one) => one === "2 true").length).toSatisfy((count: number) => count > 18 && count < 42);
    expect(await round()).toEqual(first);
  });

  const outcomes = async (name: string) => {
    const { passed, cases } = await testSkill(runtime, name);
    return [passed, ...cases.map(({ outcome }) => outcome)].join(" ");
  };

  test("a test passes a skill that has each fallback, and leaves the real cache alone", async () => {
    expect(await outcomes("careful")).toBe("true passed passed passed passed passed unreached passed passed");
    expect(await result("careful")).toBe(null);
  });

  test("a test fails a skill that has a fallback for its first call only, even if a retry would pass", async () => {
    const { passed, cases } = await testSkill(runtime, "half");
    expect([passed, cases[1]!.detail]).toEqual([false, "has no fallback for MCPError in its call 2"]);
  });

  test("a test fails a skill that lacks a fallback, or an example", async () => {
    expect(await outcomes("careless")).toBe("false passed inapplicable passed failed");
    await expect(outcomes("split")).rejects.toThrow("skill/split has no example input");
    const { cases } = await testSkill(runtime, "split", {});
    expect(cases.filter(({ fault }) => !fault).map(({ version }) => version)).toEqual(["1", "2"]);
  });
});
