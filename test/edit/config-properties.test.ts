import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { dropEmptyRoot, editConfig, parseConfig } from "../../src/system/edit/config.ts";
import { type Fields, isFields, valueAt } from "../../src/system/values.ts";
import { documentOf, type Pick } from "./documents.ts";

const RUNS = { seed: 1, numRuns: 150 };

const picks = fc.infiniteStream(fc.noBias(fc.nat(9999))).map((numbers): Pick => {
  return (...options) => options[numbers.next().value % options.length]!;
});

const pieces = [..."a .\"'\\\n\r\t#:,-[{}\0\x7f\u2028😀", "${X}", "//", '"""', "no", "012"];
const words = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 4 });
const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(words, fc.integer(), fc.boolean()),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(fc.oneof(words, fc.constantFrom("a", "b")), tie("value"), { maxKeys: 2, noNullPrototype: true }),
  ),
}));
const entries = fc.array(fc.tuple(words, values), { minLength: 1, maxLength: 4 });

const pathsIn = (value: unknown, path: string[] = []): string[][] =>
  isFields(value) ? [path, ...Object.keys(value).flatMap((key) => pathsIn(value[key], [...path, key]))] : [path];

const notesIn = (text: string) => text.match(/note\d+\./g) ?? [];

/** An emptied map may be left out in TOML and null in YAML. */
function withoutEmptyMaps(value: unknown): unknown {
  if (!isFields(value)) return value ?? undefined;
  const kept = Object.entries(value)
    .map(([key, inner]) => [key, withoutEmptyMaps(inner)])
    .filter(([, inner]) => inner !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

describe.each(["json", "toml", "yaml"] as const)("%s", (format) => {
  test("keys added and then removed, in any order and any batches, leave the original bytes", () => {
    const property = fc.property(picks, entries, (pick, added) => {
      const original = documentOf(format, pick);
      const data = parseConfig(format, original);
      const isParent = (value: unknown) => isFields(value) || (format === "yaml" && value === null);
      // A null within braces can't be told from `{}` afterwards: yaml.test.ts shows what becomes of it.
      const parents = pathsIn(data).filter((path) => isParent(valueAt(data, path)) && !path.at(-1)?.startsWith("bare"));
      const edits = added.map(([name, value], index) => {
        const top = [...pick(...parents), `${name}${index}`];
        return { top, path: pick(top, [...top, name]), value };
      });
      const inBatches = (text: string, all: { path: string[]; value: unknown }[]) => {
        while (all.length > 0) text = editConfig(format, text, all.splice(0, pick(1, 1, 2, 4)));
        return text;
      };

      const full = inBatches(original, [...edits]);
      const fullData = parseConfig(format, full);
      for (const { path, value } of edits) expect(valueAt(fullData, path)).toEqual(value);
      expect(notesIn(full)).toEqual(notesIn(original));

      const removals = edits
        .map((edit) => ({ ...edit, rank: pick(0, 1, 2, 3) }))
        .sort((a, b) => a.rank - b.rank)
        .flatMap(({ path, top }) => [path, top].map((path) => ({ path, value: undefined })));
      const restored = inBatches(full, removals);
      const hadNoRoot = format === "json" && !original.includes("{");
      expect(hadNoRoot ? dropEmptyRoot(restored) : restored).toBe(original);
    });
    fc.assert(property, RUNS);
  });

  test("replacing and removing keys gives the intended data", () => {
    const property = fc.property(picks, entries, (pick, replacements) => {
      const original = documentOf(format, pick);
      const intended = parseConfig(format, original);
      const edits = replacements.map(([, replacement]) => {
        const [, ...paths] = pathsIn(intended);
        const path = pick(["new"], ...paths);
        const value = pick(replacement, undefined);
        const parent = valueAt(intended, path.slice(0, -1)) as Fields;
        if (value === undefined) delete parent[path.at(-1)!];
        else parent[path.at(-1)!] = structuredClone(value);
        return { path, value };
      });
      const result = parseConfig(format, editConfig(format, original, edits));
      if (format === "json") expect(result).toEqual(intended);
      else expect(withoutEmptyMaps(result)).toEqual(withoutEmptyMaps(intended));
    });
    fc.assert(property, RUNS);
  });

  test("replacing or removing a scalar keeps every comment", () => {
    const property = fc.property(picks, values, (pick, value) => {
      const original = documentOf(format, pick);
      const data = parseConfig(format, original);
      const paths = pathsIn(data).filter((path) => typeof valueAt(data, path) !== "object");
      const edit = { path: pick(["new"], ...paths), value: pick(value, undefined) };
      expect(notesIn(editConfig(format, original, [edit]))).toEqual(notesIn(original));
    });
    fc.assert(property, RUNS);
  });
});
