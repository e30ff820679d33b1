import { settingsPath } from "../hub/settings-file.ts";
import { editConfig, type KeyEdit, parseConfig } from "../system/edit/config.ts";
import { WHOLE } from "../system/edit/parts.ts";
import { isFields, nonEmpty, sameValue, valueAt } from "../system/values.ts";
import { PREAMBLE } from "./hub-files.ts";
import { writeOf } from "./plan/compare-value.ts";
import { bookkeeping, type Task } from "./task.ts";
import type { Workspace } from "./workspace.ts";

/** A path as the file spells it, which may be in another letter case. An item's name keeps its own. */
export function asSpelled(root: unknown, path: readonly string[]): string[] {
  const folded = (key: string) => key.replace(/^[^/]*/, (kind) => kind.toLowerCase());
  return path.reduce((done: string[], key) => {
    const map = valueAt(root, done);
    return [...done, Object.keys(isFields(map) ? map : {}).find((other) => folded(other) === folded(key)) ?? key];
  }, []);
}

/** Maps that the edits leave empty go too, so that switching back restores the bytes. */
export function settingsEdit(workspace: Workspace, edits: KeyEdit[]): Task[] {
  const path = settingsPath(workspace.site);
  const before = workspace.file(path).text;
  let text = before ?? PREAMBLE;
  const root = parseConfig("yaml", text);
  const spelled = edits.map((edit) => ({ ...edit, path: asSpelled(root, edit.path) }));
  text = editConfig("yaml", text, spelled);
  for (const depth of [2, 1]) {
    const now = parseConfig("yaml", text);
    const parents = spelled.flatMap(({ path: key }) => (key.length > depth ? [key.slice(0, depth)] : []));
    const emptied = parents.filter((key) => !nonEmpty(valueAt(now, key) ?? {}) && valueAt(root, key));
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
