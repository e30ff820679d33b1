import { lstatSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { isAbsolute, join, parse, sep } from "node:path";
import { attempt } from "./errors.ts";

// For callers to whom what cannot be looked at is as good as absent. `Disk` tells the two apart, and has a fence.

/** Of the entry itself, so a link is not followed. */
export function statsOf(path: string) {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Through any links. It takes a word of a command too, which may be no path at all. */
export const fileAt = (path: string) => (path.includes("\0") ? undefined : attempt([], path, () => statSync(path)));

export const namesInFolder = (folder: string) => attempt([], folder, () => readdirSync(folder)) ?? [];

/** With the folder before each. */
export const pathsInFolder = (folder: string) => namesInFolder(folder).map((name) => join(folder, name));

/** Linux gives up after this many. */
const MOST_LINKS = 40;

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
