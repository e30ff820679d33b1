import { setImmediate as nextTurn } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { RequestBody } from "../../src/models/proxy/body.ts";
import { proxied, requestIn } from "./support.ts";
import { fails, FORMATS, json, openStream, REPLIES, says, streamOf, streams } from "./upstream.ts";

describe.each(FORMATS)("%s on both sides", (format) => {
  const { head, text, tail, whole } = REPLIES[format];

  test("the request keeps every byte but the model's name, and the protocol's headers", async () => {
    const { client, a } = await proxied({ a: { type: format } });
    const body = (model: string) =>
      `{ "new": {"model": "a/m", "n": 12345678901234567890, "e": "\\u00e9 é\\\\"},\r\n\t${
        format === "gemini" ? "" : `"model" : "${model}", `
      }"t": 1.0 }`;
    const headers = { "anthropic-beta": "one,two", "openai-beta": "three", "user-agent": "tool/1" };
    await client.send(`${requestIn(format, "a/m", false)[0]}?beta=true`, body("a/m"), { headers });
    expect(a.last).toMatchObject({ text: body("m"), headers, url: expect.stringMatching(/^\/v1.*\?beta=true$/) });
  });

  test("a stream keeps every byte, wherever the network cuts it", async () => {
    const { ask, a } = await proxied({ a: { type: format } });
    const unknown = 'event: new\ndata: {"type": "new",  "x": 1.0}\n\n: a comment\n\n';
    const sent = (head + text("héllo 🙂") + unknown + text("!") + tail).replaceAll("\n", "\r\n");
    a.steps = [
      async (heard) => {
        const [response, bytes] = [openStream(heard), Buffer.from(sent)];
        for (let at = 0; at < bytes.length; at += 3) await nextTurn(response.write(bytes.subarray(at, at + 3)));
        response.end();
      },
    ];
    expect((await ask("a/m", { format, stream: true })).text).toBe(sent);
  });

  test("a whole reply, and an error, keep their bytes and their request id", async () => {
    const { ask, a } = await proxied({ a: { type: format } });
    const reply = JSON.stringify({ ...whole("hi"), new: true }, null, 3);
    const error = '{ "error": {"message": "no such field", "param": "x"} }';
    a.steps = [json(200, reply, { "request-id": "r1", "set-cookie": "a=b" }), json(422, error, { "request-id": "r2" })];
    const first = await ask("a/m", { format });
    expect([first.text, first.headers["request-id"], first.headers["set-cookie"]]).toEqual([reply, "r1", undefined]);
    expect(await ask("a/m", { format })).toMatchObject({ status: 422, text: error, headers: { "request-id": "r2" } });
  });

  test("the caller gets what it asked for from a provider that streams unasked, or does not", async () => {
    const { ask, a } = await proxied({ a: { type: format } });
    a.steps = [streams(streamOf(format, "one")), json(200, whole("two"))];
    expect(JSON.stringify((await ask("a/m", { format })).json)).toContain('"one"');
    expect((await ask("a/m", { format, stream: true })).text).toMatch(/^data: .*"two"/m);
  });
});

test("a compressed reply is unpacked", async () => {
  const { ask, a } = await proxied();
  const sent = streamOf("openai-compatible");
  const headers = { "content-type": "text/event-stream", "content-encoding": "gzip" };
  a.steps = [({ response }) => response.writeHead(200, headers).end(gzipSync(sent))];
  expect((await ask("a/m", { stream: true })).text).toBe(sent);
});

test("splicing in the model changes no other value, in any JSON", () => {
  const fields = fc.dictionary(fc.string({ unit: "grapheme" }), fc.jsonValue({ stringUnit: "grapheme" }));
  const check = (before: object, after: object, model: string, indent: number) => {
    const text = JSON.stringify({ ...before, model: "old", ...after }, null, indent);
    const spliced = new RequestBody(Buffer.from(text)).withModel(model).join("");
    expect(JSON.parse(spliced)).toEqual({ ...JSON.parse(text), model });
  };
  fc.assert(fc.property(fields, fields, fc.string(), fc.nat(2), check), { seed: 1, numRuns: 60 });
});

