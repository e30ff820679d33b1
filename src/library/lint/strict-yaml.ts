import { visit } from "yaml";
import { applySplices, insert, type Splice } from "../../system/edit/splice.ts";
import { loadYaml, readYaml } from "../../system/edit/yaml-read.ts";
import { mendYaml } from "../../system/edit/yaml-repair.ts";
import { sameValue } from "../../system/values.ts";

/** A plain value folds over lines just as a quoted one does, so its lines stay as they are. */
function inQuotes(text: string, start: number, end: number): Splice[] {
  const value = text.slice(start, end);
  if (!/["\\]/.test(value)) return [insert(start, '"'), insert(end, '"')];
  return [{ start, end, text: `'${value.replaceAll("'", "''")}'` }];
}

/** Loose YAML with quotes added, and spaces for its tabs. It stays as it is unless the result means the same. */
export function strictYaml(text: string): string {
  const { text: masked, strings } = mendYaml(text);
  const spaced = text.replace(/\t/g, (_tab, offset: number) => masked[offset]!);
  const splices: Splice[] = [];
  visit(loadYaml(text).root ?? null, {
    Scalar(_key, { range }) {
      if (range && strings.has(range[0])) splices.push(...inQuotes(spaced, range[0], range[1]));
    },
  });
  const strict = applySplices(spaced, splices);
  const after = readYaml(strict);
  return after.repairs.length === 0 && sameValue(after.value, readYaml(text).value) ? strict : text;
}
