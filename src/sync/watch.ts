import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type FSWatcher, watch as watchPaths } from "chokidar";
import { DECLARATION_FILE, isByproduct } from "../hub/callables/files.ts";
import { FOLDERS } from "../hub/items.ts";
import { LOCK_FILE } from "../hub/origin.ts";
import { PERMISSIONS_FILE } from "../hub/permissions.ts";
import { SETTINGS_FILES } from "../hub/settings-file.ts";
import { TEAM_FOLDER } from "../hub/team/pins.ts";
import { TEMP_PREFIX } from "../system/disk.ts";
import { attempt, type Problem, toProblem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { LIMITS } from "../system/limits.ts";
import { fileAt } from "../system/looking.ts";
import { isWithin } from "../system/paths.ts";
import { sitesToSync, sync, type SyncOptions, type SyncReport } from "./sync.ts";

/** Events less than this far apart make one sync. */
const QUIET_MS = 200;
/** A file that never stops changing must not hold everything else up. */
const LONGEST_WAIT_MS = 5000;
/** How often to look for a hub that was made, or put in place of another. No event tells of that. */
const HUB_CHECK_MS = 1000;

/** All that sync reads in a hub. It writes none of it, so it never hears of its own writes. */
const SOURCES = [...SETTINGS_FILES, PERMISSIONS_FILE, LOCK_FILE, TEAM_FOLDER, ...Object.values(FOLDERS)];

export interface Watcher {
  onReport(report: SyncReport): void;
  onProblem(problem: Problem): void;
  /** The first sync is done, and no later change will be missed. */
  onReady(hubs: string[]): void;
}

/** Calls `work` once calls to the result have paused. */
function debounced(work: () => void): { poke: () => void; cancel: () => void } {
  let timer: NodeJS.Timeout | undefined;
  let deadline: number | undefined;
  const fire = () => {
    deadline = undefined;
    work();
  };
  return {
    poke() {
      clearTimeout(timer);
      deadline ??= Date.now() + LONGEST_WAIT_MS;
      timer = setTimeout(fire, Math.min(QUIET_MS, deadline - Date.now()));
    },
    cancel: () => clearTimeout(timer),
  };
}

/** The hubs that are there now. A folder that was swapped for another has the same path and a new inode. */
function hubsNow(host: Host, options: SyncOptions): { dirs: string[]; identity: string } {
  const sites = attempt([], "", () => sitesToSync(host, options, [], [])) ?? [];
  const found = sites.flatMap(({ dir }) => {
    const stats = fileAt(dir);
    return stats ? { dir, inode: stats.ino } : [];
  });
  return { dirs: found.map(({ dir }) => dir), identity: JSON.stringify(found) };
}

/** What is installed there is never synced, and can be more than the system lets a program watch. */
const isAmongCallables = (folder: string) =>
  basename(folder) === FOLDERS.skill || existsSync(join(folder, DECLARATION_FILE));

async function watchHubs(dirs: string[], onChange: () => void, watcher: Watcher): Promise<FSWatcher> {
  const sources = dirs.flatMap((dir) => SOURCES.map((name) => join(dir, name)));
  const ignored = (path: string) =>
    basename(path) === ".git" ||
    (isByproduct(basename(path)) && isAmongCallables(dirname(path))) ||
    basename(path).startsWith(TEMP_PREFIX) ||
    !sources.some((source) => isWithin(source, path) || isWithin(path, source));
  const files = watchPaths(dirs, { ignored, ignoreInitial: true, depth: LIMITS.folderDepth + 2 });
  files.on("all", (_event, path) => dirs.includes(path) || onChange());
  files.on("error", (error) => watcher.onProblem(toProblem(error, dirs[0]!)));
  if (dirs.length > 0) await new Promise<void>((ready) => files.once("ready", ready));
  return files;
}

/** Syncs now, and again whenever a hub changes, until `signal` aborts. With no hub it returns the first sync's report. */
export async function watch(
  host: Host,
  options: SyncOptions,
  watcher: Watcher,
  signal: AbortSignal,
): Promise<SyncReport | undefined> {
  // One sync runs at a time, and each sees what the one before it wrote.
  let running = Promise.resolve();
  const again = async () => {
    try {
      watcher.onReport(await sync(host, options));
    } catch (error) {
      watcher.onProblem(toProblem(error, ""));
    }
  };
  const { poke, cancel } = debounced(() => void (running = running.then(again)));

  let hubs = hubsNow(host, options);
  let files = await watchHubs(hubs.dirs, poke, watcher);
  try {
    const first = await sync(host, options);
    watcher.onReport(first);
    if (hubs.dirs.length === 0) return first;
    watcher.onReady(hubs.dirs);
    while (await sleep(HUB_CHECK_MS, true, { signal }).catch(() => false)) {
      const now = hubsNow(host, options);
      if (now.identity === hubs.identity) continue;
      await files.close();
      files = await watchHubs((hubs = now).dirs, poke, watcher);
      poke();
    }
  } finally {
    cancel();
    await files.close();
  }
  await running;
  return undefined;
}
