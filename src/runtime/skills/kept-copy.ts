import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, parse, relative } from "node:path";
import { CODE, type Code, hasOwnFolder } from "../../hub/callables/code.ts";
import type { Callable } from "../../hub/callables/types.ts";
import { ancestors, isWithin } from "../../system/paths.ts";
import { OWNER_ONLY } from "../../system/stored.ts";
import { unique } from "../../system/values.ts";

/** Where a path of this machine stands in a copy. The copy mirrors the root, so that relative imports hold. */
export const inCopy = (copy: string, path: string) => join(copy, relative(parse(path).root, path));

/** Writes the code as it was read, with links to the data and the packages that lie beside the original. */
export function writeCopy(copy: string, skill: Callable, { files }: Code): void {
  const folders = unique([...skill.roots, ...[...files.keys()].map((path) => dirname(path))].flatMap(ancestors));
  for (const folder of folders) mkdirSync(inCopy(copy, folder), { recursive: true, mode: OWNER_ONLY.folder });
  for (const [path, { bytes, mode }] of files) writeFileSync(inCopy(copy, path), bytes, { mode });
  for (const folder of folders.filter((one) => existsSync(one))) {
    const isOwn = isWithin(skill.folder, folder);
    const entries = isOwn ? readdirSync(folder, { withFileTypes: true }) : [];
    // Among lone files, a folder is another skill.
    const data = entries.filter((entry) => !CODE.test(entry.name) && (hasOwnFolder(skill) || entry.isFile()));
    for (const name of unique([...data.map((entry) => entry.name), "node_modules", ".venv"])) {
      const path = join(folder, name);
      if (name !== "__pycache__" && existsSync(path) && !existsSync(inCopy(copy, path)))
        symlinkSync(path, inCopy(copy, path), "junction");
    }
  }
}
