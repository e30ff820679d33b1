import { join } from "node:path";
import { keyedEntry } from "../hub/defined.ts";
import { ENTRY_FILES, FOLDERS, isKeyedKind, type Item } from "../hub/items.ts";
import { TEAM, TEAM_FOLDER } from "../hub/team/pins.ts";
import { WHOLE } from "../system/edit/parts.ts";
import { attempt, LoadoutError } from "../system/errors.ts";
import { isWithin } from "../system/paths.ts";
import { shellWord } from "../system/shell-words.ts";
import { cached, type Fields } from "../system/values.ts";
import { hubWrite, writeOf } from "./plan/compare-value.ts";
import { editedCopiesInto, newSkillFolder } from "./plan/skill-writes.ts";
import { type FileWrite, isPart, type Task, type Write } from "./task.ts";
import type { Store } from "./workspace.ts";

export const overrideHint = (id: string) =>
  `\`loadout hub override ${shellWord(id)}\` gives you a copy of your own, and \`loadout disable ${shellWord(id)}\` turns it off.`;

const folders = new WeakMap<Store, string | false>();

/** Every command's writes pass this, so none can spoil the copy that the lock pins. */
export function refusalToWrite({ store, item, path, writes }: Task): LoadoutError | undefined {
  const folder = cached(folders, store, () => {
    const named = join(store.site.dir, TEAM_FOLDER);
    return store.disk.has(named) && (attempt([], named, () => store.disk.real(named)) ?? false);
  });
  if (!folder || item === TEAM || !writes.some(({ target }) => isWithin(folder, target))) return undefined;
  const hint = overrideHint(item.includes("/") ? item : "ITEM");
  return new LoadoutError("denied", "this is the team hub's, and is not changed here", { path, hint });
}

type Work = Pick<Task, "path" | "writes" | "folder">;

/** Writes a team's item to the hub's own folders, where it wins, with the edits that were meant for the team's copy. */
export function asOwn(store: Store, item: Item, edits: Write[] = []): Work {
  if (item.kind === "skill") {
    const { path, folder } = newSkillFolder(store, item.name);
    return { path, folder, writes: editedCopiesInto(item, folder, edits as FileWrite[]) };
  }
  const { kind, name } = item;
  const [edit] = edits;
  const file = store.file(item.file);
  if (isKeyedKind(kind)) {
    const path = join(store.site.dir, FOLDERS[kind], ENTRY_FILES[kind]);
    const stated = keyedEntry(kind, file.get({ key: [] }) as Fields, name);
    const value = edit && isPart(edit) ? edit.value : stated.raw;
    return { path, writes: [hubWrite(store, path, { key: [name] }, value)] };
  }
  const path = join(store.site.dir, FOLDERS[kind], `${name}.md`);
  const text = edit && !isPart(edit) && edit.content && "bytes" in edit.content ? edit.content.bytes : file.text;
  return { path, writes: [writeOf(store, path, WHOLE, text)] };
}
