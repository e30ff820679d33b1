import fc from "fast-check";
import { encodeChat } from "gpt-tokenizer/model/gpt-4o";
import { describe, expect, test } from "vitest";
import { fit } from "../../src/context/compaction/fit.ts";
import { STRATEGIES } from "../../src/hub/prompts.ts";
import { Injection } from "../../src/system/injection.ts";
import { Span } from "../../src/system/trace.ts";
import { anyText, CLUSTERS, TEXTS } from "./texts.ts";

const [OPENING, CLOSING] = ["Read all of this with care.", "What stands out?"];
const shown = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

/** Keeps the start of what it is given. */
function summarizerOf(room = 600) {
  const chunks: string[] = [];
  return {
    room,
    chunks,
    summarize: async (text: string) => (chunks.push(text), `(${Array.from(text).slice(0, 9).join("")})`),
  };
}

async function fitted(values: object, { strategies = {}, inject = [], seed = 0, own = "", ...fitting }: any = {}) {
  const textOf = (some: object) => [OPENING + own, ...Object.values(some).map(shown), CLOSING].join("\n~\n");
  const drafts = new Map<string, object>();
  const render = async (some: object) => {
    drafts.set(textOf(some), some);
    return [{ role: "user" as const, parts: [{ type: "text" as const, text: textOf(some) }] }];
  };
  const run: any = {
    span: new Span(() => {}, "test", "fit"),
    signal: new AbortController().signal,
    injection: new Injection(inject, seed),
    warnings: [],
  };
  const given = { model: "gpt-4o", window: 1000, threshold: 0.8, isOn: true, summarizer: summarizerOf(), ...fitting };
  const result = await fit({ values: { ...values }, strategies, render }, given, run);
  const text = (result.messages[0]!.parts[0] as any).text as string;
  const kept: any = drafts.get(text);
  const recounted = encodeChat([{ role: "user", content: text }]).length;
  return { ...result, text, kept, recounted, warnings: run.warnings as string[] };
}

test("nothing is touched up to the threshold, and one token more is", async () => {
  const log = TEXTS.log(30);
  const { tokens } = await fitted({ log }, { window: Infinity });
  expect(await fitted({ log }, { window: 2 * tokens, threshold: 0.5 })).toMatchObject({
    kept: { log },
    compactions: [],
  });
  expect((await fitted({ log }, { window: 2 * tokens - 2, threshold: 0.5 })).compactions).toHaveLength(1);
});

test("the largest value goes first, and the next only if that is not enough", async () => {
  const values = { small: TEXTS.log(3), large: TEXTS.log(500), middle: TEXTS.log(12) };
  const { kept, compactions, recounted } = await fitted(values);
  expect(compactions.map(({ parameter }) => parameter)).toEqual(["large"]);
  expect(kept).toMatchObject({ small: values.small, middle: values.middle });
  expect(recounted).toBeGreaterThan(700);
  const tight = await fitted(values, { window: 400 });
  expect(tight.compactions.map(({ parameter }) => parameter)).toEqual(["large", "middle"]);
});

test.each([
  ["log", "truncate"],
  ["prose", "summarize"],
  ["chinese", "summarize"],
  ["table", "extract"],
  ["list", "extract"],
  ["code", "extract"],
  ["chat", "sample"],
])("a %s is classified for %s, also with CRLF", async (kind, strategy) => {
  for (const value of [TEXTS[kind](400), TEXTS[kind](400).replaceAll("\n", "\r\n")]) {
    const [{ before, after, ...compaction }] = (await fitted({ value })).compactions;
    expect(compaction).toEqual({ parameter: "value", strategy });
    expect(after).toBeLessThan(before);
  }
});

test("a strategy that is named wins", async () => {
  const { compactions } = await fitted({ value: TEXTS.prose(400) }, { strategies: { value: "truncate" } });
  expect(compactions).toMatchObject([{ strategy: "truncate" }]);
});

