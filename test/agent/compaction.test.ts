import fc from "fast-check";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { countTokens } from "../../src/models/counting/given.ts";
import { fails, named, openStream, REPLIES, says, type Step } from "../proxy/upstream.ts";
import { call, expectSound, lastOf, MODEL, read, scene, signal, systemOf, textOf, words } from "./support.ts";

/** Gives `size` words, marked with `mark`. `padding` only makes the call itself large. */
const dump = {
  name: "dump",
  description: "",
  readOnly: true,
  run: ({ mark, size }: any) => `<${mark}> ${words(size)} </${mark}>`,
};
const dumps = (mark: unknown, size: number, padding = 0) => call("dump", { mark, size, padding: words(padding) });
const savedIn = (text: string) => /(?:Saved whole|They are) in (\/\S+)/.exec(text)![1];
const tokensOf = async ({ messages, tools }: any) => (await countTokens({ model: "gpt-4o", messages, tools })).tokens;

function watching(window: number | undefined) {
  const levels: string[] = [];
  const onEvent = (event: any) => event.type === "compaction" && levels.push(event.level);
  return { levels, options: { tools: [dump], allow: ["dump"], window, onEvent } };
}

test("level 1: with too many messages the oldest go to a file, and the task and the plan stay", async () => {
  const plan = call("todo_write", { todos: [{ content: "THE PLAN", status: "pending" }] });
  const s = await scene([
    plan,
    ...Array.from({ length: 40 }, (_, at) => dumps(`m${at}`, 1)),
    ({ body }) => read(savedIn(textOf(body))),
  ]);
  const { levels, options } = watching(20_000);
  await s.run(options);
  expect(new Set(levels)).toEqual(new Set(["messages"]));
  expect(Math.max(...s.requests().map(({ messages }) => messages.length))).toBeLessThanOrEqual(51);
  const cut = s.requests().find((body) => textOf(body).includes("left out"));
  expect(textOf(cut)).toMatch(/THE TASK.*Your plan:\n\[ \] THE PLAN/s);
  expect(textOf(cut)).not.toContain("<m0>");
  expect(s.results().at(-1)).toContain("<m0>");
});

test("level 2: old results give way to paths that can be read back, and the recent ones stay", async () => {
  const s = await scene([
    ...Array.from({ length: 9 }, (_, at) => dumps(`m${at}`, 400)),
    ({ body }) => read(savedIn(textOf(body))),
  ]);
  const { levels, options } = watching(10_000);
  await s.run(options);
  expect(levels).toEqual(["old_results"]);
  const text = textOf(s.requests()[9]);
  expect([0, 6, 7, 8].map((at) => text.includes(`</m${at}>`))).toEqual([false, true, true, true]);
  expect(s.results().at(-1)).toBe(dump.run({ mark: "m0", size: 400 }));
});

test("level 3: an oversized result is saved whole, which needs no rule to read; another run's does", async () => {
  let path = "";
  const s = await scene([
    dumps("big", 50_000),
    ({ body }) => call("grep", { pattern: "</big>", path: (path = savedIn(lastOf(body))) }),
    "done",
    () => read(path),
  ]);
  await s.run(watching(undefined).options);
  const [preview, found] = s.results();
  expect(preview).toMatch(/<big>.*characters left out.*<\/big>/s);
  expect(encode(preview).length).toBeLessThan(2100);
  expect(s.m.read(path)).toBe(dump.run({ mark: "big", size: 50_000 }));
  expect(found).toContain("</big>");
  await s.run({ allow: ["read_file"] });
  expect(s.results().at(-1)).toContain("Denied");
});

test("level 3: results that are too large together are each cut", async () => {
  const s = await scene([[1, 2, 3, 4, 5, 6].map((mark) => dumps(mark, 800))]);
  const { levels, options } = watching(10_000);
  await s.run(options);
  expect(levels).toEqual(["large_results"]);
  expect(s.results().map((text) => s.m.read(savedIn(text)))).toEqual(
    [1, 2, 3, 4, 5, 6].map((mark) => dump.run({ mark, size: 800 })),
  );
});

const wordy = () => Array.from({ length: 9 }, (_, at) => dumps(`m${at}`, 100, 350));
const REMEMBERS = 'THE SUMMARY\n<memory name="port" type="project" description="The port">It is 8123.</memory>';

