import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Format } from "../../src/system/edit/config.ts";
import {
  editParts,
  formatOf,
  missingShells,
  parseSlot,
  type PartEdit,
  Parts,
  slotId,
} from "../../src/system/edit/parts.ts";

/** A file that remembers its shells, as the ledger does. */
function file(path: string, text?: string) {
  let shells: string[] = [];
  return {
    get text() {
      return text;
    },
    get: (slot: PartEdit["slot"]) => new Parts(path, text).get(slot),
    edit(...edits: PartEdit[]) {
      const parts = new Parts(path, text);
      const made = missingShells(
        parts,
        edits.filter(({ value }) => value !== undefined).map(({ slot }) => slot),
      );
      ({ text, shells } = editParts(parts, edits, [...new Set([...shells, ...made])]));
      return text;
    },
  };
}

const named = (name: string, key = ["list"]) => ({ key, entry: { name } });
const text = (value: string, key = ["list"]) => ({ key, entry: { "": value } });

test("an entry's id is one line, ignores key order and reads back", () => {
  const slot = { key: ["a/#", "b"], entry: { z: 'x\t"#\n\x7f\u2028', "hooks.0.command": "%41" } };
  expect(slotId(slot)).toMatch(/^@[ -~]+$/);
  expect(slotId({ ...slot, entry: { "hooks.0.command": "%41", z: slot.entry.z } })).toBe(slotId(slot));
  expect(parseSlot(slotId(slot))).toEqual(slot);
  expect(parseSlot('/a#{"name":"x"}')).toEqual({ key: ["a"], block: '{"name":"x"}' });
  expect(formatOf("/p/.roomodes")).toBe("yaml");
});

test("the first entry with the values is found, and an empty value matches an absent field", () => {
  const list = [
    { matcher: "Bash", hooks: [{ command: "a" }] },
    { hooks: [{ command: "a" }], n: 1 },
    { hooks: [{ command: "a" }] },
  ];
  const parts = new Parts("a.json", JSON.stringify({ list, none: null, map: {} }));
  expect(parts.get({ key: ["list"], entry: { matcher: "", "hooks.0.command": "a" } })).toEqual(list[1]);
  expect(parts.get({ key: ["list"], entry: { hooks: "" } })).toBeUndefined();
  expect(parts.get(named("x", ["none"]))).toBeUndefined();
  expect(() => parts.get(named("x", ["map"]))).toThrow('"map" is not a list');
  expect(() => editParts(parts, [{ slot: named("x", ["map"]), value: {} }], [])).toThrow('"map" is not a list');
});

test.each([
  ["a.json", '{\n\t"list": [\n\t\t"a", // mine\n\t],\n}', '{\n\t"list": [\n\t\t"a", // mine\n\t\t"x",\n\t],\n}'],
  ["a.json", '{"list":["a"]}', '{"list":["a","x"]}'],
  ["a.json", '{ "list": [] }', '{ "list": ["x"] }'],
  ["a.json", '{ "list": null }', '{ "list": ["x"] }'],
  ["a.toml", "list = [\n  'a', # mine\n]\n", "list = [\n  'a', # mine\n  \"x\",\n]\n"],
  ["a.yaml", "list:\n- a # mine\nb: 1\n", "list:\n- a # mine\n- x\nb: 1\n"],
  ["a.yaml", "list: # mine\nb: 1\n", "list: # mine\n  - x\nb: 1\n"],
  ["a.yaml", "list: null\n", "list: [x]\n"],
  ["a.yaml", "list: [a]\n", "list: [a, x]\n"],
])("%s %j takes an entry in its own style", (path, before, after) => {
  const config = file(path, before);
  expect(config.edit({ slot: text("x"), value: "x" })).toBe(after);
  expect(config.edit({ slot: text("x"), value: undefined })).toBe(before);
});

test("a TOML table is replaced and removed with its sub-tables", () => {
  const [first, last] = ['[[list]]\nname = "a"\n', "\n[other]\nb = 1\n"];
  const config = file("a.toml", `${first}\n[[list]]\nname = "x"\n\n[list.env]\nA = "1"\n${last}`);
  expect(config.edit({ slot: named("x"), value: { name: "x", n: 2 } })).toBe(
    `${first}\n[[list]]\nname = "x"\nn = 2\n${last}`,
  );
  expect(config.edit({ slot: named("x"), value: undefined })).toBe(first + last);
});

type Pick = <T>(...options: T[]) => T;
const picks = fc.infiniteStream(fc.noBias(fc.nat(9999))).map((numbers): Pick => {
  return (...options) => options[numbers.next().value % options.length]!;
});
const some = (pick: Pick, make: (name: string) => string) => ["a", "b", "c"].slice(0, pick(0, 1, 2, 3)).map(make);

function brackets(pick: Pick, gap: () => string, item: (name: string) => string): string {
  const items = some(pick, (name) => gap() + item(name) + pick("", "", gap()));
  return `[${items.join(",")}${items.length > 0 ? pick("", ",") : ""}${gap()}]`;
}

