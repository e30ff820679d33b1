import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { userSite } from "../../hub/locate.ts";
import { LOCK_FILE } from "../../hub/origin.ts";
import { retentionOf } from "../../hub/retention.ts";
import { knownProjects } from "../../sync/projects.ts";
import { type Command, History } from "../../sync/run/history.ts";
import { prunedHubs } from "../../sync/run/pruning.ts";
import { attempt } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { namesInFolder } from "../../system/looking.ts";
import { newestFirst, pastBounds, type Stored } from "../../system/pruning.ts";

/** Undoing one of these brings back an older lock. */
const LOCKING: Command[] = ["add", "install", "update", "remove", "switch", "hub clone", "hub pull", "hub resolve"];

/** Those of the archives that no lock names, in any hub that Loadout has written to or in the undo history. */
function unnamed(host: Host, archives: Stored[]): Stored[] {
  const history = new History(host);
  const runs = history.ids().flatMap((id) => history.read(id) ?? []);
  const written = [
    ...Object.values(prunedHubs(history)),
    ...runs.flatMap(({ hubs, time }) => hubs.map(({ dir }) => ({ dir, time }))),
  ];
  const hubs = new Set([userSite(host), ...knownProjects(host, [], []), ...written].map(({ dir }) => dir));
  const packs = runs.flatMap(({ id, command }) => (LOCKING.includes(command) ? history.pathOf(id, ".bin") : []));
  // A hub that was moved, or whose disk is away, may name any archive that was there in its time.
  const away = written.filter(({ dir }) => !existsSync(dir));
  let left = archives.filter((archive) => away.every(({ time }) => Date.parse(time) < archive.time));
  for (const file of [...[...hubs].map((dir) => join(dir, LOCK_FILE)), ...packs].filter((path) => existsSync(path))) {
    const bytes = readFileSync(file);
    left = left.filter(({ path }) => !bytes.includes(basename(path)));
  }
  return left;
}

/** If any lock or run cannot be read, all stay. */
export function pruneArchives(host: Host, folder: string): void {
  const bounds = retentionOf(host, "archives");
  const paths = namesInFolder(folder).flatMap((name) => (/^[\da-f]{12}$/.test(name) ? join(folder, name) : []));
  const spent = bounds ? pastBounds(newestFirst(paths), bounds, 1) : [];
  attempt([], folder, () => {
    for (const { path } of spent.length > 0 ? unnamed(host, spent) : []) rmSync(path, { recursive: true });
  });
}
