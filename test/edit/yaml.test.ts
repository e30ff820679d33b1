import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Composer, parse } from "yaml";
import { editConfig, parseConfig } from "../../src/system/edit/config.ts";
import { readYaml, stringifyYaml } from "../../src/system/edit/yaml.ts";

const set = (text: string, path: string, value?: unknown) =>
  editConfig("yaml", text, [{ path: path.split("."), value }]);

describe("YAML as people type it", () => {
  test.each<[string, unknown, number[]]>([
    ["d: Use for: releases # c\n", { d: "Use for: releases" }, [1]],
    ["d: Triage: fixes #12 too # c\n", { d: "Triage: fixes #12 too" }, [1]],
    ['d: "Quoted" then more: text\n', { d: '"Quoted" then more: text' }, [1]],
    ["a:\n  d: Use for: x\n    and: y\n\n    z\n  e: 1\n", { a: { d: "Use for: x and: y\nz", e: 1 } }, [2]],
    ["d: Use it\r\n  when: asked\r\n", { d: "Use it when: asked" }, [1]],
    ["d: Examples:\n", { d: "Examples:" }, [1]],
    ["globs: *.ts, **/*.{a,b}\n", { globs: "*.ts, **/*.{a,b}" }, [1]],
    ["globs: *\n", { globs: "*" }, [1]],
    ["g:\n  - **/*.ts\n  - @a/b\n  - ok\n", { g: ["**/*.ts", "@a/b", "ok"] }, [2, 3]],
    ["g: [*.ts, **/*.{a,b}]\n", { g: ["*.ts", "**/*.{a,b}"] }, [1, 1]],
    ["args: [-y, @scope/pkg,\n  ${VAR}, 'a]', 1]\n", { args: ["-y", "@scope/pkg", "${VAR}", "a]", 1] }, [1, 2]],
    ["env: { A: ${B} }\n", { env: { A: "${B}" } }, [1]],
    ["argument-hint: [a] [b]\n", { "argument-hint": "[a] [b]" }, [1]],
    ["d: `x` runs\n", { d: "`x` runs" }, [1]],
    ["a: &x 1\nb: *x\nc: *.ts\nd: |\n  e: f: g\n  \t*h\n", { a: 1, b: 1, c: "*.ts", d: "e: f: g\n\t*h\n" }, [3]],
    ["a:\n\tb:\n\t\t- c: 1\n\t\t  d: 2\ne:\n  f: 1\n", { a: { b: [{ c: 1, d: 2 }] }, e: { f: 1 } }, [2]],
    ["a:\n\tb: |\n\t\tx\n\t\t\ty\n", { a: { b: "x\n\ty\n" } }, [2]],
    ["a:\n\t- x\n\t- y\n", { a: ["x", "y"] }, [2]],
    ["a: |\n  x\n  \ty\n", { a: "x\n\ty\n" }, []],
  ])("%j", (text, value, lines) => {
    expect(readYaml(text).value).toEqual(value);
    expect(readYaml(text).repairs.map((repair) => repair.line)).toEqual(lines);
    const edited = set(text, "new", 1);
    expect(edited).toBe(`${text}new: 1${text.includes("\r") ? "\r\n" : "\n"}`);
    expect(set(edited, "new")).toBe(text);
  });

  test.each([
    ["a:\n  b:\n\tc: 1\n", 3],
    ["a:\n\tb: 1\n  c: 2\n", 3],
    ["a:\n\t- b:\n\t\t\tc: 1\n", 3],
    ["a:\n  command: npx\n    args: [x]\n", 2],
    ["d: a: b\nargs: [a, b]]\n", 2],
  ])("%j has no obvious meaning", (text, line) => {
    const error = { code: "invalid", details: expect.objectContaining({ line }) };
    expect(() => readYaml(text)).toThrow(expect.objectContaining(error));
  });

  test("a sentence with more colons than the depth limit is text", () => {
    const sentence = `${"a: ".repeat(150)}z`;
    expect(readYaml(`d: ${sentence}`).value).toEqual({ d: sentence });
  });

  test("an odd value can be replaced, and tabs are followed", () => {
    expect(set("a: x: y # c\nb: *.ts\n", "a", "z")).toBe("a: z # c\nb: *.ts\n");
    expect(set("a:\n\tb: 1\n", "a.c.d", 2)).toBe("a:\n\tb: 1\n\tc:\n\t\td: 2\n");
  });
});

