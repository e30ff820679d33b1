import { expect, test } from "vitest";
import {
  chunk,
  data,
  fails,
  FORMATS,
  hangsUp,
  openStream,
  REPLIES,
  says,
  type Step,
  streams,
} from "../proxy/upstream.ts";
import { call, expectSound, lastOf, read, replies, resultsOf, scene, textOf, words, write } from "./support.ts";

const AT_ONCE = { "retry-after-ms": "1" };
const breaksOff: Step = (heard) => {
  const { head, text } = REPLIES[heard.format];
  openStream(heard).write(head + text("HALF A REPLY"), () => hangsUp(heard));
};
const tooLong = fails(400, "This model's maximum context length is 200000 tokens");

test("a rate limit and an overload are the provider layer's to retry, as often as the provider's entry says", async () => {
  const s = await scene([fails(429, "slow down", AT_ONCE), fails(529, "overloaded", AT_ONCE), "made it"]);
  expect(await s.agent()).toMatchObject({ result: "made it", turns: 1 });
  expect(new Set(s.model.heard.map(({ text }) => text)).size).toBe(1);

  const down = await scene({ lead: fails(503, "down", AT_ONCE) }, {}, "type: openai-compatible, max_retries: 1");
  expect(await down.run()).toMatchObject({ stop_reason: "model_unavailable" });
  expect(down.model.heard).toHaveLength(2);
});

test("an alias falls back to its next model", async () => {
  const s = await scene(
    { lead: ({ body }) => (body.model === "first" ? breaksOff : "from the second") },
    { "~/.loadout/loadout.yaml": "models: { any: [mock/first, mock/second] }" },
    "type: openai-compatible, max_retries: 0",
  );
  expect(await s.run({ model: "any" })).toMatchObject({
    result: "from the second",
    warnings: [expect.stringContaining("stood in")],
  });
});

test.each(FORMATS)("a broken stream is asked for again, and its half is dropped: %s", async (format) => {
  const s = await scene([], {}, `type: ${format}`);
  s.model.steps = [breaksOff, says("whole")];
  const events: any[] = [];
  expect(await s.run({ onEvent: (event: any) => events.push(event) })).toMatchObject({ result: "whole", turns: 1 });
  expect(s.model.heard[1].text).toBe(s.model.heard[0].text);
  expect(events.map(({ type, text }) => text ?? type)).toEqual(["start", "HALF A REPLY", "discard", "whole"]);
});

test("a call in a stream that never ends is not run, and the retries are the provider's", async () => {
  const calling = chunk({
    tool_calls: [{ index: 0, id: "c", function: { name: "write_file", arguments: '{"path":"x","content":""}' } }],
  });
  const s = await scene(
    { lead: (heard) => openStream(heard).end(calling) },
    {},
    "type: openai-compatible, max_retries: 1",
  );
  expect(await s.run({ allow: ["write_file"] })).toMatchObject({ stop_reason: "model_unavailable" });
  expect([s.model.heard.length, s.m.has("x")]).toEqual([2, false]);
});

test("an overflow is answered with a smaller request, once", async () => {
  const s = await scene([read("big"), tooLong, "fits"], { big: words(3000) });
  expect(await s.run()).toMatchObject({
    result: "fits",
    warnings: [expect.stringContaining("compacted and sent again")],
  });
  const [, refused, again] = s.requests();
  expect(textOf(again).length).toBeLessThan(textOf(refused).length / 2);
  expect(textOf(again)).toContain("THE TASK");
  expectSound(again);

  const hopeless = await scene({ lead: tooLong });
  expect(await hopeless.run()).toMatchObject({ stop_reason: "context_overflow" });
  expect(hopeless.model.heard).toHaveLength(2);
});

test("a window that the provider states holds from then on", async () => {
  let turns = 0;
  const s = await scene(
    {
      lead: ({ text }) =>
        text.length > 20_000
          ? fails(400, "prompt is too long: 9999 tokens > 5000 maximum")
          : ++turns < 12
            ? read("a")
            : "done",
    },
    { a: words(800) },
  );
  expect(await s.run()).toMatchObject({ stop_reason: "done" });
  expect(s.model.heard.filter(({ text }) => text.length > 20_000)).toHaveLength(1);
});

