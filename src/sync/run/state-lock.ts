import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { missingFolders, pruneFolders, sweepTemps } from "../../system/atomic.ts";
import { namesIfThere } from "../../system/disk.ts";
import type { Host } from "../../system/host.ts";
import { acquireLock } from "../../system/lock.ts";
import { readStored, realStateFolder, writePrivate } from "../../system/stored.ts";
import { hubsFolder, hubStateFolders } from "../hub-state.ts";

const VERSION = 1;

const lockFolder = (host: Host) => join(realStateFolder(host), "lock");
const stateFile = (host: Host) => join(realStateFolder(host), "state.json");

export const isLocked = (host: Host) => namesIfThere(lockFolder(host)).length > 0;

/** A state folder with nothing left in it goes, with the folders that were made for it. */
function removeIfUnused(host: Host, made: string[]): void {
  const folder = realStateFolder(host);
  pruneFolders([...hubStateFolders(folder), hubsFolder(folder), join(folder, "runs"), lockFolder(host)]);
  if (!existsSync(folder) || readdirSync(folder).some((name) => name !== "state.json")) return;
  rmSync(stateFile(host), { force: true });
  pruneFolders(made);
}

/** Runs `work` while no other Loadout writes. */
export async function withLock<T>(host: Host, work: () => T): Promise<T> {
  const missing = missingFolders(realStateFolder(host));
  const stored = readStored<{ made?: string[] }>(stateFile(host), VERSION, ({ made }) => Array.isArray(made));
  const made = stored?.made ?? missing;
  const release = await acquireLock(lockFolder(host));
  try {
    sweepTemps(realStateFolder(host));
    if (!existsSync(stateFile(host))) writePrivate(stateFile(host), JSON.stringify({ version: VERSION, made }));
    return work();
  } finally {
    release();
    removeIfUnused(host, made);
  }
}
