import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { entryAt, namesIfThere } from "./disk.ts";
import { errorCode, LoadoutError } from "./errors.ts";
import { OWNER_ONLY } from "./stored.ts";

// Not a heartbeat lock such as proper-lockfile's: that one is lost by a holder busy with synchronous writes, and
// keeps the next run waiting for seconds after a kill. Here each contender leaves a ticket named after its process,
// and holds the lock if it then sees no other live ticket. A dead holder's ticket is ignored at once.

const PATIENCE_MS = 120_000;

/** Whether the process that an entry of the folder is named after still runs. */
export function isAlive(folder: string, ticket: string): boolean {
  const pid = Number(ticket);
  const made = entryAt(join(folder, ticket))?.mtimeMs ?? 0;
  // After a restart the number may belong to some other process.
  if (!(pid > 0) || made < Date.now() - uptime() * 1000 - 1000) return false;
  try {
    process.kill(pid, 0);
    // A killed process that nobody has waited for still answers signals.
    return !existsSync(`/proc/${pid}`) || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

/** Gives the function that gives the lock up, or else the ticket of whoever has it or is trying too. */
export function tryLock(folder: string): { release?: () => void; holder?: string } {
  const mine = String(process.pid);
  const release = () => rmSync(join(folder, mine), { force: true });
  mkdirSync(folder, { recursive: true, mode: OWNER_ONLY.folder });
  try {
    writeFileSync(join(folder, mine), "", { mode: OWNER_ONLY.file });
  } catch (error) {
    // The last undo removes the folder.
    if (errorCode(error) === "ENOENT") return tryLock(folder);
    throw error;
  }
  const others = namesIfThere(folder).filter((ticket) => ticket !== mine);
  const holder = others.find((ticket) => isAlive(folder, ticket));
  if (holder) {
    release();
    return { holder };
  }
  for (const dead of others) rmSync(join(folder, dead), { force: true });
  return { release };
}

/** Waits for the lock, and returns the function that gives it up. */
export async function acquireLock(folder: string): Promise<() => void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const { release, holder = "" } = tryLock(folder);
    if (release) return release;
    if (Date.now() > deadline) {
      throw new LoadoutError("busy", `another Loadout (process ${holder}) has been writing for two minutes`, {
        path: join(folder, holder),
        hint: "Wait for it. If that process is not Loadout, delete this file.",
      });
    }
    await new Promise((resume) => setTimeout(resume, 20 + Math.random() * 60));
  }
}
