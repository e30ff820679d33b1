import { describe, expect, test } from "vitest";
import { editPage, editsBetween, lineInHeader, readPage, writePage } from "../../src/system/edit/frontmatter.ts";

describe("reading", () => {
  test.each([
    ["Only prose\n", {}, "Only prose"],
    ["\uFEFF---\r\na: 1\r\n---\r\n\r\n  One\r\nTwo\r\n", { a: 1 }, "  One\nTwo"],
    ["\n---\n---", {}, ""],
    ["---\na: |\n  ---\n---\nOne\n---\nTwo", { a: "---\n" }, "One\n---\nTwo"],
  ])("%j", (text, fields, body) => {
    expect(readPage(text)).toEqual({ fields, body, repairs: [] });
  });

  test("lines count from the top of the file", () => {
    const text = "\n---\nname: a\ndescription: Note: strict\n---\n";
    expect(readPage(text).repairs).toMatchObject([{ line: 4 }]);
    expect(lineInHeader(text, ["description"])).toBe(4);
  });

  test.each([
    ["\n---\na: 1\n", 2],
    ["---\na: 1\na: 2\n---\n", 3],
  ])("%j is refused at line %i", (text, line) => {
    expect(() => readPage(text)).toThrow(expect.objectContaining({ details: expect.objectContaining({ line }) }));
  });

  test.each(["1.10", "2.0", "007", "0x1F", "0o17", "1e3", "+1", "-0", "9007199254740993"])(
    "%s stays as typed",
    (typed) => {
      expect(readPage(`---\na: [${typed}]\nb: ${typed}\n---\n`).fields).toEqual({ a: [typed], b: typed });
    },
  );

  test("a number that Loadout wrote is read as one", () => {
    const fields = { a: [0, -3, 0.25, 1e21, 1e-7, Infinity] };
    expect(readPage(writePage({ fields, body: "" })).fields).toEqual(fields);
  });
});

describe("writing", () => {
  test.each([
    [{ a: "x", b: undefined }, "Body", "---\na: x\n---\n\nBody\n"],
    [{}, "Body", "Body\n"],
    [{}, "---\na: 1\n---", "---\n---\n\n---\na: 1\n---\n"],
  ])("%j over %j", (fields, body, text) => {
    expect(writePage({ fields, body })).toBe(text);
  });
});

describe("editing", () => {
  const page = (model, body) => `\uFEFF---\r\n# note\r\nmodel: ${model} # why\r\nv: 1.10\r\n---\r\n\r\n\r\n${body}`;

  test("comments, the BOM, line ends and blank lines stay", () => {
    expect(editPage(page("a", "Old"), [{ path: ["model"], value: "b" }], "$&\nNew")).toBe(page("b", "$&\r\nNew"));
  });

  test("a header is added where there is none", () => {
    expect(editPage("Body\n", [{ path: ["a"], value: 1 }])).toBe("---\na: 1\n---\nBody\n");
  });

  test("a last line without a newline gets one only for a body", () => {
    expect(editPage("---\na: 1\n---", [], "")).toBe("---\na: 1\n---");
    expect(editPage("---\na: 1\n---", [], "Body")).toBe("---\na: 1\n---\nBody\n");
  });

  test("only keys that differ are edited, whatever their names", () => {
    expect(editsBetween({ a: [1], constructor: 1 }, { a: [1], b: 2 })).toEqual([
      { path: ["constructor"], value: undefined },
      { path: ["b"], value: 2 },
    ]);
  });
});

test("an edit leaves the other lines of a header their own line ends", () => {
  expect(editPage("---\na: 1\nb: 2\r\n---\n", [{ path: ["a"], value: 3 }])).toBe("---\na: 3\nb: 2\r\n---\n");
});
