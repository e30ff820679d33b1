import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkArguments } from "../../src/mcp/check-arguments.ts";
import { repairTool, wasLoosened } from "../../src/mcp/repair.ts";
import type { McpTool } from "../../src/mcp/types.ts";
import { walkList } from "../../src/mcp/upstream/lists.ts";

const toolWith = (inputSchema: unknown): McpTool => ({ name: "t", description: "Does it.", inputSchema });
const repaired = (inputSchema: unknown): any => repairTool(toolWith(inputSchema)).inputSchema;
const object = (properties: object, more = {}) => ({ type: "object", properties, ...more });
const ref = (name: string) => ({ $ref: `#/$defs/${name}` });
const TEXT = { type: "string" };
const NUMBER = { type: "number" };

const ajv = new AjvJsonSchemaValidator();
function validatorOf(schema: any): (value: unknown) => boolean {
  const validate = ajv.getValidator(schema);
  return (value) => validate(value).valid;
}

test("a healthy tool stays the same to the byte, whatever its properties are called", () => {
  const names = '{"$defs":{"type":"string"},"type":{"enum":["a"]},"$ref":{},"oneOf":{},"__proto__":{"type":"null"}}';
  const data = { default: { $ref: "#/nowhere", type: 7, $defs: { a: 1 } }, "x-note": { required: true } };
  const tool = {
    name: "t",
    "x-vendor": { a: [1] },
    inputSchema: object(
      { ...JSON.parse(names), data, either: { oneOf: [TEXT, NUMBER] }, maybe: { type: ["string", "null"] } },
      { required: ["type"], additionalProperties: false, $schema: "http://json-schema.org/draft-07/schema#" },
    ),
    outputSchema: { type: "object" },
    annotations: { readOnlyHint: true, other: 1 },
    icons: [{ src: "https://example.com/a.png" }],
    _meta: { a: null },
  };
  expect(JSON.stringify(repairTool(tool))).toBe(JSON.stringify(tool));
  expect(wasLoosened(tool)).toBe(false);
});

describe("references", () => {
  test("unused definitions go, also those that only unused ones name", () => {
    const $defs = { used: { type: "array", items: ref("inner") }, inner: TEXT, idle: ref("idler"), idler: ref("idle") };
    const schema = object({ a: { ...ref("used"), description: "Mine" } }, { $defs, definitions: { old: TEXT } });
    expect(repaired(schema)).toEqual(object({ a: { type: "array", items: TEXT, description: "Mine" } }));
    expect(wasLoosened(toolWith(schema))).toBe(false);
  });

  test("escaped names, anchors and pointers to properties are followed", () => {
    const $defs = { "a/b c": TEXT, anchored: { $anchor: "here", ...NUMBER } };
    const properties = { a: ref("a~1b%20c"), b: { $ref: "#here" }, c: { $ref: "#/properties/a" } };
    expect(repaired(object(properties, { $defs }))).toEqual(object({ a: TEXT, b: NUMBER, c: TEXT }));
  });

  test("a large definition that is used often is not copied", () => {
    const big = { enum: Array.from({ length: 300 }, (_, at) => `value-${at}`) };
    const properties = Object.fromEntries(Array.from("abcdefgh", (name) => [name, ref("big")]));
    expect(repaired(object(properties, { $defs: { big, idle: TEXT } }))).toEqual(
      object(properties, { $defs: { big } }),
    );
  });

  test("row 41: a definition that refers to itself is written out once, and still checked in depth", () => {
    const tool = toolWith({ properties: { tree: ref("N") }, $defs: { N: object({ size: NUMBER, next: ref("N") }) } });
    expect(repairTool(tool).inputSchema).toEqual(
      object({ tree: object({ size: NUMBER, next: { type: "object", description: "Same shape as tree." } }) }),
    );
    expect(wasLoosened(tool)).toBe(true);
    expect(checkArguments(tool, { tree: { next: { next: { size: 1 } } } })).toBeUndefined();
    expect(checkArguments(tool, { tree: { next: { next: { size: "1" } } } })).toMatch(/size/);
  });

  test.each(["#/$defs/gone", "https://example.com/a.json", "#/constructor", "#/%", 7])("%j takes anything", ($ref) => {
    const tool = toolWith(object({ a: { $ref, description: "Kept" } }));
    expect(repairTool(tool).inputSchema).toEqual(object({ a: { description: "Kept" } }));
    expect(checkArguments(tool, { a: 1 })).toBeUndefined();
  });

  test("references that double at each step stay small, and checking against them ends", () => {
    const steps = Array.from({ length: 60 }, (_, at) => [`d${at}`, { allOf: [ref(`d${at + 1}`), ref(`d${at + 1}`)] }]);
    const tool = toolWith(object({ a: ref("d0") }, { $defs: { ...Object.fromEntries(steps), d60: TEXT } }));
    expect(JSON.stringify(repairTool(tool)).length).toBeLessThan(5000);
    expect(JSON.stringify(repairTool(tool))).not.toContain("$ref");
    expect(checkArguments(tool, { a: "x" })).toBeUndefined();
  });

  test("nesting too deep to serialise is cut in any list, which is also cached", async () => {
    const _meta = JSON.parse(`${"[".repeat(20_000)}${"]".repeat(20_000)}`);
    const listed = await walkList("prompts", async () => ({ prompts: [{ name: "a", _meta }] }));
    expect(JSON.stringify(listed)).toBe(`[{"name":"a","_meta":${"[".repeat(100)}${"]".repeat(100)}}]`);
  });

  test("nesting too deep to serialise is cut", () => {
    let deep: object = TEXT;
    for (let level = 0; level < 50_000; level += 1) deep = object({ deep });
    expect(JSON.stringify(repairTool({ ...toolWith(deep), _meta: deep })).length).toBeLessThan(10_000);
  });
});