test("text that was cut off is continued and joined, up to three times", async () => {
  const cut = (text: string) => replies(text, { finish: "length" });
  const s = await scene([cut("one, t"), cut("wo, "), "three"]);
  expect(await s.run()).toMatchObject({ result: "one, two, three", stop_reason: "done" });
  expect(textOf(s.requests()[1])).toMatch(/one, t\n.*cut off/s);

  const endless = await scene({ lead: cut("x") });
  expect(await endless.run()).toMatchObject({ stop_reason: "output_limit", result: "xxxx" });
});

test("a call that was cut off is not run, even if what came of it can be read", async () => {
  const s = await scene([replies([write("whole"), write("cut")], { finish: "length" })]);
  await s.run({ allow: ["write_file"] });
  expect(s.results()[1]).toContain("cut off");
  expect([s.m.has("whole"), s.m.has("cut")]).toEqual([true, false]);
});

test("malformed arguments go back as a result, in a request that is itself sound", async () => {
  const inputs = ['{"path": "a', "[1]", "null", `{"path":${"[".repeat(5000)}${"]".repeat(5000)}}`];
  const s = await scene([inputs.map((input) => call("read_file", input)), read("a")], { a: "A" });
  await s.run();
  const [, body, last] = s.requests();
  expect(resultsOf(body)).toEqual(
    ["not valid JSON", "JSON object", "JSON object", "nested"].map((text) => expect.stringContaining(text)),
  );
  expect(body.messages[2].tool_calls.map((one: any) => one.function.arguments)).toEqual(Array(4).fill("{}"));
  expect(lastOf(last)).toBe("A");
});

test("a reply that broke off counts against the budget", async () => {
  const s = await scene([breaksOff, read("a")], { a: "A" });
  expect(await s.run({ maxTokens: 1500 })).toMatchObject({ stop_reason: "token_budget", estimated: true });
});

test("a cut-off reply keeps its end in a small window, and its start over a resume", async () => {
  const first = `${words(1900)} THE END SO FAR`;
  const s = await scene([replies(first, { finish: "length" }), " and the rest"]);
  const { run_id: resume } = await s.run({ maxTurns: 1 });
  for (let times = 0; times < 2; times += 1)
    expect((await s.run({ resume }, null)).result).toBe(`${first} and the rest`);

  const small = await scene([replies(first, { finish: "length" }), " and the rest"]);
  expect((await small.run({ window: 5500 })).result).toBe(`${first} and the rest`);
  expect(textOf(small.requests()[1])).toMatch(/Saved whole.*THE END SO FAR/s);
});

test("an image that the provider refuses is left out, and the model is told", async () => {
  const s = await scene([read("a.png"), fails(400, "Could not process image"), "no picture"], {
    "a.png": Buffer.from("\x89PNG\0", "latin1"),
  });
  expect(await s.run()).toMatchObject({
    result: "no picture",
    warnings: [expect.stringContaining("refused an image")],
  });
  expect(s.model.last.text).not.toContain("data:image");
  expect(lastOf(s.requests()[2])).toContain("no longer shown");
});

test("Gemini is told of a call that it could not form", async () => {
  const s = await scene([], {}, "type: gemini, max_retries: 0");
  s.model.steps = [streams(data({ candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL" }] })), says("better")];
  expect(await s.run()).toMatchObject({ result: "better" });
  expect(s.model.last.text).toContain("Your last call was malformed");
});

test("a small window that the provider never states is found, and summaries fit it", async () => {
  let turns = 0;
  const isOver = ({ text }: any) => text.length > 14_000;
  const within = (line: () => unknown) => (heard: any) =>
    isOver(heard) ? fails(400, "Your input exceeds the context window") : line();
  const s = await scene({
    lead: within(() => (++turns < 30 ? write("a", words(200)) : "done")),
    summary: within(() => "THE SUMMARY"),
  });
  expect(await s.run({ model: "mock/homemade", allow: ["write_file"] })).toMatchObject({ stop_reason: "done" });
  expect(s.model.heard.filter(isOver).length).toBeLessThan(4);
  expect(textOf(s.requests().at(-1))).toContain("THE SUMMARY");
});
