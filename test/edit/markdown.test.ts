import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { asStored, editMarkdown, readMarkdown, UNMARKED } from "../../src/system/edit/markdown.ts";

const RUNS = { seed: 1, numRuns: 400 };

const edit = (text, parts) => editMarkdown(text, new Map(Object.entries(parts)));
const partsOf = (text) => Object.fromEntries(readMarkdown(text).parts);
const block = (id, body) => `<!-- loadout:begin ${id} -->\n${body}\n<!-- loadout:end ${id} -->`;

describe("blocks", () => {
  test.each([
    ["an empty file", "", `${block("a", "A")}\n`],
    ["prose", "Mine\n", `Mine\n\n${block("a", "A")}\n`],
    ["no final newline", "Mine", `Mine\n\n${block("a", "A")}`],
    ["a BOM and CRLF", "\uFEFFMine\r\n", `\uFEFFMine\n\n${block("a", "A")}\n`.replaceAll("\n", "\r\n")],
  ])("one is added to %s", (_name, before, after) => {
    expect(edit(before, { a: "A" })).toBe(after);
  });

  test("they stand in the order of their ids", () => {
    expect(edit(edit("", { b: "B" }), { a: "A" })).toBe(`${block("a", "A")}\n\n${block("b", "B")}\n`);
  });

  test("one is replaced where the user moved it", () => {
    expect(edit(`Top\n${block("a", "old")}\nEnd`, { a: "$& new" })).toBe(`Top\n${block("a", "$& new")}\nEnd`);
  });

  test.each([
    ["never ends", "x\n<!-- loadout:begin a -->\ny", 2],
    ["never began", "x\n\n<!-- loadout:end a -->", 3],
    ["appears twice", `${block("a", "1")}\n${block("a", "2")}`, 4],
  ])("one that %s is refused with its line", (message, text, line) => {
    const error = { message: expect.stringContaining(message), details: expect.objectContaining({ line }) };
    expect(() => readMarkdown(text)).toThrow(expect.objectContaining(error));
  });
});

describe("unmarked text", () => {
  test("imports and blocks are no part of it", () => {
    const text = `One\n\n@AGENTS.md\n\n${block("a", "A")}\n\nTwo\n@docs/style.md\n`;
    expect(partsOf(text)).toEqual({ [UNMARKED]: "One\n\nTwo\n@docs/style.md", a: "A" });
    expect(readMarkdown(text).imports).toEqual(["AGENTS.md"]);
  });

  test("an import shown in a code fence is text", () => {
    const body = "Write:\n\n````md\n```\n@AGENTS.md\n````";
    expect(readMarkdown(`${body}\n@CLAUDE.md\n`).imports).toEqual(["CLAUDE.md"]);
    expect(edit("", { [UNMARKED]: body })).toBe(`${body}\n`);
  });

  test("a stretch that did not change stays on its side of a block", () => {
    const around = (last) => `One\n\n${block("a", "A")}\n\n${last}\n`;
    expect(edit(around("Two"), { [UNMARKED]: "One\n\nThree" })).toBe(around("Three"));
  });

  test("a marker behind a BOM stays text", () => {
    expect(asStored(UNMARKED, "\uFEFF<!-- loadout:begin a -->")).toBe("<!-- loadout:begin a -->");
  });
});

describe("properties", () => {
  const PROSE = ["", "", " ", "# Title", "text  ", "\tcode", "---", "@AGENTS.md", "```", "<!-- note -->", "$& $1"];
  const MARKERS = ["<!-- loadout:begin a -->", "  <!-- loadout:end a -->", "<!-- loadout\\:end b -->"];
  const lines = (pool) => fc.array(fc.constantFrom(...pool), { maxLength: 5 });
  const file = fc
    .tuple(fc.constantFrom("", "\uFEFF"), lines(PROSE), fc.constantFrom("\n", "\r\n"))
    .map(([bom, some, end]) => bom + some.join(end));
  const body = lines([...PROSE, ...MARKERS]).map((some) => some.join("\n"));
  const ids = fc.shuffledSubarray(["a", "b", "rule/c d"], { minLength: 3 });

  test("blocks read back as written, and removing them in any order restores the bytes", () => {
    const property = fc.property(file, ids, ids, fc.tuple(body, body, body), (before, added, removed, bodies) => {
      const full = added.reduce((text, id, at) => edit(text, { [id]: bodies[at] }), before);
      const written = Object.fromEntries(added.map((id, at) => [id, asStored(id, bodies[at])]));
      expect(partsOf(full)).toEqual({ ...partsOf(before), ...written });
      expect(removed.reduce((text, id) => edit(text, { [id]: undefined }), full)).toBe(before);
    });
    fc.assert(property, RUNS);
  });

  test("unmarked text reads back as written, and leaves the blocks alone", () => {
    const property = fc.property(file, body, body, (start, inBlock, unmarked) => {
      const edited = edit(edit(start, { a: inBlock }), { [UNMARKED]: unmarked });
      // A fence left open would swallow the import below it. `editParts` refuses that edit.
      fc.pre(!(unmarked.includes("```") && start.includes("@")));
      expect(partsOf(edited)).toEqual({ a: asStored("a", inBlock), [UNMARKED]: asStored(UNMARKED, unmarked) });
    });
    fc.assert(property, RUNS);
  });

  test("unmarked text added to a file without any comes out again", () => {
    const bare = fc.constantFrom("", "\n", "\uFEFF", "@AGENTS.md", "@AGENTS.md\r\n", `${block("a", "A")}\n`);
    const property = fc.property(bare, lines(["text", "", ...MARKERS]), (before, some) => {
      expect(edit(edit(before, { [UNMARKED]: some.join("\n") }), { [UNMARKED]: undefined })).toBe(before);
    });
    fc.assert(property, RUNS);
  });
});

test.each(["\r", "Words.\r", "One.\r\nTwo.\r"])("a last CR is kept through a block's coming and going: %j", (text) => {
  const added = editMarkdown(text, new Map([["rule/a", "A"]]));
  expect(readMarkdown(added).parts.get("rule/a")).toBe("A");
  expect(editMarkdown(added, new Map([["rule/a", undefined]]))).toBe(text);
});

test("30,000 blocks come and go in one pass each", () => {
  const ids = Array.from({ length: 30_000 }, (_, index) => `rule/${index}`);
  const full = editMarkdown("Words.\n", new Map(ids.map((id) => [id, id])));
  expect([...readMarkdown(full).parts.keys()].join()).toBe([UNMARKED, ...ids.toSorted()].join());
  expect(editMarkdown(full, new Map(ids.map((id) => [id, undefined])))).toBe("Words.\n");
});
