import { type Dirent, existsSync, lstatSync, readdirSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { readBytes } from "./draft.ts";
import { errorCode, LoadoutError } from "./errors.ts";
import { inMegabytes, LIMITS } from "./limits.ts";
import { ancestors, isWithin, under } from "./paths.ts";
import { decode } from "./text.ts";
import { cached } from "./values.ts";

export const TEMP_PREFIX = ".loadout-tmp-";

export type FolderEntry = Pick<Dirent, "name" | "isFile" | "isDirectory" | "isSymbolicLink">;

const QUIET = { throwIfNoEntry: false };

/** `lstat`, with undefined only for "not there": unreadable is a different case, and throws. */
export const entryAt = (path: string): Stats | undefined => lstatSync(path, QUIET);

/** The same, for a path where a file may stand in place of one of its folders. */
export function entryIfReachable(path: string): Stats | undefined {
  try {
    return entryAt(path);
  } catch (error) {
    if (errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** A missing folder has none, and one that cannot be read throws. */
export const namesIfThere = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

/** Whether a folder, or as much of it as exists, is reached without a link. */
export function isRealFolder(folder: string): boolean {
  const existing = ancestors(folder).find((path) => entryIfReachable(path)) ?? folder;
  return !entryAt(existing)?.isSymbolicLink() && realpathSync.native(existing) === existing;
}

export const notRegular = (path: string) => new LoadoutError("invalid", "this is not a regular file", { path });

export function checkSize(size: number, limit: number, path: string): void {
  if (size <= limit) return;
  throw new LoadoutError("limit", `the file is larger than the limit of ${inMegabytes(limit)}`, { path });
}

/** A project's link may not pass off, say, a private `.env` as a rule. `.cursorrules` and its like are prose. */
const FORMATS = [/\.(?:md|mdc|markdown)$|[\\/]\.\w*rules$/i, /\.jsonc?$/i, /\.toml$/i, /\.ya?ml$/i];

function follow(link: string, path: string): string {
  try {
    return realpathSync.native(link);
  } catch (cause) {
    if (errorCode(cause) !== "ENOENT") throw cause;
    throw new LoadoutError("invalid", "this link leads nowhere", { path, hint: "Mend or delete the link.", cause });
  }
}

/**
 * Reads files for one hub. With a fence, which is a project's real root, no path may lead out of it or into `.git`:
 * a cloned project can hold any link. Links are resolved once, so use a new Disk after writing.
 */
export class Disk {
  readonly fence: string | undefined;
  readonly #resolved = new Map<string, string>();

  constructor(fence?: string) {
    this.fence = fence;
  }

  /** Where a path leads through every link. The path need not exist, but a link that leads nowhere is an error. */
  real(path: string): string {
    return cached(this.#resolved, path, () => this.#withinFence(path, this.#resolve(path)));
  }

  #withinFence(path: string, real: string): string {
    if (!this.fence) return real;
    const inside = isWithin(this.fence, real);
    if (inside && !`${real.slice(this.fence.length)}${sep}`.toLowerCase().includes(`${sep}.git${sep}`)) return real;
    throw new LoadoutError("outside", `this path leads ${inside ? "into .git" : "out of the project"}; skipped`, {
      path,
      hint: "Replace the link with a real file or folder.",
    });
  }

  #resolve(path: string): string {
    const parent = dirname(path);
    if (parent === path || path === this.fence) return path;
    const realParent = this.real(parent);
    const direct = realParent === parent ? path : join(realParent, basename(path));
    if (!entryAt(direct)?.isSymbolicLink()) return direct;
    const real = this.#withinFence(path, follow(direct, path));
    const format = FORMATS.find((names) => names.test(path));
    if (!this.fence || !format || format.test(real) || !entryAt(real)?.isFile()) return real;
    const hint = "Replace the link with a real file.";
    throw new LoadoutError("outside", "this link leads to a file of another kind; skipped", { path, hint });
  }

  /** Where the last name in a path is stored, without following it if it is a link. */
  entry(path: string): string {
    return join(this.real(dirname(path)), basename(path));
  }

  stat(path: string): Stats | undefined {
    return entryAt(this.real(path));
  }

  /** True for anything at that path, a broken link included. False also where it cannot be looked at. */
  has(path: string): boolean {
    try {
      return entryAt(path === this.fence ? path : this.entry(path)) !== undefined;
    } catch {
      return false;
    }
  }

  /** A folder's entries by name. A missing folder has none. */
  list(folder: string): FolderEntry[] {
    if (!this.stat(folder)) return [];
    const real = this.real(folder);
    const entries = readdirSync(real, { withFileTypes: true });
    if (entries.length > LIMITS.itemsPerFolder) {
      throw new LoadoutError("limit", `the folder has more than ${LIMITS.itemsPerFolder} entries`, { path: folder });
    }
    // The listing has already told which entries are no links, which saves an `lstat` for each.
    for (const entry of entries) {
      if (entry.isSymbolicLink() || entry.name.startsWith(".")) continue;
      this.#resolved.set(under(folder, entry.name), under(real, entry.name));
    }
    return entries.filter(({ name }) => !name.startsWith(TEMP_PREFIX)).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  bytes(path: string, limit: number): Buffer | undefined {
    const stats = this.stat(path);
    if (!stats) return undefined;
    // Reading a pipe or a device could wait for ever.
    if (!stats.isFile()) throw notRegular(path);
    checkSize(stats.size, limit, path);
    return readBytes(this.real(path));
  }

  text(path: string, limit = LIMITS.textBytes): string | undefined {
    const bytes = this.bytes(path, limit);
    return bytes && decode(bytes);
  }
}
