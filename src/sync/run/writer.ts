import { mkdirSync, readdirSync, readFileSync, readlinkSync, rmdirSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Content, createFile, flush, missingFolders, replaceFile, stage } from "../../system/atomic.ts";
import { entryAt, entryIfReachable, isRealFolder, notRegular } from "../../system/disk.ts";
import { LoadoutError } from "../../system/errors.ts";
import { exactHash } from "../../system/hash.ts";
import { foldersUpTo, isWithin } from "../../system/paths.ts";
import { OWNER_ONLY } from "../../system/stored.ts";
import { linkFingerprint } from "../../system/tree.ts";
import type { TreeCache } from "../../system/tree-cache.ts";
import { unique } from "../../system/values.ts";
import type { FileWrite } from "../task.ts";

export const movedError = (path: string) =>
  new LoadoutError("moved", "something else keeps changing this while Loadout writes; it was left alone", {
    path,
    hint: "Run the command again.",
  });

/** The exact hash of the file or link at a path. A folder counts as nothing, since only an empty one gives way. */
export function hashAt(path: string): string | undefined {
  const stats = entryIfReachable(path);
  if (stats?.isSymbolicLink()) return linkFingerprint(readlinkSync(path)).exact;
  if (!stats || stats.isDirectory()) return undefined;
  if (!stats.isFile()) throw notRegular(path);
  return exactHash(readFileSync(path));
}

/** Fails if there is a file anywhere in it. */
function removeEmptyFolders(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) removeEmptyFolders(join(folder, entry.name));
  }
  rmdirSync(folder);
}

/** A copy gets the bytes that were planned, or nothing. */
function contentOf({ content, after = "" }: FileWrite, trees?: TreeCache): Content {
  if (!content) return { bytes: "" };
  if (!("copyOf" in content)) return content;
  const kept = trees?.contents(after);
  if (kept) return { bytes: kept };
  const bytes = entryAt(content.copyOf) && readFileSync(content.copyOf);
  if (!bytes || exactHash(bytes) !== after) throw movedError(content.copyOf);
  return { bytes };
}

/** Carries out writes. Each one first checks that the disk is still as the plan saw it. */
export class Writer {
  readonly #stateFolder: string;
  readonly #modes: Record<string, number>;
  readonly #unflushed = new Set<string>();
  readonly #ready = new Set<string>();

  /** `modes` are those of folders that are being brought back. */
  constructor(stateFolder: string, modes: Record<string, number> = {}) {
    this.#stateFolder = stateFolder;
    this.#modes = modes;
  }

  #makeReady(folder: string, durable: boolean): void {
    if (this.#ready.has(folder)) return;
    if (!isRealFolder(folder)) throw movedError(folder);
    for (const missing of missingFolders(folder).toReversed()) {
      mkdirSync(missing, { mode: isWithin(this.#stateFolder, missing) ? OWNER_ONLY.folder : this.#modes[missing] });
      if (durable) this.#unflushed.add(dirname(missing));
    }
    this.#ready.add(folder);
  }

  file(write: FileWrite, durable: boolean, trees?: TreeCache): void {
    const { target, expected, mode } = write;
    const check = () => {
      if (hashAt(target) !== expected) throw movedError(target);
    };
    if (!write.content) {
      if (!isRealFolder(dirname(target))) throw movedError(target);
      check();
      if (expected !== undefined) unlinkSync(target);
      if (durable && expected !== undefined) this.#unflushed.add(dirname(target));
      return;
    }
    this.#makeReady(dirname(target), durable);
    const beforeRename = () => {
      check();
      if (expected === undefined && entryAt(target)) removeEmptyFolders(target);
    };
    replaceFile(target, contentOf(write, trees), {
      mode,
      durable,
      beforeRename,
      flushFolder: (folder) => this.#unflushed.add(folder),
    });
  }

  /** Makes a new folder in one piece, and returns it and its subfolders. */
  tree(folder: string, writes: FileWrite[], durable: boolean, trees: TreeCache): string[] {
    this.#makeReady(dirname(folder), durable);
    const inside = unique(writes.flatMap(({ target }) => foldersUpTo(folder, target).toReversed()));
    stage(folder, (temp) => {
      const staged = (path: string) => temp + path.slice(folder.length);
      for (const path of inside) mkdirSync(staged(path));
      for (const write of writes)
        createFile(staged(write.target), contentOf(write, trees), { mode: write.mode, durable });
      for (const path of durable ? inside : []) flush(staged(path));
      if (entryAt(folder)) throw movedError(folder);
    });
    if (durable) this.#unflushed.add(dirname(folder));
    return inside;
  }

  /** Makes the renames so far survive a power cut. */
  flushFolders(): void {
    for (const folder of this.#unflushed) if (entryIfReachable(folder)?.isDirectory()) flush(folder);
    this.#unflushed.clear();
  }

  /** Call after removing folders. */
  forgetFolders(): void {
    this.#ready.clear();
  }
}