test("level 4: a summary takes the old turns' place, after what is worth keeping has become a memory", async () => {
  const s = await scene({ lead: wordy(), summary: [REMEMBERS] });
  const { levels, options } = watching(10_000);
  const { run_id } = await s.run(options);
  expect(levels.at(-1)).toBe("summary");
  const [asked] = s.requests("summary");
  expect([asked.tools, lastOf(asked)]).toEqual([undefined, expect.stringMatching(/THE TASK.*<m0>.*<\/m0>/s)]);
  const after = s.requests().at(-1);
  expect(textOf(after)).toMatch(/THE TASK.*THE SUMMARY.*<m8>/s);
  expect(textOf(after)).not.toMatch(/<m0>|<memory/);
  expect(systemOf(after)).toContain("- [port](port.md) (project): The port");
  expect(s.m.filesWith("It is 8123.")).toEqual([expect.stringMatching(/memory\/port.md$/)]);

  await s.run({ ...options, resume: run_id }, "NEXT");
  expect(s.requests().at(-1).messages.slice(0, -2)).toEqual(after.messages);
});

test("a deny of save_memory holds for the summarizer too", async () => {
  const s = await scene({ lead: wordy(), summary: [REMEMBERS] });
  await s.run({ ...watching(10_000).options, deny: ["save_memory"] });
  expect([s.requests("summary").length, s.m.filesWith("It is 8123.")]).toEqual([1, []]);
});

test.each([
  ["fails", [fails(400, "no")], []],
  ["is injected to fail", [], ["summarize:1"]],
])("when the summary %s, the old turns go to a file with a warning", async (_, summary, inject) => {
  const s = await scene({ lead: wordy(), summary });
  expect(await s.run({ ...watching(10_000).options, inject })).toMatchObject({
    stop_reason: "done",
    warnings: [expect.stringContaining("with no summary")],
  });
  expect(s.m.read(/They are in (\S+)/.exec(textOf(s.requests().at(-1)))![1])).toContain("</m0>");
});

test("what is too long for one summary is read in parts, up to the newest", async () => {
  const s = await scene({
    lead: [...wordy(), ...wordy().slice(0, 1)],
    summary: () => `PART ${s.requests("summary").length}`,
  });
  const { run_id } = await s.run(watching(100_000).options);
  await s.run({ ...watching(4000).options, resume: run_id }, "NEXT");
  const parts = s.requests("summary").map(lastOf);
  expect(parts.length).toBeGreaterThan(2);
  expect(parts[1]).toContain("PART 1");
  expect(parts.join()).toContain("</m8>");
});

test("with auto_compaction off, it stops", async () => {
  const s = await scene(wordy(), {
    "~/.loadout/loadout.yaml": "runtime: { auto_compaction: false, context_window_limit: 5000 }",
  });
  expect(await s.run(watching(100_000).options)).toMatchObject({ stop_reason: "context_overflow" });
  expect(s.requests("summary")).toEqual([]);
});

/** Each request fits, has the task and the latest prompt, and has each call's own result after it. */
async function expectWhole(bodies: any[], window: number, prompt: string) {
  for (const body of bodies) {
    expect((await tokensOf(body)) + (body.max_tokens ?? 0)).toBeLessThanOrEqual(window);
    if (!body.tools) continue;
    expectSound(body);
    expect(body.messages[1].content).toMatch(/^THE TASK/);
    expect(textOf(body)).toContain(prompt);
    const marks = new Map(
      body.messages.flatMap(({ tool_calls = [] }: any) =>
        tool_calls.map((one: any) => [one.id, JSON.parse(one.function.arguments).mark]),
      ),
    );
    for (const { role, content, tool_call_id } of body.messages)
      if (role === "tool" && !content.startsWith("[Saved whole"))
        expect(content).toContain(`<${marks.get(tool_call_id)}>`);
  }
}

test("property: whatever the window and the work, the task survives and no call is parted from its result", async () => {
  const s = await scene({ lead: () => script.shift() ?? "done", summary: () => summaries.shift() ?? "short" });
  let [script, summaries]: any[][] = [[], []];
  const seen = new Set<string>();
  const size = fc.oneof({ weight: 6, arbitrary: fc.nat(20) }, { weight: 3, arbitrary: fc.nat(500) }, fc.nat(4000));
  const turn = fc.array(fc.tuple(size, fc.oneof({ weight: 4, arbitrary: fc.constant(0) }, size)), {
    minLength: 1,
    maxLength: 3,
  });
  const lightTurn = fc.array(fc.tuple(fc.nat(10), fc.constant(0)), { minLength: 1, maxLength: 2 });
  const turns = fc.oneof(
    { weight: 3, arbitrary: fc.array(turn, { maxLength: 24, size: "max" }) },
    fc.array(lightTurn, { minLength: 26, maxLength: 40 }),
  );
  const prompts = fc.array(turns, { minLength: 1, maxLength: 2 });
  const summary = fc.constantFrom<any>("short", words(3000), "", fails(400, "no"));
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1800, max: 16_000 }),
      prompts,
      fc.array(summary),
      async (window, work, replies) => {
        const { levels, options } = watching(window);
        let [resume, mark]: [string | undefined, number] = [undefined, 0];
        summaries = [...replies];
        for (const [at, turns] of work.entries()) {
          script = turns.map((calls) => calls.map(([result, padding]) => dumps(++mark, result, padding)));
          const prompt = at === 0 ? "THE TASK" : "THE NEXT PROMPT";
          const outcome = await s.run({ ...options, resume }, prompt);
          expect(outcome).toMatchObject({ stop_reason: "done", turns: turns.length + 1 });
          await expectWhole(
            s.model.heard.splice(0).map(({ body }) => body),
            window,
            prompt,
          );
          resume = outcome.run_id!;
        }
        for (const level of levels) seen.add(level);
      },
    ),
    {
      seed: Number(process.env.LOADOUT_TEST_SEED ?? 7),
      numRuns: Number(process.env.LOADOUT_TEST_RUNS ?? 15),
      endOnFailure: true,
    },
  );
  expect([...seen].sort()).toEqual(["large_results", "messages", "old_results", "summary"]);
});

