import { PassThrough } from "node:stream";
import { createParser } from "eventsource-parser";
import { checkArguments } from "../../../src/mcp/check-arguments.ts";
import { coerce } from "../../../src/mcp/gateway/coerce.ts";
import { readLines } from "../../../src/system/message-lines.ts";
import { repairTool } from "../../../src/mcp/repair.ts";
import { WholeEvents } from "../../../src/models/calling/whole-events.ts";
import { RequestBody } from "../../../src/models/proxy/body.ts";
import { collect } from "../../../src/models/reply.ts";
import { CODECS } from "../../../src/models/wire/codecs.ts";
import { quoteLongIntegers } from "../../../src/system/long-integers.ts";
import { canonical, isFields, jsonIn } from "../../../src/system/values.ts";
import { eventsIn, HELLO, read, written } from "../../../test/wire/codecs.ts";
import { FORMATS, framed, RENDER } from "../../../test/wire/replies.ts";
import { SHAPES } from "../../../test/wire/shapes.ts";
import { damaged, inChunks } from "./inputs.mjs";
import { holds, refuse, same, surely } from "./run.mjs";

const mapIn = (text, value = jsonIn(text)) => (isFields(value) ? value : refuse());
const shapeOf = (pick, shapes = SHAPES) => JSON.stringify(damaged(pick(...shapes).body, pick));

const requests = (format) => ({
  name: `${format} requests`,
  cases: 2500,
  longCases: 150,
  make: (pick) =>
    shapeOf(
      pick,
      SHAPES.filter((shape) => shape.format === format),
    ),
  read(text) {
    CODECS[format].withoutReasoning(mapIn(text), () => true);
    const request = read(format, mapIn(text));
    return FORMATS.map((to) => [to, written(to, request)]);
  },
  check(_, __, bodies) {
    for (const [to, body] of bodies) surely(`a request written for ${to} can be read`, () => read(to, body));
  },
});

/** As an exchange reads a provider's bytes. */
function eventsOf(format, chunks) {
  const [whole, data] = [new WholeEvents(), []];
  const parser = createParser({ onEvent: (event) => data.push(event.data) });
  const passed = [...chunks.flatMap((chunk) => whole.add(chunk) ?? []), whole.rest()];
  for (const bytes of passed) parser.feed(bytes.toString());
  parser.feed("\n\n");
  holds(Buffer.concat(passed).equals(Buffer.concat(chunks)), "every byte is passed on");
  return { data, events: eventsIn(format, data) };
}

const textOf = (events) =>
  collect(events)
    .parts.flatMap((part) => (part.type === "text" ? part.text : []))
    .join("");

const streams = (format) => ({
  name: `${format} streams`,
  cases: 2500,
  longCases: 100,
  make(pick) {
    const calls = pick.some(2, (at) => ({ id: `c${at}`, name: "read", args: { path: pick.noise() } }));
    const { events, closing } = RENDER[format]({
      text: `Hi é😀${pick.noise()}`,
      calls,
      ...pick({}, { reasoning: "Hm.", signature: "c2ln" }),
    });
    const sent = damaged([...events, ...closing], pick).map((event) =>
      event === "[DONE]" ? event : JSON.stringify(event),
    );
    return framed(sent).replaceAll("\n", pick("\n", "\r\n", "\r"));
  },
  read: (text) => eventsOf(format, [Buffer.from(text)]),
  check(text, pick, { data, events }) {
    same(eventsOf(format, inChunks(Buffer.from(text), pick)).data, data, "chunks do not change a stream");
    same(
      events.filter(({ type }) => type === "end" || type === "error"),
      [events.at(-1)],
      "a stream has one ending",
    );
    for (const to of FORMATS) {
      const sent = events.map(CODECS[to].streamWriter(HELLO)).join("");
      const again = eventsOf(to, [Buffer.from(sent)]).events;
      if (events.at(-1).type === "error") same(again.at(-1).type, "error", "a failure stays one", sent);
      else if (again.at(-1).type === "end")
        same(textOf(again), textOf(events), "a reply's text is translated whole", sent);
    }
  },
});

function linesOf(chunks) {
  const [stream, lines] = [new PassThrough(), []];
  const reader = readLines(stream, Infinity, (line) => lines.push(line));
  for (const chunk of chunks) stream.emit("data", chunk);
  return [...lines, reader.rest()];
}

function checkOutline(text, _, body) {
  const value = jsonIn(text.replace(/^\ufeff/, ""));
  if (!isFields(value)) return;
  const parsed = surely("JSON is taken", () => body.parse());
  same(canonical(parsed), canonical(value), "a body reads as JSON does");
  const sent = Buffer.concat(body.withModel("other").map((piece) => Buffer.from(piece)));
  same(canonical(JSON.parse(sent)), canonical({ ...value, model: "other" }), "only the model is replaced");
}

function schemaOf(pick, depth = 0) {
  const inner = () => (depth < 3 ? schemaOf(pick, depth + 1) : { type: "string" });
  return pick(
    () => ({
      type: pick("string", "int", ["number", "null"]),
      ...pick({}, { enum: ["a", 1] }, { pattern: "^(a+)+$" }, { nullable: true }),
    }),
    () => ({ type: "object", properties: { a: inner(), b: inner() }, required: ["a"] }),
    () => ({ type: "array", items: inner() }),
    () => ({ [pick("anyOf", "oneOf", "allOf")]: [inner(), inner()] }),
    () => ({ $ref: pick("#", "#/$defs/d", "#/properties/a", "#/none"), description: "D" }),
  )();
}

function readSchema(text) {
  const tool = { name: "t", inputSchema: mapIn(text), outputSchema: mapIn(text) };
  checkArguments(tool, { a: "a", b: [1] });
  return { tool, repaired: repairTool(tool) };
}

function checkSchema(text, pick, { tool, repaired }) {
  same(tool.inputSchema, JSON.parse(text), "the server's schema is left alone");
  same(repaired.inputSchema.type, "object", "a repaired schema is of an object");
  holds(!["anyOf", "oneOf", "allOf"].some((key) => key in repaired.inputSchema), "no union stays at the top", repaired);
  coerce([["a", pick("1", "[1]", pick.noise())]], tool.inputSchema);
}

export const PROTOCOLS = [
  ...FORMATS.flatMap((format) => [requests(format), streams(format)]),
  {
    name: "request outlines",
    cases: 6000,
    make: (pick) =>
      JSON.stringify(
        Object.fromEntries(
          pick.some(4, () => [pick("model", "tools", pick.noise()), pick("m", [{ a: pick.noise() }], 1)]),
        ),
        null,
        pick(0, 1),
      ),
    read(text) {
      quoteLongIntegers(text);
      return isFields(jsonIn(text))
        ? surely("JSON is taken", () => new RequestBody(Buffer.from(text)))
        : new RequestBody(Buffer.from(text));
    },
    check: checkOutline,
  },
  {
    name: "MCP lines",
    cases: 5000,
    make: (pick) => pick.some(4, (id) => JSON.stringify({ id, result: pick.noise(8) }) + pick("\n", "\r\n")).join(""),
    read: (text) => linesOf([Buffer.from(text)]),
    check: (text, pick) =>
      same(linesOf(inChunks(Buffer.from(text), pick)), text.split("\n"), "chunks do not change lines"),
  },
  {
    name: "JSON Schemas",
    cases: 5000,
    make: (pick) =>
      JSON.stringify(
        damaged({ properties: { a: schemaOf(pick) }, ...schemaOf(pick), $defs: { d: schemaOf(pick) } }, pick),
      ),
    read: readSchema,
    check: checkSchema,
  },
];
