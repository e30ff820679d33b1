import { lstatSync, mkdirSync, readlinkSync, writeFileSync } from "node:fs";
import { dirname, extname, isAbsolute, join, parse, sep } from "node:path";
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

/** Linux gives up after this many. */
const MOST_LINKS = 40;

/** None if it is not there, or cannot be looked at. */
export function statsOf(path: string) {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Only what is there can be opened to a skill. A name that ends as a file's does is taken for one. */
export function makeIfMissing(path: string): void {
  if (statsOf(path)) return;
  const isFile = /^\.[a-z][a-z\d]{1,6}$/i.test(extname(path));
  mkdirSync(isFile ? dirname(path) : path, { recursive: true });
  if (isFile) writeFileSync(path, "", { flag: "a" });
}

/** The real path, also of what is not there yet. `links` gets each link on the way, with its text. */
export function follow(path: string, links = new Map<string, string>()): string {
  let real = parse(path).root;
  const ahead = path.split(sep);
  for (let followed = 0; ahead.length > 0;) {
    const next = join(real, ahead.shift()!);
    if (!statsOf(next)?.isSymbolicLink() || ++followed > MOST_LINKS) {
      real = next;
      continue;
    }
    const target = readlinkSync(next);
    links.set(next, target);
    ahead.unshift(...target.split(sep));
    if (isAbsolute(target)) real = parse(target).root;
  }
  return real;
}
