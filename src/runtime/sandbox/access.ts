import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, extname } from "node:path";
import { statsOf } from "../../system/looking.ts";
import { isWithin } from "../../system/paths.ts";

export type Access = "none" | "read" | "write";

/** By real path. The deepest rule above a path decides, and without one it is closed. */
export type Rules = Map<string, Access>;

export function accessTo(rules: Rules, path: string): Access {
  for (let at = path; ; at = dirname(at)) {
    const access = rules.get(at);
    if (access || dirname(at) === at) return access ?? "none";
  }
}

export const isInAny = (folders: string[], path: string) => folders.some((folder) => isWithin(folder, path));

/** Only what is there can be opened to a skill. A name that ends as a file's does is taken for one. */
export function makeIfMissing(path: string): void {
  if (statsOf(path)) return;
  const isFile = /^\.[a-z][a-z\d]{1,6}$/i.test(extname(path));
  mkdirSync(isFile ? dirname(path) : path, { recursive: true });
  if (isFile) writeFileSync(path, "", { flag: "a" });
}