test("truncate keeps whole lines of the head and the tail, and says how much is gone", async () => {
  const log = TEXTS.log(2000);
  const [, head, count, tail] = /^(.*\n)\[\.\.\. (\d+) characters left out \.\.\.\]\n(.*)$/s.exec(
    (await fitted({ log })).kept.log,
  )!;
  expect([log.startsWith(head!), log.endsWith(`\n${tail}`)]).toEqual([true, true]);
  expect(head!.length + Number(count) + tail!.length).toBe(log.length);
});

describe("extract", () => {
  test("keeps a table's header, whole rows from all over it, and one that tells of trouble", async () => {
    const table = TEXTS.table(4000).replace("fern 1234", "failed");
    const rows = (await fitted({ table })).kept.table.split("\n").filter((row) => !row.startsWith("[..."));
    expect(rows[0]).toBe("id,name,price");
    expect(table.split("\n")).toEqual(expect.arrayContaining(rows));
    expect(rows.map((row) => row.split(",")[0])).toEqual(expect.arrayContaining(["1234", "1999", "3999"]));
  });

  test("keeps the outline of code", async () => {
    expect((await fitted({ code: TEXTS.code(600) })).kept.code.match(/^def /gm)).toHaveLength(30);
  });

  test("leaves a list a list, a map a map, and JSON text JSON", async () => {
    const rows = Array.from({ length: 3000 }, (_, id) => ({ id, name: `fern ${id}`, at: 1.7e15 + id }));
    const { kept } = await fitted({ data: { total: 3000, rows }, json: JSON.stringify(rows) });
    for (const some of [kept.data.rows, JSON.parse(kept.json)]) {
      expect(some.length).toBeGreaterThan(10);
      expect(some).toEqual(some.map(({ id }) => rows[id]));
    }
    expect(kept.data.total).toBe(3000);
  });
});

test("JSON text with a 64-bit id is cut by lines, which keep its digits", async () => {
  const json = `{\n "ids": [\n${"  1234567890123456789,\n".repeat(500)}  1\n ]\n}`;
  expect(new Set((await fitted({ json })).kept.json.match(/\d{16,}/g))).toEqual(new Set(["1234567890123456789"]));
});

describe("sample", () => {
  test("keeps some of a run of results that is too long to stay together", async () => {
    const history = Array.from({ length: 300 }, (_, at) => ({ role: at % 299 === 0 ? "user" : "tool", at }));
    expect((await fitted({ history })).kept.history.length).toBeGreaterThan(30);
  });

  const turnsOf = async (seed: number) =>
    (await fitted({ chat: TEXTS.chat(1000) }, { seed })).kept.chat.match(/(?<=turn )\d+/g).map(Number);

  test("keeps the first turn, the last, and in order those between that the seed picks", async () => {
    const turns = await turnsOf(1);
    expect([turns[0], turns.at(-1)]).toEqual([0, 999]);
    expect(turns).toEqual(turns.toSorted((a, b) => a - b));
    expect(turns.filter((turn) => turn > 200 && turn < 800).length).toBeGreaterThan(5);
    expect(await turnsOf(1)).toEqual(turns);
    expect(await turnsOf(2)).not.toEqual(turns);
  });

  test("keeps a tool's result with its call", async () => {
    const history = Array.from({ length: 600 }, (_, at) => ({ role: ["user", "assistant", "tool"][at % 3], at }));
    const kept = (await fitted({ history })).kept.history.map(({ at }) => at);
    expect(kept.length).toBeGreaterThan(20);
    for (const at of kept.filter((one) => one % 3 > 0)) expect(kept).toContain(at % 3 === 1 ? at + 1 : at - 1);
  });
});

