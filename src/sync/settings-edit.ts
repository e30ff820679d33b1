import { settingsPath } from "../hub/settings-file.ts";
import { editConfig, type KeyEdit, parseConfig } from "../system/edit/config.ts";
import { WHOLE } from "../system/edit/parts.ts";
import { asMap, cached, nonEmpty, sameValue, uniqueBy, valueAt } from "../system/values.ts";
import { PREAMBLE } from "./hub-files.ts";
import { writeOf } from "./plan/compare-value.ts";
import { bookkeeping, type Task } from "./task.ts";
import type { Workspace } from "./workspace.ts";

const folded = (key: string) => key.replace(/^[^/]*/, (kind) => kind.toLowerCase());

/** Gives a path as the file spells it, which may be in another letter case. An item's name keeps its own. */
export function speller(root: unknown): (path: readonly string[]) => string[] {
  const spellings = new Map<unknown, Map<string, string>>();
  const keysOf = (map: unknown) =>
    cached(
      spellings,
      map,
      () =>
        new Map(
          Object.keys(asMap(map))
            .reverse()
            .map((key) => [folded(key), key]),
        ),
    );
  return (path) =>
    path.reduce((done: string[], key) => [...done, keysOf(valueAt(root, done)).get(folded(key)) ?? key], []);
}

/** Maps that the edits leave empty go too, so that switching back restores the bytes. */
export function settingsEdit(workspace: Workspace, edits: KeyEdit[]): Task[] {
  const path = settingsPath(workspace.site);
  const before = workspace.file(path).text;
  let text = before ?? PREAMBLE;
  const root = parseConfig("yaml", text);
  const asSpelled = speller(root);
  const spelled = edits.map((edit) => ({ ...edit, path: asSpelled(edit.path) }));
  text = editConfig("yaml", text, spelled);
  for (const depth of [2, 1]) {
    const now = parseConfig("yaml", text);
    const parents = spelled.flatMap(({ path: key }) => (key.length > depth ? [key.slice(0, depth)] : []));
    const emptied = uniqueBy(parents, (key) => JSON.stringify(key)).filter(
      (key) => !nonEmpty(valueAt(now, key) ?? {}) && valueAt(root, key),
    );
    text = editConfig(
      "yaml",
      text,
      emptied.map((key) => ({ path: key, value: undefined })),
    );
  }
  if (sameValue(parseConfig("yaml", text), root)) return [];
  return [
    bookkeeping(workspace, path, {
      action: before === undefined ? "create" : "update",
      writes: [writeOf(workspace, path, WHOLE, text)],
    }),
  ];
}