// anthropics/claude-code#8484: a summary swallowed a call and kept its result.
test("user, call, result, answer: a call and all its results move together, for every budget", async () => {
  const s = await scene({ lead: () => script.shift() ?? "done" });
  let script: any[] = [];
  await s.run(watching(undefined).options);
  const bare = await tokensOf(s.model.heard.pop()!.body);
  const kinds = new Set<string>();
  for (let window = bare + 250; window < bare + 1500; window += 25) {
    script = [[dumps("a", 80, 120), dumps("b", 80)], words(40)];
    const { run_id } = await s.run(watching(100_000).options);
    s.model.heard.length = 0;
    expect(await s.run({ ...watching(window).options, resume: run_id }, "NEXT")).toMatchObject({ stop_reason: "done" });
    await expectWhole(s.requests(), window, "NEXT");
    kinds.add(
      s
        .requests()[0]
        .messages.flatMap(({ tool_calls, role }: any) => tool_calls?.length ?? (role === "tool" ? role : []))
        .join(),
    );
  }
  expect([...kinds]).toEqual(["", "2,tool,tool"]);
});

const thinksAndCalls =
  (thinking: string, calls: { name: string; input: unknown }[]): Step =>
  (heard) => {
    const block = (index: number, content_block: object, ...deltas: object[]) =>
      named("content_block_start", { index, content_block }) +
      deltas.map((delta) => named("content_block_delta", { index, delta })).join("") +
      named("content_block_stop", { index });
    const events = [
      REPLIES.anthropic.head.split("event: ping")[0],
      block(
        0,
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking },
        { type: "signature_delta", signature: `signed ${thinking}` },
      ),
      ...calls.map(({ name, input }, at) =>
        block(
          at + 1,
          { type: "tool_use", id: `${thinking}_${at}`, name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ),
      ),
      named("message_delta", { delta: { stop_reason: "tool_use" } }) + named("message_stop"),
    ];
    openStream(heard).end(events.join(""));
  };

// HKUDS/OpenHarness#191: a call that never got its result was kept through compaction.
test("two parallel calls, an abort after one, a compaction: the open call gets an error, and signed thinking is left alone", async () => {
  const [stop, never] = [new AbortController(), signal()];
  const hang = { name: "hang", description: "", readOnly: true, run: () => never.given };
  const s = await scene({ others: () => says("done") }, {}, "type: anthropic");
  s.model.steps = [
    thinksAndCalls("early", [dumps("old", 10, 3000)]),
    thinksAndCalls("late", [dumps("first", 5), call("hang")]),
  ];
  const options = { tools: [dump, hang], allow: ["dump", "hang"], model: MODEL };
  const onEvent = (event: any) => event.type === "result" && event.text.includes("<first>") && stop.abort();
  const { run_id, stop_reason } = await s.run({ ...options, onEvent, signal: stop.signal });
  expect(stop_reason).toBe("aborted");

  expect(await s.run({ ...options, resume: run_id, window: 5000 }, null)).toMatchObject({ stop_reason: "done" });
  expect(s.requests("summary")).not.toEqual([]);
  expect(s.model.last.body.messages.slice(1)).toMatchObject([
    { content: [{ type: "thinking", thinking: "late", signature: "signed late" }, { id: "late_0" }, { id: "late_1" }] },
    {
      content: [
        { tool_use_id: "late_0", content: [{ text: expect.stringContaining("<first>") }] },
        { tool_use_id: "late_1", is_error: true, content: [{ text: expect.stringContaining("may have run") }] },
      ],
    },
  ]);
});