describe("row 43", () => {
  const thought = (signature: string) => ({ type: "thinking", thinking: "hmm", signature });
  const answer = { type: "text", text: "ok" };
  const signs = (signature: string) =>
    json(200, { ...REPLIES.anthropic.whole(""), content: [thought(signature), answer] });
  const after = (...turns: object[][]) => ({
    format: "anthropic" as const,
    body: {
      messages: [
        { role: "user", content: "hi" },
        ...turns.flatMap((content) => [
          { role: "assistant", content },
          { role: "user", content: "go on" },
        ]),
      ],
    },
  });
  const signaturesIn = ({ text }: { text: string }) => text.match(/(?<="signature":")[^"]*/g) ?? [];
  const anthropic = { a: { type: "anthropic", max_retries: 0 }, b: { type: "anthropic" } };

  test("each provider gets back what it signed, and nothing of the other's, also on failover", async () => {
    const { ask, a, b } = await proxied(anthropic);
    a.steps = [signs("by-a"), fails(500)];
    b.steps = [signs("by-b")];
    await ask("a/m", after());
    await ask("b/m", after([thought("by-a"), answer]));
    expect(b.last.body.messages[1].content).toEqual([answer]);
    await ask("both", after([thought("by-a"), answer], [thought("by-b"), answer]));
    expect([signaturesIn(a.last), signaturesIn(b.last)]).toEqual([["by-a"], ["by-b"]]);
  });

  test("Responses' encrypted reasoning and Gemini's signatures stay with their maker too", async () => {
    const item = { type: "reasoning", id: "r", summary: [], encrypted_content: "by-a" };
    const part = { functionCall: { name: "f", args: {} }, thoughtSignature: "by-a" };
    const content = { role: "model", parts: [part] };
    for (const [format, reply, body] of [
      ["openai-responses", { status: "completed", output: [item] }, { input: [item] }],
      ["gemini", { candidates: [{ content, finishReason: "STOP" }] }, { contents: [content] }],
    ] as const) {
      const { ask, a, b } = await proxied({ a: { type: format }, b: { type: format } });
      a.steps = [json(200, reply)];
      await ask("a/m", { format });
      for (const model of ["b/m", "a/m"]) await ask(model, { format, body });
      expect([a.last.text.includes("by-a"), b.last.text.includes("by-a")]).toEqual([true, false]);
    }
  });

  test("reasoning that was translated from another format never reaches the client's own vendor", async () => {
    const { ask, a, b } = await proxied({ b: { type: "anthropic" } });
    a.steps = [json(200, { choices: [{ message: { reasoning_content: "hmm", content: "ok" } }] })];
    const { content } = (await ask("a/m", after())).json;
    expect(content[0].type).toBe("thinking");
    await ask("b/m", after(content));
    expect(b.last.body.messages[1].content).toMatchObject([answer]);
  });

  test("a signature of unknown origin passes, until the provider refuses it once", async () => {
    const { ask, a } = await proxied(anthropic);
    a.steps = [signs("by-a"), fails(400, "messages.1.content.0: Invalid `signature` in `thinking` block")];
    await ask("a/m", after());
    const history = after([thought("old"), answer], [thought("by-a"), answer]);
    expect([(await ask("a/m", history)).status, (await ask("a/m", history)).status]).toEqual([200, 200]);
    expect(a.heard.map(signaturesIn)).toEqual([[], ["old", "by-a"], ["by-a"], ["by-a"]]);
  });

  test("another complaint, or a second one, changes nothing", async () => {
    const { ask, a } = await proxied(anthropic);
    a.steps = [fails(400, "max_tokens is too large"), fails(400, "bad signature"), fails(400, "bad signature")];
    const statuses = [];
    for (let turn = 0; turn < 3; turn++) statuses.push((await ask("a/m", after([thought("old"), answer]))).status);
    expect(statuses).toEqual([400, 400, 200]);
    expect(a.heard.map(signaturesIn)).toEqual([["old"], ["old"], [], ["old"]]);
  });
});

test("in translation, an option that the model refuses is dropped, said, and not sent again", async () => {
  const { ask, a, logged } = await proxied();
  a.steps = [fails(400, "max_tokens must be at most 8192"), fails(400, "temperature is not supported"), says("fine")];
  for (const max_tokens of [8200, 8200, 50])
    expect((await ask("a/m", { format: "anthropic", body: { max_tokens, temperature: 1 } })).status).toBe(200);
  expect(a.heard.map(({ body }) => `${body.max_tokens} ${body.temperature}`)).toEqual([
    "8200 1",
    "undefined 1",
    "undefined undefined",
    "undefined undefined",
    "50 undefined",
  ]);
  expect(logged.at(-1)).toMatch(/a\/m refused .*maxTokens, temperature/);
});

test("in translation, a tool that only the client's vendor has is named in the log, once", async () => {
  const { ask, logged } = await proxied();
  const body = { tools: [{ type: "web_search_20250305", name: "web_search" }] };
  for (const stream of [true, false]) await ask("a/m", { format: "anthropic", body, stream });
  expect(logged).toEqual([expect.stringContaining("web_search is left out")]);
});

test("in translation, what repeats from turn to turn is sent the same each time, and a change in it is seen", async () => {
  const { ask, a, provide } = await proxied();
  const input_schema = { type: "object", oneOf: [{ properties: { list: { type: "array" } } }, { required: ["x"] }] };
  const sent = async (word: string) => {
    await ask("a/m", { format: "anthropic", body: { system: word, tools: [{ name: word, input_schema }] } });
    return a.last.text;
  };
  const first = await sent("aaa");
  for (const type of ["gemini", "openai-responses", "openai-compatible"]) {
    provide({ a: { type } });
    expect(await sent("aaa")).toContain("aaa");
  }
  expect([await sent("aaa"), await sent("bbb")]).toEqual([first, first.replaceAll("aaa", "bbb")]);
});

test("a top-level key that is not ASCII is read as it was sent", () => {
  expect(new RequestBody(Buffer.from('{"é":1}')).parse()).toEqual({ é: 1 });
});
