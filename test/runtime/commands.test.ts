import { afterAll, beforeAll, expect, test } from "vitest";
import { pairsIn } from "../../src/cli/skill-arguments.ts";
import { GatewayMachine, until } from "../gateway/support.ts";
import { Upstream } from "../proxy/upstream.ts";
import { sampleHub } from "./hub.ts";

const [m, provider] = [new GatewayMachine(), new Upstream("green things")];
let printed = "";

beforeAll(async () => {
  m.write(sampleHub((await provider.listen()).url));
  m.start("start --port 0").child.stdout.on("data", (chunk) => (printed += chunk));
  await until(() => expect(printed).toContain("Compaction:"));
});
afterAll(() => m.end().finally(() => provider.close()));

/** The provider is in this process, so the command must not block it. */
async function json(args: string, code = 0) {
  const { child, done } = m.start(`${args} --json`);
  let stdout = "";
  child.stdout.on("data", (chunk) => (stdout += chunk));
  const ended = await done;
  expect(ended.code, ended.output).toBe(code);
  return JSON.parse(stdout);
}

test("start prints a line for each API, skill and prompt, and the compaction policy", () => {
  expect(printed).toMatch(/^api\/mock +ready +[\d.]+ m?s .*\n +warning .*no list of models/m);
  expect(printed).toMatch(/^skill\/ask +ready .*needs api\/mock/m);
  expect(printed).toMatch(/^prompt\/brief +ready .*window 400/m);
  expect(printed).toContain("Compaction: at 80% of the window");
});

test("skill call prints the result alone, and gives typed flags over --input", () => {
  expect(m.json(["skill", "call", "echo", "--input", '{"text":"a","times":2}', "--times", "-3", "--loud"])).toEqual({
    text: "a",
    times: -3,
    loud: true,
  });
  const { stdout, stderr } = m.run("skill call echo --input -", { input: '\uFEFF{"text": "007"}\r\n' });
  expect(JSON.parse(stdout)).toEqual({ text: "007", times: 1 });
  expect(m.run(stderr.trim().split(" ").slice(1)).stdout).toMatch(/skill\/echo call[^]*info: echoing/);
});

test("a flag's hyphen finds a field's underscore, and a long id keeps its digits", () => {
  const { stdout, stderr } = m.run([
    "skill",
    "call",
    "echo",
    "--input",
    '{"text":12345678901234567891}',
    "--per-line",
    "x",
  ]);
  expect(JSON.parse(stdout)).toEqual({ text: "12345678901234567891", times: 1, per_line: "x" });
  expect(stderr).toContain("above 2^53");
  expect(m.run("skill call echo --text a --times 12345678901234567891").stderr).toContain("times is above 2^53");
});

test("a field that is named as a flag of Loadout's reaches the skill", () => {
  const given = m.json("skill call echo --text a --seed 5 --version 2 --verbose");
  expect(given).toEqual({ text: "a", times: 1, seed: 5, version: "2" });
});

test("JSON that is nested too deeply is refused", () => {
  const input = `{"text":${"[".repeat(9000)}${"]".repeat(9000)}}`;
  expect(m.run("prompt render brief --data -", { input })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("100 levels"),
  });
});

test("--config takes a hub's main file too, and refuses a folder that is not there", () => {
  expect(m.json("prompt list --config ~/.loadout/loadout.yaml").prompts).toMatchObject([{ name: "brief" }]);
  for (const command of ["skill test", "health", "skill call echo"])
    expect(m.run(`${command} --config nope`)).toMatchObject({ code: 1, stderr: expect.stringContaining("no hub at") });
});

test("a value needs a key", () => {
  expect(pairsIn(["--a=1=2", "b=x y", "--c", "--d", "-1"])).toEqual([
    ["a", "1=2"],
    ["b", "x y"],
    ["c", "true"],
    ["d", "-1"],
  ]);
  expect(() => pairsIn(["word"])).toThrow("needs a key");
});

test("a failure has its type and its trace, and a slip in the flags is wrong usage", () => {
  expect(m.json("skill call broken", 1)).toMatchObject({
    errors: [{ type: "SkillError", message: expect.stringContaining("no luck") }],
    trace_id: expect.stringMatching(/^[\da-f]{32}$/),
  });
  expect(m.run("skill call echo --text a --inject-failure api:2")).toMatchObject({ code: 2, stdout: "" });
  expect(m.run("skill list").stdout).toMatch(/broken .*\n +version 1: 1 of 1 calls failed/);
});

test("agent run --skill accounts for the model calls, and takes injected failures", async () => {
  expect(await json("agent run --skill ask")).toMatchObject({
    result: "green things",
    stop_reason: "done",
    turns: 1,
    usage: { input: 11, output: 7 },
  });
  expect(provider.last.body.messages).toEqual([{ role: "user", content: "Sum up: ferns" }]);
  expect(await json("agent run --skill ask --inject-failure api:1", 1)).toMatchObject({
    result: null,
    stop_reason: "error",
    errors: [{ type: "APIError" }],
  });
});

test("skill test fails a skill without a fallback, and passes one that can meet no fault", async () => {
  const { skills } = await json("skill test ask echo", 1);
  expect(skills.map(({ passed }) => passed)).toEqual([false, true]);
  const failed = skills[0].cases.filter(({ outcome }) => outcome === "failed");
  expect(failed.map(({ fault }) => fault)).toEqual(["APIError", "TokenLimitExceededError"]);
});

test("health exits 1 while something is unavailable", async () => {
  m.write({ "~/.loadout/skills/lacking.yaml": "lacking: { command: [no-such-program] }" });
  const { items } = await json("health", 1);
  expect(items.filter(({ status }) => status !== "ready")).toMatchObject([
    { item: "skill/lacking", error: { type: "MissingDependencyError" } },
  ]);
});
