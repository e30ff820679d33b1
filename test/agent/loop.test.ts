import { appendFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { fails } from "../proxy/upstream.ts";
import { STATE } from "../support/machine.ts";
import {
  bash,
  call,
  expectSound,
  lastOf,
  MODEL,
  read,
  replies,
  resultsOf,
  scene,
  signal,
  textOf,
  words,
  write,
} from "./support.ts";

const forever = { lead: () => read("a.txt") };
const A = { "a.txt": "alpha\n" };

test("it runs until a reply has no call, whatever reason the provider gives", async () => {
  const s = await scene(
    [replies(read("a.txt"), { finish: "stop" }), replies("It says alpha.", { finish: "tool_calls" })],
    A,
  );
  const outcome = await s.agent();
  expect(outcome).toMatchObject({
    result: "It says alpha.",
    stop_reason: "done",
    turns: 2,
    usage: { input: 22, output: 14 },
    warnings: [],
  });
  const [first, second] = s.requests();
  expect(first).toMatchObject({
    model: "gpt-4o",
    stream: true,
    messages: [{ role: "system" }, { role: "user", content: "THE TASK" }],
  });
  expect(resultsOf(second)).toEqual(["alpha"]);
  expectSound(second);
  const { roots } = await s.cli(["logs", "--trace", outcome.trace_id]);
  expect(roots[0].children.map(({ component }: any) => component)).toEqual(["api/mock", "tool/read_file", "api/mock"]);
});

test("a pipe gets the result alone, and the task can come from stdin or be several words", async () => {
  const s = await scene([read("a.txt"), "the answer"], { ...A, "~/.loadout/loadout.yaml": `model: ${MODEL}` });
  const { code, stdout, stderr } = await s.start(["agent", "run", "-"], "\uFEFFfirst\r\nsecond\r\n").done;
  expect([code, stdout]).toEqual([0, "the answer\n"]);
  expect(stderr).toContain("> read_file a.txt");
  await s.cli(["agent", "run", "two", "words"]);
  expect([s.requests()[0], s.requests()[2]].map(lastOf)).toEqual(["first\nsecond", "two words"]);
});

test.each([
  [["agent", "run"], "there is no task"],
  [["agent", "run", " ", "--model", MODEL], "the task is empty"],
  [["agent", "run", "x"], "no model is named"],
  [["agent", "run", "x", "--skill", "y"], "--skill takes no task"],
  [["agent", "run", "x", "--model", MODEL, "--allow", "wirte_file"], "is not a rule"],
  [["agent", "run", "x", "--model", MODEL, "--max-turns", "0"], "whole number"],
])("wrong usage asks no model: %j", async (args, message) => {
  const s = await scene([]);
  expect(await s.cli(args, 2)).toMatchObject({
    result: null,
    stop_reason: "error",
    errors: [{ message: expect.stringContaining(message) }],
  });
  expect(s.model.heard).toEqual([]);
});

test("an unknown provider is an error, and no run is saved", async () => {
  const s = await scene([]);
  expect(await s.run({ model: "mokc/x" })).toMatchObject({
    stop_reason: "error",
    run_id: null,
    error: { hint: 'Did you mean "mock"?' },
  });
  expect(s.m.has(`${STATE}/agent`)).toBe(false);
});

test("max_turns", async () => {
  const s = await scene(forever, A);
  expect(await s.agent(["--max-turns", "3"], 1)).toMatchObject({ result: null, stop_reason: "max_turns", turns: 3 });
  expect(s.requests()).toHaveLength(3);
});

test("token_budget: no request is sent that would pass it", async () => {
  const usage = { prompt_tokens: 2000, completion_tokens: 500 };
  const s = await scene({ lead: replies(read("a.txt"), { usage }) }, A);
  expect(await s.agent(["--max-tokens", "8000"], 1)).toMatchObject({ stop_reason: "token_budget", turns: 3 });
  expect(s.requests()).toHaveLength(3);
});

test("a provider that reports no usage is counted by us", async () => {
  const s = await scene({ lead: replies(read("a.txt"), { usage: null }) }, A);
  expect(await s.run({ maxTokens: 5000, maxTurns: 20 })).toMatchObject({
    stop_reason: "token_budget",
    estimated: true,
  });
  expect(s.requests().length).toBeLessThan(6);
});

test("cost_budget, with a subagent's calls in it", async () => {
  const usage = { prompt_tokens: 1000, completion_tokens: 1000 };
  const s = await scene(
    { lead: replies(call("subagent", { prompt: "look" }), { usage }), subagent: replies("seen", { usage }) },
    { "~/.loadout/loadout.yaml": "prices: { mock/gpt-4o: { input: 100, output: 200 } }" },
  );
  expect(await s.agent(["--max-cost", "1"], 1)).toMatchObject({
    stop_reason: "cost_budget",
    turns: 2,
    model_calls: 4,
    cost: 1.2,
  });
  expect(s.model.heard).toHaveLength(4);
});

test("a project cannot lift the budget by calling a model free, and can price one that nobody knows", async () => {
  const s = await scene(forever, {
    ...A,
    ".loadout/loadout.yaml":
      "prices: { mock/gpt-4o: { input: 0, output: 0 }, mock/homemade: { input: 1000000, output: 0 } }",
  });
  expect(await s.run({ maxCost: 0.0001, maxTurns: 5 })).toMatchObject({ stop_reason: "cost_budget" });
  expect(await s.run({ model: "mock/homemade", maxCost: 1 })).toMatchObject({ stop_reason: "cost_budget", cost: 11 });
});

test("a cost cannot be kept to without a price", async () => {
  const s = await scene([]);
  expect((await s.run({ model: "mock/homemade", maxCost: 1 })).error?.message).toContain(
    "no price is known for mock/homemade",
  );
  expect(s.model.heard).toEqual([]);
  expect(await s.run({ model: "mock/homemade" })).toMatchObject({ stop_reason: "done", cost: null });
});

test("context_overflow: a task that cannot fit is not sent", async () => {
  const s = await scene([]);
  expect(await s.run({ window: 4000 }, words(4000))).toMatchObject({
    stop_reason: "context_overflow",
    error: { type: "TokenLimitExceededError" },
  });
  expect(s.model.heard).toEqual([]);
});

test("model_unavailable, and the run goes on once the model is back", async () => {
  const s = await scene([read("a.txt"), fails(401, "bad key")], A);
  const { run_id, ...outcome } = await s.agent([], 1);
  expect(outcome).toMatchObject({ stop_reason: "model_unavailable", turns: 1, errors: [{ type: "APIError" }] });
  expect(await s.cli(["agent", "run", "--resume", run_id])).toMatchObject({ stop_reason: "done", run_id });
  expect(s.requests()[2].messages).toEqual(s.requests()[1].messages);
});

test("refused", async () => {
  const s = await scene([replies("No.", { finish: "content_filter" })]);
  expect(await s.run()).toMatchObject({ stop_reason: "refused", result: "No." });
});

test("aborted: Ctrl-C hangs up on the model, and still prints the JSON", async () => {
  const asked = signal();
  const s = await scene([asked.give]);
  const { child, done } = s.start(["agent", "run", "x", "--model", MODEL, "--json"]);
  await asked.given;
  child.kill("SIGINT");
  const { code, stdout } = await done;
  expect([code, JSON.parse(stdout).stop_reason, await s.model.last.wasCut]).toEqual([1, "aborted", true]);
});

test("after kill -9 the run resumes: what has a result keeps it, the rest is an error, and nothing runs twice", async () => {
  const s = await scene([[bash("echo once >> log"), bash("touch began; sleep 60"), write("never")]]);
  const { child, done } = s.start(["agent", "run", "THE TASK", "--model", MODEL, "--allow", "bash,write_file"]);
  await vi.waitFor(() => expect(s.m.has("began")).toBe(true), 60_000);
  const [{ id, status }] = (await s.cli(["agent", "list"])).runs;
  expect(status).toBe("running");
  expect((await s.cli(["agent", "run", "--resume", id], 1)).errors[0].message).toContain("is still going");
  child.kill("SIGKILL");
  await done;
  appendFileSync(s.m.path(`${STATE}/agent/runs/${id}/agents/lead.jsonl`), '{"version":1,"result":{"type":"res');
  expect((await s.cli(["agent", "list"])).runs).toMatchObject([
    { id, status: "interrupted", task: "THE TASK", turns: 1 },
  ]);

  expect(await s.cli(["agent", "run", "--resume", "last"])).toMatchObject({ stop_reason: "done", run_id: id });
  const body = s.requests().at(-1);
  expectSound(body);
  expect(resultsOf(body)).toEqual([
    "(no output)",
    expect.stringContaining("interrupted"),
    expect.stringContaining("interrupted"),
  ]);
  expect([s.m.read("log"), s.m.has("never")]).toEqual(["once\n", false]);
  expect((await s.cli(["agent", "show", id])).messages.map(({ role }: any) => role)).toEqual([
    "user",
    "assistant",
    "assistant",
  ]);
  expect(s.m.mode(`${STATE}/agent/runs/${id}/agents/lead.jsonl`)).toBe(0o600);
});

test("a finished run gives its result again, or takes another prompt; its --allow is not kept", async () => {
  const s = await scene(["first", write("b.txt")]);
  const { run_id: resume } = await s.run({ allow: ["write_file"] });
  expect(await s.run({ resume }, null)).toMatchObject({ result: "first", model_calls: 0 });
  await s.run({ resume }, "AND THEN");
  expect(textOf(s.requests()[1])).toMatch(/THE TASK\nfirst\nAND THEN$/);
  expect(s.m.has("b.txt")).toBe(false);
});

test("a run of a newer format is refused and left alone, and another project's is not resumed", async () => {
  const s = await scene([], { "~/other/.keep": "" });
  const { run_id } = await s.run();
  expect(s.m.json(["agent", "run", "--resume", run_id!], 1, { cwd: "~/other" }).errors[0].message).toContain(
    "another project",
  );
  const path = `${STATE}/agent/runs/${run_id}/agents/lead.jsonl`;
  s.m.edit(path, '"version":1', '"version":2');
  const before = s.m.snapshot(`${STATE}/agent`);
  expect((await s.run({ resume: run_id }, "more")).error?.message).toContain("a newer Loadout");
  expect(s.m.snapshot(`${STATE}/agent`)).toEqual(before);
  await expect(s.run({ resume: "../x" })).rejects.toThrow("there is no run ../x");
});

test("a run that stopped after its last reply is not done by being resumed", async () => {
  const s = await scene([replies("No.", { finish: "content_filter" }), "Yes."]);
  const { run_id: resume } = await s.run({ window: 5000 });
  expect(await s.run({ resume }, null)).toMatchObject({ result: "Yes.", turns: 1 });
  expect(lastOf(s.requests()[1])).toContain("is now resumed");
  expect(s.m.json("agent show").window).toBe(5000);
});

test("a prompt that cannot fit does not spoil the chat, and each prompt has its own cost", async () => {
  const s = await scene([], { "~/.loadout/loadout.yaml": "prices: { mock/*: { input: 1000000, output: 0 } }" });
  expect(
    await s.cli(["agent", "chat", "--model", MODEL, "--window", "4000"], 1, `${words(4000)}\nhi\nhello`),
  ).toMatchObject([
    { stop_reason: "context_overflow", cost: 0 },
    { stop_reason: "done", cost: 11 },
    { stop_reason: "done", cost: 11 },
  ]);
});

test("a program's options are checked, and null is as if left out", async () => {
  const s = await scene([]);
  expect(await s.run({ maxTokens: null, maxCost: null, resume: null })).toMatchObject({ stop_reason: "done" });
  await expect(s.run({ maxTurns: NaN })).rejects.toThrow("maxTurns should be a whole number");
  await expect(s.run({ deny: "bash" })).rejects.toThrow("deny should be a list");
});