test("a provider that binds thinking to the messages before it gets the history without", async () => {
  const s = await scene([], { a: "A" }, "type: anthropic");
  s.model.steps = [
    thinksAndCalls("t", [read("a")]),
    fails(400, "messages.1.content.0: Invalid `signature` in `thinking` block"),
    says("fine"),
  ];
  expect(await s.run()).toMatchObject({ result: "fine" });
  expect(s.model.last.body.messages[1].content.map(({ type }: any) => type)).toEqual(["tool_use"]);
});

test("what the model has not read yet stays, as far as it fits: some of many images, and the paths of many results", async () => {
  const s = await scene([Array(6).fill(read("dot.png")), Array.from({ length: 30 }, (_, at) => dumps(at, 300))], {
    "dot.png": Buffer.from("\x89PNG\0", "latin1"),
  });
  await s.run(watching(8000).options);
  const [, images, many] = s.requests();
  expect(JSON.stringify(images).match(/data:image/g)).toHaveLength(2);
  expect(textOf(images).match(/not shown, for want of room/g)).toHaveLength(4);
  expect(textOf(many).match(/Saved whole/g)).toHaveLength(30);
});

test("a long plan, or a long word from a hook, is cut to fit", async () => {
  const todos = Array.from({ length: 20 }, () => ({ content: "重构解析器并补充测试".repeat(13), status: "pending" }));
  const s = await scene([call("todo_write", { todos }), dumps("a", 1)]);
  const hooks = { promptSubmit: () => ({ context: words(5000) }) };
  expect(await s.run({ ...watching(3000).options, hooks })).toMatchObject({ stop_reason: "done", turns: 3 });
  expect(s.m.read(savedIn(lastOf(s.requests()[0])))).toBe(words(5000));
});

test("when the provider is away for the summary and the turn alike, the history is kept for the resume", async () => {
  let isAway = false;
  const lead = wordy();
  const s = await scene({
    lead: () => (isAway ? fails(401) : (lead.shift() ?? "done")),
    summary: [() => ((isAway = true), fails(401)), "THE SUMMARY"],
  });
  const { run_id: resume, stop_reason } = await s.run(watching(10_000).options);
  expect(stop_reason).toBe("model_unavailable");
  isAway = false;
  await s.run({ ...watching(10_000).options, resume }, null);
  expect(lastOf(s.requests("summary")[1])).toContain("</m0>");
  expect(textOf(s.requests().at(-1))).toContain("THE SUMMARY");
});

test("a summary replaces no memory, and saves none where a rule asks first", async () => {
  const mine = call("save_memory", { name: "port", type: "user", description: "Mine", body: "MINE" });
  const s = await scene({ lead: [mine, ...wordy()], summary: [REMEMBERS] });
  await s.run({ ...watching(10_000).options, allow: ["dump", "save_memory"] });
  expect(systemOf(s.requests("summary")[0])).toContain("Known already: port");
  expect(systemOf(s.requests().at(-1))).toMatch(/port.md\) \(user\): Mine.*port-2.md/s);

  const asking = await scene(
    { lead: wordy(), summary: [REMEMBERS] },
    { "~/.loadout/permissions.yaml": "ask: [save_memory]" },
  );
  await asking.run(watching(10_000).options);
  expect([asking.requests("summary").length, asking.m.filesWith("It is 8123.")]).toEqual([1, []]);
});

test("a cut for too many messages is summarized where it takes much with it", async () => {
  const s = await scene({ lead: Array.from({ length: 27 }, (_, at) => dumps(`m${at}`, 100)), summary: [REMEMBERS] });
  const { levels, options } = watching(20_000);
  await s.run(options);
  expect([levels, s.m.filesWith("It is 8123.").length]).toEqual([["messages"], 1]);
  expect(textOf(s.requests().at(-1))).toMatch(/THE TASK.*THE SUMMARY.*<m26>/s);
});

test("a skill's text does not grow old, and once it has gone the model is told to load it again", async () => {
  const s = await scene(
    [call("load_skill", { name: "pdf" }), ...Array.from({ length: 9 }, (_, at) => dumps(at, 400)), ...wordy()],
    {
      "~/.loadout/skills/pdf/SKILL.md": `---\nname: pdf\ndescription: d\n---\n${words(150)} THE BODY`,
    },
  );
  await s.run(watching(10_000).options);
  expect(textOf(s.requests()[10])).toMatch(/THE BODY.*Saved whole/s);
  const without = s
    .requests()
    .slice(1)
    .find((body) => !textOf(body).includes("THE BODY"));
  expect(lastOf(without)).toContain("Load again those that you still need: pdf");
});
