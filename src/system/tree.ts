import { readdirSync, readlinkSync, type Stats } from "node:fs";
import { checkSize, entryAt, TEMP_PREFIX } from "./disk.ts";
import { readBytes } from "./draft.ts";
import { LoadoutError } from "./errors.ts";
import { exactHash, type Fingerprint, fingerprint } from "./hash.ts";
import { inMegabytes, LIMITS } from "./limits.ts";
import { under } from "./paths.ts";

export interface TreeFile extends Fingerprint {
  /** From the tree's root, with `/` separators. */
  name: string;
  mode: number;
  link?: string;
}

export interface Tree {
  /** Each comes before what is in it. The root is named "". */
  folders: string[];
  files: TreeFile[];
}

export const linkFingerprint = (target: string): Fingerprint => {
  const hash = exactHash(`link\0${target}`);
  return { hash, exact: hash };
};

/**
 * Reads and hashes everything under a real folder but `.git`. Links inside it are noted, never followed. `stats` is
 * what `lstat` said of each folder and then each file, before it was read.
 */
export function readTree(
  root: string,
  onRead: (exact: string, bytes: Buffer) => void,
  isLeftOut?: (name: string) => boolean,
): Tree & { stats: Stats[] } {
  const folders = new Map<string, Stats>();
  const found = new Map<string, Stats>();
  let size = 0;
  const refuse = (excess: string) => new LoadoutError("limit", `the folder ${excess}`, { path: root });

  const visit = (name: string, depth: number) => {
    const path = name ? under(root, name) : root;
    const stats = entryAt(path);
    if (!stats) return;
    if (stats.isFile() || stats.isSymbolicLink()) {
      checkSize(stats.size, LIMITS.skillFileBytes, path);
      size += stats.size;
      found.set(name, stats);
    }
    if (found.size > LIMITS.filesPerSkill) throw refuse(`has more than ${LIMITS.filesPerSkill} files`);
    if (size > LIMITS.skillBytes) throw refuse(`is larger than ${inMegabytes(LIMITS.skillBytes)}`);
    if (!stats.isDirectory()) return;
    folders.set(name, stats);
    if (folders.size > LIMITS.filesPerSkill) throw refuse(`has more than ${LIMITS.filesPerSkill} folders`);
    if (depth > LIMITS.folderDepth) throw refuse(`is nested more than ${LIMITS.folderDepth} levels deep`);
    for (const child of readdirSync(path).sort()) {
      if (child === ".git" || child.startsWith(TEMP_PREFIX) || isLeftOut?.(child)) continue;
      visit(name ? `${name}/${child}` : child, depth + 1);
    }
  };
  visit("", 0);

  // In the order of the ledger's lines, so that the two can be compared side by side.
  const sorted = [...found].sort(([a], [b]) => (a < b ? -1 : 1));
  // Read only now, so that a folder past a limit is refused quickly.
  const files = sorted.map(([name, stats]): TreeFile => {
    const path = name ? under(root, name) : root;
    const mode = stats.mode & 0o777;
    if (stats.isSymbolicLink()) {
      const link = readlinkSync(path);
      return { name, mode, link, ...linkFingerprint(link) };
    }
    const bytes = readBytes(path);
    const { exact, hash } = fingerprint(bytes);
    onRead(exact, bytes);
    return { name, mode, exact, hash };
  });
  return { folders: [...folders.keys()], files, stats: [...folders.values(), ...sorted.map(([, stats]) => stats)] };
}
