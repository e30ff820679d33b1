import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { encodeChat } from "gpt-tokenizer/model/gpt-4o";
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { callerOn, inFolder, skill, UNBOXED } from "../callables/support.ts";
import { fails, FORMATS, says, Upstream } from "../proxy/upstream.ts";
import { hubWith } from "../services/support.ts";
import { CLI, Machine, machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { TEXTS } from "./texts.ts";

const upstream = await new Upstream("In short.").listen();
afterAll(() => upstream.close());
beforeEach(() => void (upstream.heard.length = upstream.steps.length = 0));

const OWN_TEXT = `Judge the report below. ${"Be fair, and give your reasons. ".repeat(40)}`;
const ASKS = `messages = given.get("messages") or [{"role": "user", "content": render_prompt("judge", **given)}]
reply = get_api_client(given.get("api", "openai-compatible")).chat.completions.create(model="gpt-4o", messages=messages, **given.get("more", {}))
return [reply.object, reply.choices[0].message.content, reply.choices[0].finish_reason, reply.usage.total_tokens]`;
const HUB = {
  ...skill("ask", `dependencies: [${FORMATS.map((type) => `api://${type}`)}]\ncontext_window: 1000\nretries: 0`, ASKS),
  ...inFolder("~/.loadout", {
    "loadout.yaml": UNBOXED,
    "api/all.yaml": FORMATS.map(
      (type) => `${type}: { type: ${type}, base_url: "${upstream.url}", max_retries: 0 }`,
    ).join("\n"),
    "prompts/judge.yaml": "judge: { parameters: [report], model: openai-compatible/gpt-4o, context_window: 4000 }",
    "prompts/judge.j2": `${OWN_TEXT}\n{{ report }}\n${OWN_TEXT}`,
  }),
};
const user = (content: string) => ({ role: "user", content });
const sent = () => upstream.last.body.messages;
const sizes = () => upstream.heard.map(({ body }) => encodeChat(body.messages).length);
const OVERFLOW = fails(400, "This model's maximum context length is 500 tokens. However, you requested 790 tokens.");

describeWith(["python3"], "a skill's model call", () => {
  const { result, call, failure } = callerOn(new Machine(HUB));

  test.each(FORMATS)("to %s is answered in the OpenAI SDK's shape", async (api) => {
    expect(await result("ask", { api, messages: [user("Hi")] })).toEqual(["chat.completion", "In short.", "stop", 18]);
    expect(upstream.last.format).toBe(api);
  });

  test("passes other keys on to a provider in the Chat format, and warns of them elsewhere", async () => {
    const input = { messages: [user("Hi")], more: { seed: 1, extra_body: { enable_thinking: false } } };
    expect((await call("ask", input)).warnings).toEqual([]);
    expect(upstream.last.body).toMatchObject({ seed: 1, enable_thinking: false });
    const { warnings } = await call("ask", { ...input, api: "anthropic" });
    expect(warnings).toEqual(["not passed on to the model: seed, enable_thinking"]);
    expect(upstream.last.body.max_tokens).toBeLessThan(1000);
  });

  test("is counted with the schema of its reply", async () => {
    const properties = Object.fromEntries(Array.from({ length: 400 }, (_, at) => [`field${at}`, { type: "string" }]));
    const more = { response_format: { type: "json_schema", json_schema: { name: "a", schema: { properties } } } };
    expect(await failure("ask", { messages: [user("Hi")], more })).toMatchObject({ name: "TokenLimitExceededError" });
  });

  test("is compacted without a template, and keeps the system text and the question", async () => {
    const system = { role: "system", content: OWN_TEXT };
    await call("ask", { messages: [system, user(`Here is the log:\n${TEXTS.log(2000)}\nWhat went wrong?`)] });
    expect(sizes()).toEqual([expect.toSatisfy((size) => size > 700 && size <= 800)]);
    expect(sent()[0]).toEqual(system);
    expect(sent()[1].content).toMatch(/^Here is the log:\n.*left out.*\nWhat went wrong\?$/s);
  });

  test("loses whole turns of a long history, and never a call without its result", async () => {
    const turn = (id: string) => [
      user(`Look up number ${id}.`),
      { role: "assistant", tool_calls: [{ id, type: "function", function: { name: "find", arguments: "{}" } }] },
      { role: "tool", tool_call_id: id, content: `It is fern ${id}.` },
    ];
    await call("ask", { messages: [...Array.from({ length: 300 }, (_, at) => turn(`c${at}`)).flat(), user("And?")] });
    const calls = sent().flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
    expect(calls.length).toSatisfy((count) => count > 5 && count < 50);
    expect(sent().flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual(calls);
    expect(upstream.last.text).toMatch(/number c0\..*earlier messages left out.*fern c299\..*And\?/s);
  });

  test("that holds a rendered prompt loses only of that prompt's values", async () => {
    await call("ask", { report: TEXTS.log(2000) });
    expect(sizes()).toEqual([expect.toSatisfy((size) => size <= 800)]);
    expect(sent()[0].content.split(OWN_TEXT)).toEqual(["", expect.stringContaining("left out"), ""]);
  });

  test("has prose summarized by its own provider, in requests that fit too", async () => {
    await call("ask", { messages: [user(TEXTS.prose(150))] });
    expect(upstream.heard.length).toBeGreaterThan(4);
    for (const [at, size] of sizes().entries())
      expect(size + (upstream.heard[at]!.body.max_tokens ?? 0)).toBeLessThanOrEqual(1000);
    expect(sent()[0].content).toContain("In short.\n\nIn short.");
  });

  test("goes on with truncate when the provider will not summarize", async () => {
    upstream.steps = Array.from(
      { length: 20 },
      () => (heard) => (heard.text.includes("Summarize") ? fails(500) : says("Done"))(heard),
    );
    const { result, warnings } = await call("ask", { messages: [user(TEXTS.prose(150))] });
    expect([result[1], warnings]).toEqual(["Done", [expect.stringContaining("truncated, since summarize failed")]]);
  });

  test("is compacted further and sent once more when the provider reports overflow", async () => {
    const input = { messages: [user(TEXTS.log(2000))] };
    upstream.steps = [OVERFLOW];
    expect((await call("ask", input)).warnings).toEqual([expect.stringContaining("compacted and sent again")]);
    expect(sizes()).toEqual([expect.toSatisfy((size) => size > 500), expect.toSatisfy((size) => size <= 400)]);
    upstream.steps = [OVERFLOW, OVERFLOW];
    expect(await failure("ask", input)).toMatchObject({ name: "TokenLimitExceededError" });
    expect(upstream.heard).toHaveLength(4);
  });
});

test("a server with the capability summarizes in the model's place", async () => {
  const { runtime, begin, events } = hubWith(
    { brief: { capabilities: ["summarize"], extra: ["summarize_text"] } },
    HUB,
  );
  const { text, compactions } = await runtime.prompts.render("judge", { report: TEXTS.prose(400) }, begin());
  expect(compactions).toMatchObject([{ parameter: "report", strategy: "summarize" }]);
  expect(text).toContain('{"name":"brief"');
  expect(events()).toContain("brief summarize_text");
  expect(upstream.heard).toEqual([]);
});

test.each([
  ["a prompt's model", "model: openai-compatible/gpt-4o", "", "prompt/own"],
  ["runtime.summarizer", "model: gpt-4o", "runtime: { summarizer: mcp://notes }", "runtime.summarizer"],
])(
  "a project cannot have the user's key or server used through %s until it is trusted",
  async (_, model, policy, item) => {
    const project = {
      "loadout.yaml": policy,
      "prompts/own.j2": "{{ text }}",
      "prompts/own.yaml": `own: { parameters: [text], context_window: 500, ${model} }`,
    };
    const { m, runtime, begin, events } = hubWith(
      { notes: { extra: ["summarize"] } },
      { ...HUB, ...inFolder(".loadout", project) },
    );
    const compaction = async () =>
      (await runtime.prompts.render("own", { text: TEXTS.prose(30) }, begin())).compactions[0];
    expect(await compaction()).toMatchObject({
      strategy: "truncate",
      reason: expect.stringContaining("loadout trust"),
    });
    expect([upstream.heard, events()]).toEqual([[], []]);
    expect(m.json("trust --yes").trusted).toContain(item);
    expect(await compaction()).toMatchObject({ strategy: "summarize" });
  },
);

describe("injected summary failures", () => {
  const { runtime } = callerOn(new Machine(HUB));
  async function outcomes() {
    const found: string[] = [];
    for (let seed = 0; seed < 60; seed++) {
      const run = runtime.begin("test", { inject: ["summarize:0.3", "context_window:1024"], seed });
      const { text, compactions } = await runtime.prompts.render("judge", { report: TEXTS.prose(22) }, run);
      expect(encodeChat([user(text)]).length).toBeLessThanOrEqual(1024 * 0.8);
      found.push(compactions[0]!.strategy);
    }
    return found;
  }

  test("strike at about their rate, repeat with the seed, and overflow nothing", async () => {
    const first = await outcomes();
    expect(first.filter((strategy) => strategy === "truncate").length).toSatisfy((count) => count > 9 && count < 27);
    expect(await outcomes()).toEqual(first);
  });
});

describeWith(["python3"], "on the command line", () => {
  test("a run's usage counts its summaries, and they are in the usage log", async () => {
    const m = machine({ ...HUB, "input.json": JSON.stringify({ messages: [user(TEXTS.prose(150))] }) });
    onTestFinished(() => void m.run("stop"));
    const args = [CLI, ..."agent run --skill ask --input @input.json --json".split(" ")];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: m.project, env: m.env });
    const calls = upstream.heard.length;
    expect(JSON.parse(stdout)).toMatchObject({
      turns: calls,
      usage: { input: 11 * calls, output: 7 * calls },
    });
    m.run("stop");
    expect(m.json("usage")).toMatchObject({ total: { requests: calls } });
  });
});
