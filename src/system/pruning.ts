import { rmSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "./errors.ts";
import { withLineFile } from "./line-file.ts";
import { pathsInFolder, statsOf } from "./looking.ts";
import { DAY_MS, MB } from "./units.ts";
import { sumBy } from "./values.ts";

export interface Bounds {
  days: number;
  count: number;
  megabytes: number;
}

export interface Stored {
  path: string;
  time: number;
  bytes: number;
}

/** Of entries that come newest first, the first that is past a bound and all after it. The newest `floor` never are. */
export function pastBounds<T extends Omit<Stored, "path">>(entries: T[], bounds: Bounds, floor: number): T[] {
  const oldest = Date.now() - bounds.days * DAY_MS;
  let room = bounds.megabytes * MB;
  const first = entries.findIndex(({ time, bytes }, at) => {
    room -= bytes;
    return at >= floor && (time < oldest || at >= bounds.count || room < 0);
  });
  return first < 0 ? [] : entries.slice(first);
}

/** A file, or a folder with all its files and the time of the last write to one. No link is followed. */
export function measured(path: string): Stored {
  const stats = statsOf(path);
  const inner = stats?.isDirectory() ? pathsInFolder(path).map(measured) : [];
  if (inner.length === 0) return { path, time: stats?.mtimeMs ?? Date.now(), bytes: stats?.isFile() ? stats.size : 0 };
  const time = inner.reduce((latest, one) => Math.max(latest, one.time), 0);
  return { path, time, bytes: sumBy(inner, ({ bytes }) => bytes) };
}

export const newestFirst = (paths: string[]) => paths.map(measured).sort((a, b) => b.time - a.time);

/** Leaves a file that starts with a newer version, or that cannot be removed. */
export function removeUnlessNewer(path: string, version: number): void {
  attempt([], path, () => {
    withLineFile(path, "r", version, () => {});
    rmSync(path);
  });
}

/** For files whose names start with their UTC day, and sort by age. */
export function pruneDays(folder: string, names: string[], bounds: Bounds, version: number): void {
  const entries = names
    .toSorted()
    .map((name) => ({ ...measured(join(folder, name)), time: Date.parse(name.slice(0, 10)) + DAY_MS }));
  for (const { path } of pastBounds(entries.reverse(), bounds, 1)) removeUnlessNewer(path, version);
}