describe("summarize", () => {
  test("reads all of a text, in chunks that fit the summarizer", async () => {
    const [prose, summarizer] = [TEXTS.prose(200), summarizerOf()];
    const { kept } = await fitted({ prose }, { summarizer });
    expect(summarizer.chunks.join("")).toBe(prose);
    for (const chunk of summarizer.chunks) expect(encodeChat([{ content: chunk }]).length).toBeLessThan(610);
    expect(kept.prose.split("\n\n")).toHaveLength(summarizer.chunks.length);
  });

  test("says so when it has read only samples", async () => {
    const summarizer = summarizerOf();
    const { warnings } = await fitted({ prose: TEXTS.prose(5000) }, { summarizer });
    expect(summarizer.chunks).toHaveLength(32);
    expect(warnings).toEqual([expect.stringMatching(/32 even samples, \d+% of the text/)]);
  });

  const answering = (summarize: (text: string) => Promise<string>) => ({ summarizer: { room: 600, summarize } });
  test.each([
    ["it broke", answering(() => Promise.reject(new Error("it broke")))],
    ["was empty", answering(async () => " ")],
    ["too long", answering(async (text) => text)],
    ["no summarizer", { summarizer: undefined }],
    ["injected", { inject: ["summarize:1"] }],
  ])("falls back to truncate, with a warning: %s", async (reason, options) => {
    const { compactions, warnings, kept } = await fitted({ prose: TEXTS.prose(200) }, options);
    expect(compactions).toMatchObject([{ strategy: "truncate", failed: "summarize" }]);
    expect(warnings).toEqual([expect.stringContaining(reason)]);
    expect(kept.prose).toMatch(/^On day 0 .*left out.*On day 199 /s);
  });
});

test("room is kept for the reply", async () => {
  expect((await fitted({ log: TEXTS.log(500) }, { reserve: 450 })).recounted).toBeLessThanOrEqual(550);
});

test.each([
  ["the template's own text", { own: TEXTS.prose(100) }, "own text"],
  ["compaction is off", { isOn: false }, "the messages have"],
])("what cannot be made to fit is refused: %s", async (_, options, message) => {
  await expect(fitted({ log: TEXTS.log(500) }, options)).rejects.toMatchObject({
    name: "TokenLimitExceededError",
    message: expect.stringContaining(message),
  });
});

describe("whatever the values, the strategies and the failures", () => {
  const repeated = (unit: fc.Arbitrary<string>) =>
    fc.tuple(unit, fc.integer({ min: 1, max: 300 })).map(([text, times]) => text.repeat(times));
  const options = fc.record({
    window: fc.integer({ min: 60, max: 1500 }),
    seed: fc.nat(),
    inject: fc.constantFrom([], ["summarize:0.5"]),
    strategies: fc.dictionary(fc.constantFrom("a", "b", "c"), fc.constantFrom(...STRATEGIES)),
  });

  test("the result fits, by the reference tokenizer, and the template's text is whole", async () => {
    const kinds = fc.tuple(fc.constantFrom(...Object.values(TEXTS)), fc.nat(200)).map(([make, count]) => make(count));
    const text = fc.oneof(kinds, repeated(anyText(8)));
    const list = fc.array(fc.oneof(anyText(20), fc.jsonValue({ maxDepth: 2 })), { maxLength: 60, size: "max" });
    const value = fc.oneof(text, list, fc.record({ text, list }));
    let compacted = 0;
    await fc.assert(
      fc.asyncProperty(fc.record({ a: value, b: value, c: value }), options, async (values, given) => {
        const { text, tokens, recounted, compactions } = await fitted(values, given);
        expect(recounted).toBe(tokens);
        expect(tokens).toBeLessThanOrEqual(given.window * (given.window < 300 ? 1 : 0.8));
        expect([text.startsWith(OPENING), text.endsWith(CLOSING), text.isWellFormed()]).toEqual([true, true, true]);
        compacted += Math.sign(compactions.length);
      }),
      { seed: 6, numRuns: 150 },
    );
    expect(compacted).toBeGreaterThan(120);
  });

  test("no character is split", async () => {
    const text = repeated(fc.string({ unit: fc.constantFrom(...CLUSTERS, " ", "\n"), minLength: 1, maxLength: 12 }));
    const whole = new RegExp(`${CLUSTERS.join("|")}|[ -~\\n…]`, "gu");
    await fc.assert(
      fc.asyncProperty(fc.record({ a: text, b: text }), options, async (values, given) => {
        const chunks: string[] = [];
        const summarizer = { room: 200, summarize: async (chunk: string) => (chunks.push(chunk), CLUSTERS[0]) };
        const { text } = await fitted(values, { ...given, summarizer });
        for (const piece of [text, ...chunks]) expect(piece.replace(whole, "")).toBe("");
      }),
      { seed: 6, numRuns: 150 },
    );
  });
});