describe("unions", () => {
  test("row 40: a union at the top becomes one object, and calls are checked against the original", () => {
    expect(repaired({ oneOf: [{ type: "object" }, { type: "object" }] })).toEqual(object({}));
    const tool = toolWith({
      oneOf: [
        object({ by: { const: "id" }, value: NUMBER }, { required: ["by", "value"] }),
        object({ by: { const: "name" }, value: TEXT, exact: { type: "boolean" } }, { required: ["by"] }),
      ],
    });
    expect(repairTool(tool)).toEqual({
      name: "t",
      description:
        'Does it.\n\nGive exactly one of these sets of fields: (by="id", value) or (by="name", value?, exact?).',
      inputSchema: object(
        { by: { type: "string", enum: ["id", "name"] }, value: { anyOf: [NUMBER, TEXT] }, exact: { type: "boolean" } },
        { required: ["by"] },
      ),
    });
    expect(wasLoosened(tool)).toBe(true);
    expect(checkArguments(tool, { by: "id", value: 1 })).toBeUndefined();
    expect(checkArguments(tool, { by: "id" })).toMatch(/value/);
  });

  test("row 40: branches that take the same calls do not make the tool useless", () => {
    const tool = toolWith({ oneOf: [{ type: "object" }, { type: "object" }] });
    expect(checkArguments(tool, {})).toBeUndefined();
  });

  test("the check refuses no call over what was mended", () => {
    const properties = { n: { type: "int" }, s: { ...TEXT, nullable: true }, u: { ...TEXT, format: "uri" } };
    const tool = toolWith({ anyOf: [object(properties, { required: "n" })] });
    expect(checkArguments(tool, { n: 1, s: null, u: "a/b" })).toBeUndefined();
    expect(checkArguments(tool, { n: "1" })).toMatch(/integer/);
  });

  test("allOf at the top keeps every field and requirement", () => {
    const schema = { allOf: [ref("base"), object({ b: NUMBER }, { required: ["b"] })] };
    expect(repaired({ ...schema, $defs: { base: object({ a: TEXT }, { required: ["a"] }) } })).toEqual(
      object({ a: TEXT, b: NUMBER }, { required: ["a", "b"] }),
    );
  });

  test("row 41: type does not stay beside anyOf", () => {
    const short = { type: "string", anyOf: [{ maxLength: 2 }, { const: "all" }] };
    const one = object({ x: TEXT, y: TEXT }, { anyOf: [{ required: ["x"] }, { required: ["y"] }] });
    expect(repaired(object({ short, one })).properties).toEqual({
      short: {
        anyOf: [
          { ...TEXT, maxLength: 2 },
          { ...TEXT, const: "all" },
        ],
      },
      one: object({ x: TEXT, y: TEXT }, { description: "Give at least one of these sets of fields: (x) or (y)." }),
    });
  });
});

