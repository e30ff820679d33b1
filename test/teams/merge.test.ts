import { expect, test } from "vitest";
import { mergeHub } from "../../src/library/share/merge-hub.ts";
import { pieceOf } from "../../src/library/sources/content.ts";
import { json } from "../support/items.ts";

type Texts = Record<string, string>;

function merged(...sides: [base: Texts, local: Texts, remote: Texts]) {
  const [base, local, remote] = sides.map((side) =>
    Object.entries(side).map(([name, text]) => pieceOf(name, Buffer.from(text))),
  );
  const { files, aside, spared } = mergeHub(base!, local!, remote!);
  const texts = (some: typeof files) => Object.fromEntries(some.map(({ name, bytes }) => [name, String(bytes)]));
  return { files: texts(files), aside: texts(aside), spared };
}

function one(name: string, base: string | undefined, local: string, remote: string) {
  const { files, aside } = merged(base === undefined ? {} : { [name]: base }, { [name]: local }, { [name]: remote });
  return [files[name], aside[name]];
}

test("keys that two machines add at one place are both kept, with their comments", () => {
  const base = "# mine\nmode: copy\n";
  expect(one("loadout.yaml", base, `${base}targets: [pi] # here\n`, `${base}use: [] # there\n`)).toEqual([
    `${base}targets: [pi] # here\nuse: [] # there\n`,
    undefined,
  ]);
  const items = (id: string) => `items:\n  ${id}: { enabled: false }\n`;
  const [text, aside] = one("loadout.yaml", base, base + items("rule/a"), base + items("rule/b"));
  expect([text!.match(/^items:|rule\/./gm), aside]).toEqual([["items:", "rule/a", "rule/b"], undefined]);
});

test("the lock is merged by whole entries, and stays sorted", () => {
  const entry = (digit: string, more = {}) => ({
    type: "folder",
    source: "~/kit",
    ...more,
    hash: `sha256:${digit.repeat(64)}`,
  });
  const lock = (items: object) => json({ version: 1, items });
  const [a, b, z] = ["rule/a", "rule/b", "rule/z"].map((id) => ({ [id]: entry("1") }));
  expect(one("loadout.lock", lock({ ...b }), lock({ ...b, ...z }), lock({ ...a, ...b }))).toEqual([
    lock({ ...a, ...b, ...z }),
    undefined,
  ]);
  const sides = [lock({ "rule/b": entry("2") }), lock({ "rule/b": entry("1", { ref: "v2" }) })] as const;
  expect(one("loadout.lock", lock({ ...b }), ...sides)).toEqual(sides);
});

test("a merge that would not load is a conflict, although no line clashes", () => {
  const base = "profiles:\n  a: []\n  b: []\nmode: copy\n";
  const sides = [base.replace("  a: []\n", ""), `${base}use: a\n`] as const;
  expect(one("loadout.yaml", base, ...sides)).toEqual(sides);
});

test("two servers of one name are not mixed, and the rest of their file merges on both sides", () => {
  const [mine, theirs] = one(
    "mcp/s.yaml",
    undefined,
    "db:\n  command: a\n",
    "db:\n  command: a\n  args: [b]\nweb:\n  command: w\n",
  );
  expect(mine).toBe("db:\n  command: a\nweb:\n  command: w\n");
  expect(theirs).toContain("args: [b]");
});

test("text merges by lines, in the line ends that it has here", () => {
  expect(one("rules/r.md", "a\nb\nc\n", "A\r\nb\r\nc\r\n", "a\nb\nC\n")).toEqual(["A\r\nb\r\nC\r\n", undefined]);
});

test("a skill that one side deleted and the other changed stays whole", () => {
  const base = { "skills/s/SKILL.md": "one", "skills/s/run.sh": "run", "rules/r.md": "r" };
  const changed = { "skills/s/SKILL.md": "one", "skills/s/run.sh": "walk" };
  expect(merged(base, {}, { ...base, ...changed })).toEqual({ files: changed, aside: {}, spared: ["skills/s/run.sh"] });
});

test("a folder that meets a file is put aside", () => {
  expect(merged({}, { notes: "file" }, { "notes/a": "inside" })).toMatchObject({
    files: { notes: "file" },
    aside: { "notes/a": "inside" },
  });
});