const MESSY: Record<Format, (pick: Pick) => string> = {
  json(pick) {
    const gap = () => pick("", "", " ", "\n", "\n  ", "\n\t", "\n\n", " // note, ]\n", "/* note */");
    const list = brackets(pick, gap, (name) => pick(`{"name":"${name}"}`, `{\n "name": "${name}"\n}`, '"s,]"'));
    return pick(
      `{${gap()}"list":${pick("", " ")}${list}${pick("", ', "z": 1')}${gap()}}\n`,
      "{}",
      "",
      '{"list": null}',
    );
  },
  toml(pick) {
    const end = () => pick("\n", "\n", " # note\n", "\n\n", "\n# note\n", "\n \n# note\n\n");
    const gap = () => pick("", " ", "\n", "\n  ", " # note, ]\n");
    const inline = `list = ${brackets(pick, gap, (name) => pick(`{name="${name}"}`, "'s,]'"))}${end()}`;
    const extra = () => pick("", "", `[list.env]${end()}A = 1${end()}`, `[[list.sub]]${end()}`);
    const tables = some(
      pick,
      (name) => `[[list]]${end()}name = "${name}"${end()}${extra()}${pick("", `[t${name}]${end()}`)}`,
    );
    return (
      pick("", `z = 1${end()}`) +
      pick(inline, tables.join(""), tables.join("")) +
      pick("", `[deep]${end()}z = 1${end()}`)
    );
  },
  yaml(pick) {
    const end = () => pick("\n", "\n", " # note\n", "\n\n", "\n# note\n", "\n      # note\n");
    const gap = () => pick("", " ", "\n  ", " # note, ]\n  ");
    const flow = ` ${brackets(pick, gap, (name) => pick(`{name: ${name}}`, "'s,]'"))}${end()}`;
    const indent = pick("", "  ", "    ");
    const item = (name: string) =>
      pick(
        ` name: ${name}${end()}${indent}  sub:\n${indent}  - 1${end()}`,
        `\n${indent}  name: ${name}${end()}`,
        ` { name: ${name} }${end()}`,
        ` |\n${indent}  - text\n`,
        ` s${end()}`,
        end(),
      );
    const block = end() + some(pick, (name) => `${indent}-${item(name)}`).join("");
    return pick("", "---\n") + pick(`list:${flow}`, `list:${block}`, `list:${block}`, "") + pick("", `z: 1${end()}`);
  },
};

function documentOf(format: Format, pick: Pick): string {
  const messy = MESSY[format](pick);
  const ended = pick(messy, messy.replace(/\n$/, ""));
  return pick("", "", "\uFEFF") + pick(ended, ended, ended.replaceAll("\n", "\r\n"));
}

const words = fc.string({ unit: fc.constantFrom(..."a \"'\\\n\t#:,-[]{}😀", "//", "no"), maxLength: 4 });
const RUNS = { seed: 1, numRuns: 150 };

describe.each(["json", "toml", "yaml"] as const)("%s", (format) => {
  test("entries and keys added and then removed, in any order and any batches, leave the original bytes", () => {
    const property = fc.property(picks, fc.array(words, { minLength: 1, maxLength: 4 }), (pick, added) => {
      const original = pick(documentOf(format, pick), documentOf(format, pick), documentOf(format, pick), undefined);
      const config = file(`a.${format}`, original);
      const edits = added.map((word, index) => {
        const name = `${word}${index}`;
        const value = pick<object>({ name }, { name, env: { word }, hooks: [{ word }, { n: 1 }] });
        return pick<PartEdit>(
          { slot: named(name), value },
          { slot: named(name), value },
          { slot: named(name, ["deep", "er", "list"]), value },
          { slot: text(name, ["deep", "texts"]), value: name },
          { slot: { key: ["deep", name] }, value: word },
        );
      });
      const inBatches = (all: PartEdit[]) => {
        while (all.length > 0) config.edit(...all.splice(0, pick(1, 1, 2, 4)));
      };
      inBatches([...edits]);
      for (const { slot, value } of edits) expect(config.get(slot)).toEqual(value);
      const removals = edits.map(({ slot }) => ({ slot, value: undefined, rank: pick(0, 1, 2, 3) }));
      inBatches(removals.sort((a, b) => a.rank - b.rank));
      expect(config.text).toBe(original);
    });
    fc.assert(property, RUNS);
  });

  test("the user's own entries are replaced in place and removed", () => {
    const property = fc.property(picks, words, (pick, word) => {
      const config = file(`a.${format}`, documentOf(format, pick));
      const list = () => (config.get({ key: ["list"] }) ?? []) as { name?: string }[];
      const before = list();
      const outcomes = new Map(
        ["a", "b", "c", "new"].map((name) => [name, pick(undefined, { name, word, env: { word } })]),
      );
      config.edit(...[...outcomes].map(([name, value]) => ({ slot: named(name), value })));
      const kept = before.map((entry) => (entry?.name ? outcomes.get(entry.name) : entry));
      const fresh = [...outcomes].filter(([name]) => !before.some((entry) => entry?.name === name));
      expect(list()).toEqual([...kept, ...fresh.map(([, value]) => value)].filter((entry) => entry !== undefined));
    });
    fc.assert(property, RUNS);
  });

  test("thousands of entries come and go in one call", () => {
    const config = file(`a.${format}`);
    const slots = Array.from({ length: 3000 }, (_, index) => named(`n${index}`));
    config.edit(...slots.map((slot) => ({ slot, value: slot.entry })));
    const parts = new Parts(`a.${format}`, config.text);
    expect(slots.map((slot) => parts.get(slot))).toEqual(slots.map((slot) => slot.entry));
    expect(config.edit(...slots.map((slot) => ({ slot, value: undefined })))).toBeUndefined();
  });
});
