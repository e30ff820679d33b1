import type { AST } from "toml-eslint-parser";
import { lineEndOf } from "../text.ts";
import { isFields } from "../values.ts";
import { addItems, inlineLayout, removeMembers } from "./braces.ts";
import { asLines, insert } from "./splice.ts";
import { entriesOf, type FindList, type ListText, unsafeLayout } from "./syntax.ts";
import { isTable, type TomlKey, tomlKeys } from "./toml-keys.ts";
import { tomlKey, tomlValue } from "./toml-values.ts";
import { cutMentions, spanOf, tableEnd } from "./toml.ts";

export const tomlList: FindList = (text, path, added) => {
  let key = tomlKeys(text).root;
  for (const name of path) {
    const child = key.children.get(name);
    // A header can't add to an inline table.
    if (!child) return key.value || !added.every(isFields) ? undefined : tables(text, path, key);
    key = child;
  }
  return key.value?.type === "TOMLArray" ? inlineArray(text, path, key.value) : tables(text, path, key);
};

function inlineArray(text: string, path: readonly string[], array: AST.TOMLArray): ListText {
  const list = { ...spanOf(array), members: array.elements.map(spanOf) };
  const layout = inlineLayout(lineEndOf(text));
  return {
    replace: (values) => [...values].map(([at, value]) => ({ ...list.members[at]!, text: tomlValue(value, path) })),
    append: (values) => addItems(text, list, layout, () => values.map((value) => tomlValue(value, path))),
    remove: (removed) => removeMembers(text, list, removed),
  };
}

/** `[[path]]` tables. `key` is the list, or its nearest parent while there is no list. */
function tables(text: string, path: readonly string[], key: TomlKey): ListText {
  const eol = lineEndOf(text);
  const linesOf = (table: unknown) => {
    if (!isFields(table)) throw unsafeLayout();
    const pairs = entriesOf(table).map(
      ([name, value]) => `${tomlKey([name])} = ${tomlValue(value, [...path, name], eol)}`,
    );
    return [`[[${tomlKey(path)}]]`, ...pairs];
  };
  return {
    replace: (values) =>
      [...values].flatMap(([index, value]) => {
        const [table, ...subTables] = key.children.get(index)!.mentions.filter(isTable);
        return [{ ...spanOf(table!), text: linesOf(value).join(eol) }, ...cutMentions(text, subTables)];
      }),
    append(values) {
      const last = key.mentions.findLast(isTable);
      const lines = values.flatMap((value) => ["", ...linesOf(value)]).slice(text === "" ? 1 : 0);
      return [insert(last ? tableEnd(text, last) : text.length, asLines(lines, eol))];
    },
    remove: (removed) =>
      cutMentions(
        text,
        removed.flatMap((goes, index) => (goes ? key.children.get(index)!.mentions : [])),
      ),
  };
}
