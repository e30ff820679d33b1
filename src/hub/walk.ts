import type { Disk } from "../system/disk.ts";
import { attempt, LoadoutError, type Problem } from "../system/errors.ts";
import { LIMITS } from "../system/limits.ts";
import { under } from "../system/paths.ts";

export interface Entry {
  path: string;
  name: string;
}

const isHidden = (name: string) => name.startsWith(".");

/** The folders in a folder, links to folders included. */
export function foldersIn(disk: Disk, folder: string, problems: Problem[]): Entry[] {
  const entries = attempt(problems, folder, () => disk.list(folder)) ?? [];
  return entries.flatMap((entry) => {
    if (isHidden(entry.name)) return [];
    const path = under(folder, entry.name);
    const isFolder = entry.isSymbolicLink()
      ? attempt(problems, path, () => disk.stat(path)?.isDirectory())
      : entry.isDirectory();
    return isFolder ? [{ path, name: entry.name }] : [];
  });
}

/** The files with an ending, in any letter case, each named by its path from `folder` without that ending. */
export function filesIn(disk: Disk, folder: string, ending: string, deep: boolean, problems: Problem[]): Entry[] {
  const found: Entry[] = [];
  const visited = new Set<string>();
  const visit = (dir: string, prefix: string, depth: number) => {
    if (visited.has(disk.real(dir))) return;
    visited.add(disk.real(dir));
    if (depth > LIMITS.folderDepth) {
      throw new LoadoutError("limit", `the folder is nested more than ${LIMITS.folderDepth} levels deep`);
    }
    for (const { name } of disk.list(dir)) {
      if (isHidden(name) || !name.toLowerCase().endsWith(ending)) continue;
      found.push({ path: under(dir, name), name: prefix + name.slice(0, -ending.length) });
    }
    for (const child of deep ? foldersIn(disk, dir, problems) : []) {
      attempt(problems, child.path, () => visit(child.path, `${prefix}${child.name}/`, depth + 1));
    }
  };
  attempt(problems, folder, () => visit(folder, "", 0));
  return found;
}

export const yamlFilesIn = (disk: Disk, folder: string, deep: boolean, problems: Problem[]) =>
  [".yaml", ".yml"].flatMap((ending) => filesIn(disk, folder, ending, deep, problems));
