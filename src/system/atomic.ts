import {
  closeSync,
  fchmodSync,
  fsyncSync,
  lchownSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { entryAt, entryIfReachable, isRealFolder, namesIfThere, TEMP_PREFIX } from "./disk.ts";
import { errorCode } from "./errors.ts";
import { ancestors, under } from "./paths.ts";

// Not a library's atomic write: ours must look at the old file once more just before the rename, and must be able
// to find the temporary files that a killed run left behind.

export type Content = { bytes: Uint8Array | string } | { link: string; isFolder?: boolean };

export interface WriteOptions {
  /** Default: the mode of the file that is replaced. */
  mode?: number;
  /** Flush to the disk, so that the file survives a power cut. */
  durable: boolean;
  /** Lets a caller with many files in one folder flush that once, later. */
  flushFolder?: (folder: string) => void;
  /** Runs when the new file is ready, and may throw to call the write off. */
  beforeRename?: () => void;
}

const tempIn = (folder: string) => under(folder, TEMP_PREFIX + process.pid);

export function flush(path: string): void {
  const handle = openSync(path, "r");
  try {
    fsyncSync(handle);
  } catch (error) {
    // Windows and some network file systems cannot flush a folder.
    if (!["EPERM", "EINVAL", "ENOTSUP"].includes(errorCode(error) ?? "")) throw error;
  } finally {
    closeSync(handle);
  }
}

/** Makes a file that is not there yet. It never follows a link that sits at `path`. */
export function createFile(path: string, content: Content, { mode, durable }: WriteOptions): void {
  // On Windows a junction needs no privilege, which a link to a folder does. Other systems ignore the type.
  if ("link" in content) return symlinkSync(content.link, path, content.isFolder ? "junction" : undefined);
  const handle = openSync(path, "wx", mode);
  try {
    writeFileSync(handle, content.bytes);
    // The umask has had its say in `open`.
    if (mode !== undefined) fchmodSync(handle, mode);
    if (durable) fsyncSync(handle);
  } finally {
    closeSync(handle);
  }
}

/** Has `fill` make a file or folder beside `path`, then renames it into place, so that nobody sees half of it. */
export function stage(path: string, fill: (temp: string) => void): void {
  const temp = tempIn(dirname(path));
  try {
    fill(temp);
    renameSync(temp, path);
  } catch (error) {
    rmSync(temp, { recursive: true, force: true });
    throw error;
  }
}

/** `path` is a real path: resolving links is the caller's job. The owner and mode of an existing file are kept. */
export function replaceFile(path: string, content: Content, options: WriteOptions): void {
  const existing = entryAt(path);
  const old = existing?.isFile() ? existing : undefined;
  stage(path, (temp) => {
    createFile(temp, content, { ...options, mode: options.mode ?? (old && old.mode & 0o7777) });
    if (old && process.getuid?.() === 0) lchownSync(temp, old.uid, old.gid);
    options.beforeRename?.();
  });
  if (options.durable) (options.flushFolder ?? flush)(dirname(path));
}

/** The folders that have to be made for `folder` to exist, deepest first. */
export function missingFolders(folder: string): string[] {
  if (entryIfReachable(folder)) return [];
  return ancestors(folder).filter((path) => !entryIfReachable(path));
}

/** Removes those of the folders that are empty, deepest first. None is reached through a link. */
export function pruneFolders(folders: Iterable<string>): void {
  for (const folder of [...new Set(folders)].sort((a, b) => b.length - a.length)) {
    try {
      if (isRealFolder(dirname(folder))) rmdirSync(folder);
    } catch {
      // It is in use, or gone already. Either way it is not ours to remove.
    }
  }
}

/** Removes what a killed run was writing in a folder. */
export function sweepTemps(folder: string): void {
  for (const name of namesIfThere(folder)) {
    if (name.startsWith(TEMP_PREFIX)) rmSync(join(folder, name), { recursive: true, force: true });
  }
}
