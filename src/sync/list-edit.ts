import { editConfig, parseConfig } from "../system/edit/config.ts";
import { editEntries } from "../system/edit/entries.ts";
import { WHOLE } from "../system/edit/parts.ts";
import { asText, isFields, nonEmpty, valueAt } from "../system/values.ts";
import { PREAMBLE } from "./hub-files.ts";
import { writeOf } from "./plan/compare-value.ts";
import { speller } from "./settings-edit.ts";
import { plainTask, type Task } from "./task.ts";
import type { Workspace } from "./workspace.ts";

export interface ListEdit {
  path: string[];
  /** None removes the key, and the maps that this leaves empty. */
  names: string[];
}

function withoutKey(text: string, path: string[]): string {
  const rest = editConfig("yaml", text, [{ path, value: undefined }]);
  const parent = path.slice(0, -1);
  const left = valueAt(parseConfig("yaml", rest), parent) ?? {};
  return parent.length > 0 && isFields(left) && !nonEmpty(left) ? withoutKey(rest, parent) : rest;
}

/** Entry by entry, so that the list keeps its layout and its comments. */
function withList(text: string, { path: typed, names }: ListEdit): string {
  const root = parseConfig("yaml", text);
  const path = speller(root)(typed);
  const found = valueAt(root, path);
  if (names.length === 0) return found === undefined ? text : withoutKey(text, path);
  const old = Array.isArray(found) ? found.map(asText) : [];
  if (old.length === 0 || new Set(old).size < old.length) return editConfig("yaml", text, [{ path, value: names }]);
  const kept = old.filter((name) => names.includes(name));
  const at = (name: string, value?: string) => ({ path, match: { "": name }, value });
  return editEntries("yaml", text, [
    ...old.flatMap((name) => (kept.includes(name) ? [] : at(name))),
    // What matches no entry is appended.
    ...names.map((name, place) => at(kept[place] ?? `\0${place}`, name)),
  ]);
}

/** Sets lists of names in one YAML file of a hub. */
export function listsTask(workspace: Workspace, item: string, path: string, edits: ListEdit[]): Task[] {
  const before = workspace.file(path).text;
  const text = edits.reduce(withList, before ?? PREAMBLE);
  if (text === (before ?? PREAMBLE)) return [];
  const action = before === undefined ? "create" : "update";
  return [plainTask(workspace, item, { path, action, writes: [writeOf(workspace, path, WHOLE, text)] })];
}
