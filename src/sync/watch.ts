import { once } from "node:events";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { watch as watchPaths } from "chokidar";
import { FOLDERS } from "../hub/items.ts";
import { PERMISSIONS_FILE } from "../hub/permissions.ts";
import { SETTINGS_FILE } from "../hub/settings.ts";
import { TEMP_PREFIX } from "../system/disk.ts";
import { type Problem, toProblem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { LIMITS } from "../system/limits.ts";
import { isWithin } from "../system/paths.ts";
import { sitesToSync, sync, type SyncOptions, type SyncReport } from "./sync.ts";

/** Events less than this far apart make one sync. */
const QUIET_MS = 200;
/** A file that never stops changing must not hold everything else up. */
const LONGEST_WAIT_MS = 5000;

/** All that sync reads in a hub. It writes none of it, so it never hears of its own writes. */
const SOURCES = [SETTINGS_FILE, PERMISSIONS_FILE, ...Object.values(FOLDERS)];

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

/** Syncs now, and again whenever a hub changes, until `signal` aborts. Ends at once if there is no hub. */
export async function watch(
  host: Host,
  options: SyncOptions,
  watcher: Watcher,
  signal: AbortSignal,
): Promise<SyncReport> {
  const hubs = sitesToSync(host, options, [], []).map(({ dir }) => dir);
  const sources = hubs.flatMap((dir) => SOURCES.map((name) => join(dir, name)));
  const isIgnored = (path: string) =>
    basename(path) === ".git" ||
    basename(path).startsWith(TEMP_PREFIX) ||
    !sources.some((source) => isWithin(source, path) || isWithin(path, source));
  const files = watchPaths(hubs, { ignored: isIgnored, ignoreInitial: true, depth: LIMITS.folderDepth + 2 });

  // One sync runs at a time, and each sees what the one before it wrote.
  let running = Promise.resolve();
  let last: SyncReport;
  const again = async () => {
    try {
      watcher.onReport((last = await sync(host, options)));
    } catch (error) {
      watcher.onProblem(toProblem(error, ""));
    }
  };
  const { poke, cancel } = debounced(() => void (running = running.then(again)));
  files.on("all", (_event, path) => hubs.includes(path) || poke());
  files.on("error", (error) => watcher.onProblem(toProblem(error, hubs[0]!)));
  try {
    await new Promise<void>((ready) => files.once("ready", ready));
    watcher.onReport((last = await sync(host, options)));
    const present = hubs.filter((dir) => existsSync(dir));
    if (present.length > 0 && !signal.aborted) {
      watcher.onReady(present);
      await once(signal, "abort");
    }
  } finally {
    cancel();
    await files.close();
  }
  await running;
  return last;
}