test.each([
  [undefined, object({})],
  [null, object({})],
  ["object", object({})],
  [[], object({})],
  [{ properties: { a: TEXT } }, object({ a: TEXT })],
  [{ type: ["object", "null"] }, object({})],
  [{ type: "object", properties: [], required: null }, object({})],
  [object({ a: TEXT }, { required: "a" }), object({ a: TEXT }, { required: ["a"] })],
  [object({}, { required: ["a", "a", 1] }), object({ a: {} }, { required: ["a"] })],
  [object({ a: { ...TEXT, required: true } }), object({ a: TEXT }, { required: ["a"] })],
  [object({ a: true, b: "string", c: null }), object({ a: {}, b: TEXT, c: {} })],
  [object({ a: { type: "Float", minimum: "1", enum: [] }, b: { type: "any" } }), object({ a: NUMBER, b: {} })],
  [
    object({ a: { ...TEXT, pattern: "(?P<x>a)", description: null } }),
    object({ a: { ...TEXT, description: "Matches (?P<x>a)" } }),
  ],
  [object({ a: { id: "a", nullable: true, anyOf: [TEXT] } }), object({ a: { anyOf: [TEXT, { type: "null" }] } })],
  [object({ a: { type: "array" } }), object({ a: { type: "array", items: {} } })],
])("the schema %j is mended", (given, wanted) => expect(repaired(given)).toEqual(wanted));

test("what else would fail a client's check of the list is mended or left out", () => {
  const bad = { description: null, title: 1, annotations: { readOnlyHint: "yes" }, icons: {}, _meta: [] };
  expect(repairTool({ name: "t", ...bad, outputSchema: { type: "array" } } as any)).toStrictEqual({
    name: "t",
    annotations: {},
    inputSchema: object({}),
  });
  const { outputSchema } = repairTool({ name: "t", outputSchema: { properties: { a: ref("gone") } } });
  expect(outputSchema).toEqual(object({ a: {} }));
});

test("any repaired schema compiles, and takes every call that the original takes", () => {
  const { schema } = fc.letrec<{ schema: object; below: object }>((tie) => ({
    // A reference only below a property, since a loop that reads no input has no meaning.
    below: fc.oneof(tie("schema"), fc.constantFrom(ref("A"), ref("B"), { $ref: "#" })),
    schema: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom<object>(TEXT, NUMBER, {}, { const: "x" }, { required: ["a"] }),
      fc.record(
        {
          type: fc.constant("object"),
          properties: fc.record({ a: tie("below"), b: tie("below") }),
          required: fc.subarray(["a", "b"]),
          additionalProperties: fc.boolean(),
        },
        { requiredKeys: ["properties"] },
      ),
      fc
        .tuple(fc.constantFrom("anyOf", "oneOf", "allOf"), tie("schema"), tie("schema"))
        .map(([key, ...branches]) => ({ [key]: branches })),
      fc.record({ not: tie("schema") }),
    ),
  }));
  const leaves = ["x", "y", 1, {}];
  const pairs = (values: unknown[]) => values.flatMap((a) => [{ a }, { b: a }, ...values.map((b) => ({ a, b }))]);
  const calls = [{}, ...pairs([...leaves, ...pairs(leaves).slice(0, 8), { a: { a: 1 } }])];
  let taken = 0;
  fc.assert(
    fc.property(schema, schema, schema, (top, A, B) => {
      const original = object({ a: top, b: ref("A") }, { $defs: { A, B } });
      const before = JSON.stringify(original);
      const [was, is] = [validatorOf(structuredClone(original)), validatorOf(repaired(original))];
      const valid = calls.filter(was);
      taken += valid.length;
      expect(valid.filter((call) => !is(call))).toEqual([]);
      if (!wasLoosened(toolWith(original))) expect(calls.filter(is)).toEqual(valid);
      expect(JSON.stringify(original)).toBe(before);
    }),
    { seed: 4, numRuns: Number(process.env.LOADOUT_TEST_RUNS ?? 150) },
  );
  expect(taken).toBeGreaterThan(1000);
});
