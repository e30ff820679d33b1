import { describe, expect, test } from "vitest";
import { editConfig, type Format, lineOfKey, parseConfig } from "../../src/system/edit/config.ts";
import { LoadoutError } from "../../src/system/errors.ts";
import { jsonIn } from "../../src/system/values.ts";

function failure(work: () => unknown): LoadoutError {
  try {
    work();
  } catch (error) {
    if (error instanceof LoadoutError) return error;
    throw error;
  }
  throw new Error("nothing was thrown");
}

const SAMPLES: Record<Format, string> = {
  json: '// c\n{\n"s": {\n"list": [\n1,\n2.0]}}',
  toml: "# c\n\n[s]\nlist = [\n1,\n2.0]",
  yaml: "# c\n\ns:\n  list:\n  - 1\n  - 2.0",
};

describe.each(["json", "toml", "yaml"] as const)("%s", (format) => {
  const sample = SAMPLES[format];

  test("a file with no data is an empty map", () => {
    for (const text of ["", "\uFEFF", " \t\r\n", format === "json" ? "// c" : "# c"]) {
      expect(parseConfig(format, text)).toStrictEqual({});
    }
  });

  test("an equal value and an absent key change nothing", () => {
    const edits = [
      { path: ["s"], value: { list: [1, 2] } },
      { path: ["absent", "key"], value: undefined },
    ];
    expect(editConfig(format, sample, edits)).toBe(sample);
  });

  test("a parent that is not a map is named", () => {
    const error = failure(() => editConfig(format, sample, [{ path: ["s", "list", "x"], value: 1 }]));
    expect([error.code, error.message, error.details.line]).toEqual(["invalid", '"s.list" is not a map', 4]);
  });

  test("edits apply in order and leave the given values alone", () => {
    const value = { a: 1, b: 2 };
    const edits = [
      { path: ["n"], value },
      { path: ["n", "a"], value: undefined },
    ];
    expect(parseConfig(format, editConfig(format, "", edits))).toStrictEqual({ n: { b: 2 } });
    expect(value).toEqual({ a: 1, b: 2 });
  });

  test("__proto__ is an ordinary key", () => {
    const text = editConfig(format, sample, [{ path: ["__proto__", "polluted"], value: 1 }]);
    expect(Object.entries(parseConfig(format, text))[1]).toEqual(["__proto__", { polluted: 1 }]);
    expect("polluted" in {}).toBe(false);
    expect(editConfig(format, text, [{ path: ["__proto__"], value: undefined }])).toBe(sample);
  });

  test("lineOfKey finds the deepest part that exists", () => {
    const paths = [["s"], ["s", "list", 1], ["s", "list", 9], ["s", "absent", "list"], ["absent"]];
    expect(paths.map((path) => lineOfKey(format, sample, path))).toEqual([3, 6, 4, 3, undefined]);
    expect(lineOfKey(format, "{[", ["s"])).toBeUndefined();
  });

  test("2,000 entries go in and out in one batch each", () => {
    const paths = Array.from({ length: 2000 }, (_, n) => ["s", `n${n}`]);
    const setAll = (text: string, value?: unknown) =>
      editConfig(
        format,
        text,
        paths.map((path) => ({ path, value })),
      );
    const full = setAll(sample, { command: "x" });
    expect(Object.keys(parseConfig(format, full).s as object)).toHaveLength(2001);
    expect(setAll(full)).toBe(sample);
  });
});

test.each<[Format, string, number]>([
  ["json", '{\n"a": SECRET}', 2],
  ["json", '{"a": "SECRET"\n\n"b": 1}', 3],
  ["json", '\n["SECRET"]', 2],
  ["toml", "\na = SECRET", 2],
  ["toml", "SECRET = 1\nSECRET = 2", 2],
  ["yaml", 'a: 1\nb: "SECRET\\q"', 2],
  ["yaml", "SECRET: 1\nSECRET: 2", 2],
  ["yaml", "- SECRET", 1],
  ["yaml", "a: 1\n---\nSECRET: 2", 2],
])("%s %j is refused with its place and without its content", (format, text, line) => {
  const error = failure(() => parseConfig(format, text));
  expect([error.code, error.details.line, error.cause]).toEqual(["invalid", line, undefined]);
  expect(error.message).toMatch(/ at column \d+$/);
  expect(error.message + error.details.hint).not.toContain("SECRET");
});

const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);

test.each<[Format, string]>([
  ["json", '{"a": %}'],
  ["json", '{"a": %,}'],
  ["toml", "a = %"],
  ["yaml", "a: %"],
])("%s %j nests up to the limit and no further", (format, template) => {
  expect(parseConfig(format, template.replace("%", nested(99)))).toEqual({ a: JSON.parse(nested(99)) });
  for (const value of [nested(100), nested(100_000), "[".repeat(100_000)]) {
    expect(failure(() => parseConfig(format, template.replace("%", value))).code).toBe("limit");
  }
});

test("nesting without brackets meets the same limit", () => {
  expect(failure(() => parseConfig("toml", `${"a.".repeat(100_000)}a = 1`)).code).toBe("limit");
  expect(failure(() => parseConfig("yaml", `a:\n${"- ".repeat(100_000)}x`)).code).toBe("limit");
});

test.each([
  ["env", "A=1\r\nB=2\r", "A=1\r\nB=2\r\nC=3\r"],
  ["env", "A=1\r", "A=1\nC=3\r"],
  ["yaml", "a: 1\r\n# note\r", 'a: 1\r\nC: "3"\r\n# note\r'],
] as const)("a last CR in %s is kept through an edit and back", (format, text, edited) => {
  expect(editConfig(format, text, [{ path: ["C"], value: "3" }])).toBe(edited);
  expect(editConfig(format, edited, [{ path: ["C"], value: undefined }])).toBe(text);
});

test.each(['{"a":[],\n"b":[1]//\r }', '{"b":1 // note\r}', "{//\r}"])(
  "a comment that a lone CR ends is kept: %j",
  (text) => {
    const edited = editConfig("json", text, [{ path: ["C"], value: "3" }]);
    expect(parseConfig("json", edited).C).toBe("3");
    expect(editConfig("json", edited, [{ path: ["C"], value: undefined }])).toBe(text);
  },
);

test("JSON that is too deep for the memory never reaches the engine's parser", () => {
  const deep = `{"a":${"[".repeat(600_000)}${"]".repeat(600_000)}}`;
  expect(jsonIn(deep)).toBeUndefined();
  expect(() => parseConfig("json", deep)).toThrow("nested more than 100 levels");
  expect(jsonIn(JSON.stringify(["\\", deep, ...Array.from({ length: 500_001 }, () => [])]))).toHaveLength(500_003);
});
