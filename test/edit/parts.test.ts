import fc from "fast-check";
import { expect, test } from "vitest";
import { editParts, missingShells, parseSlot, Parts, slotId, WHOLE } from "../../src/system/edit/parts.ts";

/** Applies one edit, and keeps track of the shells as the ledger does. */
function apply(path, { text, shells }, slot, value) {
  const file = new Parts(path, text);
  const made = value === undefined ? [] : missingShells(file, [slot]);
  return editParts(file, [{ slot, value }], [...new Set([...shells, ...made])]);
}

test.each([
  [WHOLE, "-"],
  [{ key: [] }, "/"],
  [{ key: ["projects", "/a#b%2F\n"] }, "/projects/%2Fa%23b%252F%0A"],
  [{ block: "" }, "#"],
  [{ key: ["prompt"], block: "rule/a#b" }, "/prompt#rule/a#b"],
])("the slot %j has the id %s", (slot, id) => {
  expect(slotId(slot)).toBe(id);
  expect(parseSlot(id)).toEqual(slot);
});

test.each([
  ["a.json", undefined, ["-", "/servers", "/"]],
  ["a.json", "// { no root\n", ["/servers", "/"]],
  ["a.json", "{}", ["/servers"]],
  ["a.json", '{"servers": {}}', []],
  ["a.toml", "", ["/servers"]],
])("%s holding %j lacks the shells %j", (path, text, shells) => {
  expect(missingShells(new Parts(path, text), [{ key: ["servers", "a"] }])).toEqual(shells);
});

test("a shell stays once the user has put something into it", () => {
  const state = { text: '{"servers": {"ours": 1, "theirs": 2}}', shells: ["-", "/", "/servers"] };
  const result = apply("a.json", state, { key: ["servers", "ours"] }, undefined);
  expect(result).toEqual({ ...state, text: '{"servers": {"theirs": 2}}' });
});

test("a block is refused where the entry is not text", () => {
  const state = { text: "prompt = 1\n", shells: [] };
  expect(() => apply("a.toml", state, { key: ["prompt"], block: "a" }, "A")).toThrow("prompt should be text");
});

test("text that would swallow an import is refused", () => {
  const state = { text: "Old\n\n@AGENTS.md\n", shells: [] };
  expect(() => apply("a.md", state, { block: "" }, "```")).toThrow("cannot be edited safely");
});

const BODIES = ["plain", '"""\n\\ $&', "<!-- loadout:end a -->\n<!-- loadout:begin b -->", "---\n\n'''"];
const entries = [{ key: ["servers", "a"] }, { key: ["servers", "b.c d"] }, { key: ["projects", "/x", "servers", "a"] }];
const blocks = (key) => ["a", "b"].map((block) => ({ key, block }));

test.each([
  ["a.md", ["# Mine\n", "Mine\n\n\n", "@AGENTS.md\n"], blocks()],
  ["a.json", ["{}\n", "// note\n", '{\n\t"servers": {}\n}\n', '{\n  "servers": { "x": 1 }, // note\n}\n'], entries],
  [
    "a.toml",
    ["# note\n", "x = 1\n\n[other]\ny = 2\n", "[servers]\n", "[servers.x]\ny = 1 # note\n", "servers = {}\n"],
    [...entries, ...blocks(["prompt"])],
  ],
])("adding parts to %s and removing them in any order restores the bytes", (path, samples, slots) => {
  const variant = ([sample, bom, end, isCut]) => bom + (isCut ? sample.trimEnd() : sample).replaceAll("\n", end);
  const existing = fc
    .tuple(
      fc.constantFrom("", "\n", ...samples),
      fc.constantFrom("", "\uFEFF"),
      fc.constantFrom("\n", "\r\n"),
      fc.boolean(),
    )
    .map(variant);
  const orders = fc
    .shuffledSubarray(slots, { minLength: 1 })
    .chain((some) => fc.tuple(fc.constant(some), fc.shuffledSubarray(some, { minLength: some.length })));
  const start = fc.option(existing, { nil: undefined });
  const property = fc.property(start, orders, fc.constantFrom(...BODIES), (before, [added, removed], body) => {
    const valueFor = (slot) => (slot.block ? body : { command: body, env: { A: "1" } });
    let state = { text: before, shells: [] };
    for (const slot of added) state = apply(path, state, slot, valueFor(slot));
    for (const slot of added) expect(new Parts(path, state.text).get(slot)).toEqual(valueFor(slot));
    for (const slot of removed) state = apply(path, state, slot, undefined);
    expect(state).toEqual({ text: before, shells: [] });
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each(["@#", "@/a#{", "@/a#null", '@/a#{"b":1}', "@@/a#{"])("the damaged id %s names no entry", (id) => {
  expect(parseSlot(id)).toEqual({ key: [id] });
});
