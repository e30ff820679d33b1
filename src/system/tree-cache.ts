import { readFileSync, rmSync, type Stats } from "node:fs";
import { isCoarse, isSettled } from "./change-times.ts";
import { entryAt } from "./disk.ts";
import { holdsDraft } from "./draft.ts";
import { under } from "./paths.ts";
import { writePrivate } from "./stored.ts";
import { readTree, type Tree, type TreeFile } from "./tree.ts";
import { cached } from "./values.ts";

/** Raise this when a tree or anything passed to `derived` changes shape or meaning. */
const VERSION = 3;
const MOST_BYTES_KEPT = 8 * 1024 * 1024;

/** Size, change time and inode of each folder and then each file. A program cannot set the change time back. */
type Stamps = number[];

interface Stored {
  version: number;
  /** A skill and its copies share one. */
  trees: Tree[];
  roots: Record<string, [tree: number, stamps: Stamps]>;
  derived: Record<string, unknown>;
}

function stampsOf(all: Stats[]): Stamps {
  const stamps: Stamps = [];
  for (const { size, ctimeMs, ino } of all) stamps.push(size, ctimeMs, ino);
  return stamps;
}

const nameAt = ({ folders, files }: Tree, index: number) => folders[index] ?? files[index - folders.length]!.name;
const statAt = (root: string, name: string) => entryAt(name ? under(root, name) : root);

function isCurrent(root: string, tree: Tree, stamps: Stamps): boolean {
  // Folders come before their entries, so a folder that became a link is caught before anything is seen through it.
  for (let at = 0; at < stamps.length; at += 3) {
    const stats = statAt(root, nameAt(tree, at / 3));
    if (!stats || stats.size !== stamps[at] || stats.ctimeMs !== stamps[at + 1] || stats.ino !== stamps[at + 2])
      return false;
  }
  return true;
}

/** Remembers the hashes of folders, so that one that has not changed costs an `lstat` for each entry and no read. */
export class TreeCache {
  /** How many folders had to be read. */
  misses = 0;
  readonly #path: string;
  readonly #stored: Stored = { version: VERSION, trees: [], roots: {}, derived: {} };
  readonly #seen = new Map<string, TreeFile[]>();
  readonly #keep = new Map<string, [Tree, Stamps]>();
  readonly #derived = new Map<string, unknown>();
  readonly #contents = new Map<string, Buffer>();
  #bytesKept = 0;

  constructor(path: string, startsEmpty = false) {
    this.#path = path;
    if (startsEmpty) return;
    try {
      const stored = JSON.parse(readFileSync(path, "utf8")) as Stored;
      if (stored.version === VERSION && stored.trees && stored.roots && stored.derived) this.#stored = stored;
    } catch {
      // A cache that is missing or damaged only costs time.
    }
  }

  /** `root` is a real path. */
  files(root: string, isLeftOut?: (name: string) => boolean): TreeFile[] {
    return cached(this.#seen, root, () => {
      const [index = -1, stamps = []] = this.#stored.roots[root] ?? [];
      const known = this.#stored.trees[index];
      if (known && !holdsDraft(root) && isCurrent(root, known, stamps)) {
        this.#keep.set(root, [known, stamps]);
        return known.files;
      }
      const now = Date.now();
      const keep = (exact: string, bytes: Buffer) => {
        if (this.#contents.has(exact) || this.#bytesKept + bytes.length > MOST_BYTES_KEPT) return;
        this.#contents.set(exact, bytes);
        this.#bytesKept += bytes.length;
      };
      const { stats, ...tree } = readTree(root, keep, isLeftOut);
      if (stats.length === 0) return tree.files;
      this.misses += 1;
      if (stats.every(({ ctimeMs }) => isSettled(ctimeMs, now))) this.#keep.set(root, [tree, stampsOf(stats)]);
      return tree.files;
    });
  }

  /** The bytes with this exact hash, if they were read just now and there was room to keep them. */
  contents(exact: string): Buffer | undefined {
    return this.#contents.get(exact);
  }

  /** Notes a folder that was just made whole from these files, so that it need not be read back. */
  wrote(root: string, tree: Tree): void {
    const stats = Array.from({ length: tree.folders.length + tree.files.length }, (_, at) =>
      statAt(root, nameAt(tree, at)),
    );
    if (stats.every((one) => one !== undefined) && !stats.some(({ ctimeMs }) => isCoarse(ctimeMs)))
      this.#keep.set(root, [tree, stampsOf(stats)]);
  }

  /** Something worked out from content with this hash. */
  derived<T>(hash: string, workOut: () => T): T {
    return cached(this.#derived, hash, () => this.#stored.derived[hash] ?? workOut()) as T;
  }

  /** For when a file turned out not to be what the cache said. */
  drop(): void {
    rmSync(this.#path, { force: true });
  }

  save(): void {
    if (this.#keep.size === 0) return;
    const stored: Stored = { version: VERSION, trees: [], roots: {}, derived: Object.fromEntries(this.#derived) };
    const indexes = new Map<string, number>();
    for (const [root, [tree, stamps]] of this.#keep) {
      stored.roots[root] = [cached(indexes, JSON.stringify(tree), () => stored.trees.push(tree) - 1), stamps];
    }
    writePrivate(this.#path, JSON.stringify(stored), false);
  }
}