describe("adding a key, then removing it", () => {
  test.each([
    ["i:\n    a: 1 # c\nz: 1", "i:\n    a: 1 # c\n    skill/pdf:\n        targets: [x, z]\nz: 1"],
    ["---\ni: # c\n", "---\ni: # c\n  skill/pdf:\n    targets: [x, z]\n"],
    ["i:\n  a: |\n    t\n\n# c\n", "i:\n  a: |\n    t\n  skill/pdf:\n    targets: [x, z]\n\n# c\n"],
    ["i:\n  a:\n    # c\n", "i:\n  a:\n    # c\n  skill/pdf:\n    targets: [x, z]\n"],
    ["i: {}\n", "i: { skill/pdf: { targets: [x, z] } }\n"],
    ["i: {a: 1} # c\n", "i: {a: 1, skill/pdf: { targets: [x, z] }} # c\n"],
  ])("%j", (before, after) => {
    expect(set(before, "i.skill/pdf.targets", ["x", "z"])).toBe(after);
    expect(set(after, "i.skill/pdf")).toBe(before);
  });

  test.each([
    ["", "a: 1\n"],
    ["# c", "# c\na: 1"],
    ["---\n", "---\na: 1\n"],
    ["---\n...\n", "---\na: 1\n...\n"],
  ])("the root of %j", (before, after) => {
    expect(set(before, "a", 1)).toBe(after);
    expect(set(after, "a")).toBe(before);
  });
});

test.each<[string, unknown, string]>([
  ["a:   1 # c\n", 2, "a:   2 # c\n"],
  ["a: 1 # c\nb: 2\n", { x: 1 }, "a: # c\n  x: 1\nb: 2\n"],
  ["a: # c\n  x: 1\nb: 2\n", "t", "a: t # c\nb: 2\n"],
  ["a:\n- x\nb: 2\n", ["x", "z"], "a:\n- x\n- z\nb: 2\n"],
  ["a: >\n  old\n\nb: 2\n", "x\ny", 'a: "x\\ny"\n\nb: 2\n'],
  ["a: null\n", { x: 1 }, "a:\n  x: 1\n"],
  ["# above\na: 1 # beside\nb: 2\n", undefined, "# above\n# beside\nb: 2\n"],
  ["a:\n  x: 1\n\n# about b\nb: 2\n", undefined, "\n# about b\nb: 2\n"],
])("setting a in %j to %j", (before, value, after) => {
  expect(set(before, "a", value)).toBe(after);
});

test.each([
  ["i: { a: }\n", "i: { a: {} }\n"],
  ["i:\n  a: ~\n", "i:\n  a:\n"],
])("the null in %j is spelled anew once it has held a key", (before, after) => {
  expect(set(set(before, "i.a.k", 1), "i.a.k")).toBe(after);
});

test("an edit that would reach other keys through an alias is refused", () => {
  const text = "a: &x\n  k: 1\nb: *x\n";
  expect(() => set(text, "a.k", 2)).toThrow("can't be edited safely");
  expect(() => set(text, "b.k", 2)).toThrow("can't be edited safely");
  expect(() => set(text, "a")).toThrow("can't be edited safely");
});

test.each(["x", "[]"])("an alias bomb of %s is over the limit", (seed) => {
  const levels = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &k${n + 1} [${Array(9).fill(`*k${n}`)}]\n`);
  const bomb = `k0: &k0 ${seed}\n${levels.join("")}`;
  expect(() => parseConfig("yaml", bomb)).toThrow(expect.objectContaining({ code: "limit" }));
});

describe("stringifyYaml", () => {
  test("writes block style without folds or anchors", () => {
    const [shared, long] = [["no", "012"], "word ".repeat(40).trim()];
    expect(stringifyYaml({})).toBe("");
    expect(stringifyYaml({ a: shared, b: [{ c: shared, d: long }], e: "x\ny\n", f: undefined })).toBe(
      `a:\n  - "no"\n  - "012"\nb:\n  - c:\n      - "no"\n      - "012"\n    d: ${long}\ne: |\n  x\n  y\n`,
    );
  });

  test("reads back the same in YAML 1.1 and 1.2", () => {
    const pieces = [..."ab01 \n\t:#-.'\"e_,[&?\u00a0\u0085", "on", "~", "0x", "0o", "2001-01-01", "---", "<<"];
    const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 4 });
    const values = fc.oneof(text, fc.double(), fc.array(fc.oneof(text, fc.array(text))));
    const property = fc.property(fc.dictionary(text, values, { noNullPrototype: true, maxKeys: 3 }), (value) => {
      // The library merges on `<<` even when it is quoted.
      fc.pre(!("<<" in value) && !Object.values(value).some((item) => Object.is(item, -0)));
      expect(readYaml(stringifyYaml(value))).toEqual({ value, repairs: [] });
      expect(parse(stringifyYaml(value), { version: "1.1" }) ?? {}).toEqual(value);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

test("a fault on every line costs no stack trace each, and later errors still get theirs", () => {
  const limits = new Set<number>();
  const { compose } = Composer.prototype;
  vi.spyOn(Composer.prototype, "compose").mockImplementation(function (this: Composer, ...args) {
    limits.add(Error.stackTraceLimit);
    return compose.apply(this, args);
  });
  onTestFinished(() => void vi.restoreAllMocks());
  const { stackTraceLimit } = Error;
  expect(() => readYaml(`a: ${"{\n".repeat(500)}`)).toThrow("a bracket is not closed");
  expect([[...limits], Error.stackTraceLimit]).toEqual([[0], stackTraceLimit]);
});
