import { join } from "node:path";
import { keyedEntries } from "../hub/defined.ts";
import { ENTRY_FILES, FOLDERS, isKeyedKind, type Item, type Skill } from "../hub/items.ts";
import { storedPath } from "../hub/skills.ts";
import { TEAM, TEAM_FOLDER } from "../hub/team/pins.ts";
import { WHOLE } from "../system/edit/parts.ts";
import { entryAt } from "../system/disk.ts";
import { attempt, LoadoutError } from "../system/errors.ts";
import { below, isWithin, under } from "../system/paths.ts";
import { shellWord } from "../system/shell-words.ts";
import { cached, type Fields } from "../system/values.ts";
import { copyOf } from "./plan/compare-skill.ts";
import { writeOf } from "./plan/compare-value.ts";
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

function ownSkill({ site, disk }: Store, skill: Skill, edits: FileWrite[]): Work {
  const path = join(site.dir, FOLDERS.skill, skill.name);
  const folder = disk.real(path);
  if (entryAt(folder)) throw new LoadoutError("invalid", "the hub has something else of this name", { path });
  const edited = new Set(edits.map(({ target }) => target));
  const copies = skill.files.map((file) => copyOf(skill, file, storedPath(skill.folder, file)));
  const writes = [...copies.filter(({ target }) => !edited.has(target)), ...edits.filter(({ content }) => content)];
  const moved = (write: FileWrite) => ({
    ...write,
    target: under(folder, below(skill.folder, write.target)),
    expected: undefined,
  });
  return { path, folder, writes: writes.map(moved) };
}

/** Writes a team's item to the hub's own folders, where it wins, with the edits that were meant for the team's copy. */
export function asOwn(store: Store, item: Item, edits: Write[] = []): Work {
  if (item.kind === "skill") return ownSkill(store, item, edits as FileWrite[]);
  const { kind, name } = item;
  const [edit] = edits;
  const file = store.file(item.file);
  if (isKeyedKind(kind)) {
    const path = join(store.site.dir, FOLDERS[kind], ENTRY_FILES[kind]);
    const stated = keyedEntries(kind, file.get({ key: [] }) as Fields).find(({ at }) => at.at(-1) === name)!;
    const value = edit && isPart(edit) ? edit.value : stated.raw;
    return { path, writes: [{ ...writeOf(store, path, { key: [name] }, value), mode: undefined }] };
  }
  const path = join(store.site.dir, FOLDERS[kind], `${name}.md`);
  const text = edit && !isPart(edit) && edit.content && "bytes" in edit.content ? edit.content.bytes : file.text;
  return { path, writes: [writeOf(store, path, WHOLE, text)] };
}
