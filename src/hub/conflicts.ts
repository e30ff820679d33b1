import { join } from "node:path";
import type { Disk } from "../system/disk.ts";
import { attempt, type Problem } from "../system/errors.ts";
import { under } from "../system/paths.ts";
import { readTree } from "../system/tree.ts";
import type { Site } from "./locate.ts";

/** In the user hub: the other machine's version of each file that a pull could not merge. No loader looks there. */
export const CONFLICTS_FOLDER = ".conflicts";

/** By their paths from the hub's root. */
export function conflictedFiles(site: Site, disk: Disk): string[] {
  const folder = join(site.dir, CONFLICTS_FOLDER);
  if (site.scope !== "user" || !disk.has(folder)) return [];
  const tree = attempt([], folder, () =>
    readTree(
      disk.real(folder),
      () => undefined,
      (name) => name === ".DS_Store",
    ),
  );
  return tree?.files.map(({ name }) => name) ?? [];
}

export const conflictReason = (name: string) =>
  `another machine changed this too, or used the same name; yours is in use, and theirs is in ${CONFLICTS_FOLDER}/${name}`;

export const unsettledConflicts = (site: Site, disk: Disk): Problem[] =>
  conflictedFiles(site, disk).map((name) => ({
    path: under(site.dir, name),
    message: conflictReason(name),
    hint: "`loadout hub status` compares them; `loadout hub resolve --mine` or `--theirs` settles it.",
  }));
