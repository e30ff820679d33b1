import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { replaceFile } from "../../system/atomic.ts";
import { entryAt } from "../../system/disk.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { installedWindow, windowFolder } from "../places.ts";
import { installBinaries } from "./binaries.ts";
import { type Launcher, launcherOf, MARK } from "./launchers.ts";

export interface InstallReport {
  folder: string;
  /** None if it could not be written. */
  launcher?: string;
  /** Those of the two that were written or removed. */
  changed: string[];
  warnings: Problem[];
}

const bytesAt = (path: string) => (entryAt(path)?.isFile() ? readFileSync(path) : undefined);

/** A Windows shortcut holds its texts in UTF-16. */
function isOurs({ marked }: Launcher): boolean {
  const bytes = bytesAt(marked);
  return bytes !== undefined && (bytes.includes(MARK) || bytes.includes(Buffer.from(MARK, "utf16le")));
}

function foreign(launcher: Launcher): Problem[] {
  if (!entryAt(launcher.path) || isOurs(launcher)) return [];
  return [{ path: launcher.path, message: "Loadout did not write this launcher, so it was left as it is" }];
}

/** Says whether anything had to be written. */
function write({ path, files, finish }: Launcher): boolean {
  const due = Object.entries(files).filter(([file, bytes]) => !bytesAt(file)?.equals(Buffer.from(bytes)));
  if (due.length === 0 && entryAt(path)) return false;
  for (const [file, bytes] of due) {
    mkdirSync(dirname(file), { recursive: true });
    const isProgram = typeof bytes === "string" && bytes.startsWith("#!");
    replaceFile(file, { bytes }, { mode: isProgram ? 0o755 : 0o644, durable: false });
  }
  mkdirSync(dirname(path), { recursive: true });
  finish?.();
  return true;
}

export function addLauncher(host: Host): Omit<InstallReport, "folder"> {
  const launcher = launcherOf(host);
  const { path } = launcher;
  const warnings = foreign(launcher).map((problem): Problem => ({
    ...problem,
    hint: "Move it away to get Loadout's.",
  }));
  const isWritten = warnings.length > 0 ? undefined : attempt(warnings, path, () => write(launcher));
  return { launcher: isWritten === undefined ? undefined : path, changed: isWritten ? [path] : [], warnings };
}

export async function installWindow(host: Host): Promise<InstallReport> {
  const folder = windowFolder(host);
  const isDue = !installedWindow(host);
  if (isDue) await installBinaries(host);
  const report = addLauncher(host);
  return { ...report, folder, changed: [...(isDue ? [folder] : []), ...report.changed] };
}

export function uninstallWindow(host: Host): InstallReport {
  const folder = windowFolder(host);
  const launcher = launcherOf(host);
  const warnings = foreign(launcher);
  const changed = [folder, ...(isOurs(launcher) ? [launcher.path] : [])].filter((path) => entryAt(path));
  for (const path of changed) rmSync(path, { recursive: true });
  return { folder, launcher: warnings.length > 0 ? undefined : launcher.path, changed, warnings };
}
