import { describe, expect, test } from "vitest";
import { editConfig, parseConfig } from "../../src/system/edit/config.ts";

const set = (text: string, path: string, value?: unknown) =>
  editConfig("toml", text, [{ path: path.split("."), value }]);

describe("adding an entry, then removing it", () => {
  const table = '[s.n]\nc = "x"\nenv = { "A B" = "1" }';
  const inline = 'n = { c = "x", env = { "A B" = "1" } }';
  test.each([
    ["an empty file", "", `${table}\n`],
    ["no final newline", "a = 1", `a = 1\n\n${table}`],
    ["a final comment", "# c\n", `# c\n\n${table}\n`],
    ["CRLF and a BOM", "\uFEFFa = 1\r\n", `\uFEFFa = 1\n\n${table}\n`.replaceAll("\n", "\r\n")],
    ["an explicit empty parent", "[s]\n\n[t]\n", `[s]\n\n${table}\n\n[t]\n`],
    ["a sibling", "[s.a]\nx = 1\n# y = 2\n\n# t\n[t]\n", `[s.a]\nx = 1\n# y = 2\n\n${table}\n\n# t\n[t]\n`],
    ["dotted siblings", "s.a.x = 1\n", `s.a.x = 1\n\n${table}\n`],
    ["an array of tables", "[s.a]\n[[t]]\nx = 1\n", `[s.a]\n\n${table}\n[[t]]\nx = 1\n`],
    ["an inline parent", "s = { a = {} } # c\n", `s = { a = {}, ${inline} } # c\n`],
    ["an empty inline parent", "s = {}\n", `s = { ${inline} }\n`],
  ])("%s", (_, before, after) => {
    expect(set(before, "s.n", { c: "x", env: { "A B": "1" } })).toBe(after);
    expect(set(after, "s.n")).toBe(before);
  });
});

describe("adding a scalar, then removing it", () => {
  test.each([
    ["k", "a = 1\n\n[t]\n", "a = 1\nk = 2\n\n[t]\n"],
    ["k", "# file\n\n# t\n[t]\n", "# file\n\nk = 2\n\n# t\n[t]\n"],
    ["k", "#:schema x\n[t]\n", "#:schema x\nk = 2\n\n[t]\n"],
    ["t.k", "[t]\n  a = 1 # c\n[u]\n", "[t]\n  a = 1 # c\n  k = 2\n[u]\n"],
    ["t.a.k", "[t]\na.x = 1\nb = 1\n", "[t]\na.x = 1\na.k = 2\nb = 1\n"],
    ["t.a.k", "t = { a.x = 1 }\n", "t = { a.x = 1, a.k = 2 }\n"],
    ["t.k", "[t.a]\n", "t.k = 2\n\n[t.a]\n"],
  ])("%s in %j", (path, before, after) => {
    expect(set(before, path, 2)).toBe(after);
    expect(set(after, path)).toBe(before);
  });
});

test("a table that dotted keys can't reach gets a header", () => {
  expect(set("[a.b.c]\n[a]\n", "a.b.k", 1)).toBe("[a.b.c]\n\n[a.b]\nk = 1\n[a]\n");
});

const scattered = '[s.a]\nc = "x" # why\n\n# about t\n[t]\nk = 1\n\n[s.a.env]\nA = "1"\n';

test("removing an entry takes its scattered tables and no neighbour's comment", () => {
  expect(set(scattered, "s.a")).toBe("# about t\n[t]\nk = 1\n");
});

test("replacing an entry edits each part where it stands", () => {
  expect(set(scattered, "s.a", { c: "y", env: { B: "2" } })).toBe(
    '[s.a]\nc = "y" # why\n\n# about t\n[t]\nk = 1\n\n[s.a.env]\nB = "2"\n',
  );
});

test("removing dotted keys keeps the comments beside them", () => {
  expect(set("s.a.x = 1 # c\nk = 1\ns.a.y = 2\n", "s.a")).toBe("# c\nk = 1\n");
});

test("a table can become another kind of value, or empty", () => {
  expect(set("[t]\nx = 1\n\n[u]\n", "t", 1)).toBe("t = 1\n\n[u]\n");
  expect(set("[[t]]\nx = 1\n", "t", [{ x: 2 }])).toBe("t = [{ x = 2 }]\n");
  expect(set("[s]\na.x = 1\n", "s.a", {})).toBe("[s]\n\n[s.a]\n");
});

test("text of several lines is a multi-line string", () => {
  expect(set("", "k", 'say "hi" to C:\\\n"""\n')).toBe('k = """\nsay "hi" to C:\\\\\n\\"\\"\\"\n"""\n');
  expect(set("a = 1\r\n", "k", "x\n y")).toBe('a = 1\r\nk = """\r\nx\\n\\\r\n\\u0020y"""\r\n');
});

test("big integers, dates and odd floats are read and kept", () => {
  const text = "a = 9223372036854775807\nb = 1979-05-27\nc = nan\n";
  expect(parseConfig("toml", text).a).toBe(9223372036854775807n);
  expect(set(text, "d", [-Infinity, 1e20, 0.5])).toBe(`${text}d = [-inf, 1e+20, 0.5]\n`);
});

test("a very long string or comment does not stand in the way", () => {
  const comment = `# ${"x".repeat(200_000)}\n`;
  const text = set(`${comment}a = 1\n`, "k", 'a "line"\n'.repeat(30_000));
  expect(set(text, "a", 2)).toBe(text.replace("a = 1", "a = 2"));
  expect(set(text, "k")).toBe(`${comment}a = 1\n`);
});

test("null is refused by name", () => {
  expect(() => set("", "s.a", { env: { A: null } })).toThrow('TOML has no null, so "s.a.env.A" can\'t be written');
});

test("a string of 12 MB does not stand in the way of an edit, and a number of 300,000 digits is refused", () => {
  const edits = [{ path: ["b"], value: 1 }];
  for (const quote of ['"', '"""']) {
    const text = `a = ${quote}${"a".repeat(12e6)}\\"${quote}\n`;
    expect(editConfig("toml", text, edits).slice(text.length)).toBe("b = 1\n");
  }
  expect(() => editConfig("toml", `a = 0.${"1".repeat(3e5)}\n`, edits)).toThrow("can't be edited safely");
});
