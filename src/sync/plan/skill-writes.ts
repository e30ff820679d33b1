import { join } from "node:path";
import { FOLDERS, type Skill, type SkillFile } from "../../hub/items.ts";
import { storedPath } from "../../hub/skills.ts";
import { entryAt } from "../../system/disk.ts";
import { LoadoutError } from "../../system/errors.ts";
import { exactHash } from "../../system/hash.ts";
import { below, under } from "../../system/paths.ts";
import { uniqueBy } from "../../system/values.ts";
import type { FileWrite } from "../task.ts";
import type { Store } from "../workspace.ts";

export function copyOf(skill: Skill, file: SkillFile, target: string, expected?: string): FileWrite {
  if (file.rewritten) {
    const bytes = file.rewritten();
    return { target, content: { bytes }, after: exactHash(bytes), expected, mode: file.mode };
  }
  const content = file.link === undefined ? { copyOf: storedPath(skill.folder, file) } : { link: file.link };
  return {
    target,
    content,
    after: file.exact,
    expected,
    mode: file.link === undefined ? file.mode : undefined,
  };
}

/** The writes that put a whole skill into a real folder that has nothing yet. */
export const copiesInto = (skill: Skill, folder: string) =>
  skill.files.map((file) => copyOf(skill, file, under(folder, file.name)));

/** The writes that put a skill into a new real folder, with edits that were planned for the folder that it is in. */
export function editedCopiesInto(skill: Skill, folder: string, edits: FileWrite[]): FileWrite[] {
  const kept = skill.files.map((file) => copyOf(skill, file, storedPath(skill.folder, file)));
  return uniqueBy([...kept, ...edits], ({ target }) => target)
    .filter(({ content }) => content)
    .map((write) => ({ ...write, target: under(folder, below(skill.folder, write.target)), expected: undefined }));
}

/** Where a skill of this name goes in the hub's own folder, which has to be free. */
export function newSkillFolder({ site, disk }: Store, name: string): { path: string; folder: string } {
  const path = join(site.dir, FOLDERS.skill, name);
  const folder = disk.real(path);
  if (entryAt(folder)) throw new LoadoutError("invalid", "the hub has something else of this name", { path });
  return { path, folder };
}
