import { createHash, hash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Skill } from "../../hub/items.ts";
import { storedPath } from "../../hub/skills.ts";
import { isLitter } from "../../sync/plan/compare-skill.ts";
import { groupBy } from "../../system/values.ts";

// The two hashes by which the `skills` CLI's locks tell what it installed.

interface File {
  name: string;
  mode: string;
  bytes: Buffer;
}

/** A project's `computedHash`: each file's path and then its bytes, in the order of `localeCompare`. */
function computedHash(files: File[]): string {
  const sum = createHash("sha256");
  for (const { name, bytes } of files.toSorted((a, b) => a.name.localeCompare(b.name))) sum.update(name).update(bytes);
  return sum.digest("hex");
}

const gitObject = (type: string, bytes: Buffer) =>
  hash("sha1", Buffer.concat([Buffer.from(`${type} ${bytes.length}\0`), bytes]), "buffer");

/** The user's `skillFolderHash`: git's id for the folder. Git sorts a folder as if its name ended in `/`. */
function treeId(files: File[]): Buffer {
  const entries = [...groupBy(files, ({ name }) => /^[^/]*\/?/.exec(name)![0])]
    .sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)))
    .flatMap(([name, [first, ...more]]) => {
      if (!name.endsWith("/")) return [Buffer.from(`${first!.mode} ${name}\0`), gitObject("blob", first!.bytes)];
      const inside = [first!, ...more].map((file) => ({ ...file, name: file.name.slice(name.length) }));
      return [Buffer.from(`40000 ${name.slice(0, -1)}\0`), treeId(inside)];
    });
  return gitObject("tree", Buffer.concat(entries));
}

export function isAsInstalled({ folder, files: all }: Skill, locked: string | undefined): boolean {
  if (!locked || all.some(({ link }) => link !== undefined)) return false;
  const files = all
    .filter(({ name }) => !isLitter(name))
    .map((file) => ({
      name: file.name,
      mode: file.mode & 0o100 ? "100755" : "100644",
      bytes: readFileSync(storedPath(folder, file)),
    }));
  return [computedHash(files), treeId(files).toString("hex")].includes(locked);
}
