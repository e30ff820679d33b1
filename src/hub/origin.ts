import { hash } from "node:crypto";
import * as v from "valibot";

export const LOCK_FILE = "loadout.lock";
export const LOCK_VERSION = 1;

const SOURCE_TYPES = ["git", "folder", "archive", "file", "site", "registry"] as const;

/** Where something is fetched from. */
export interface Origin {
  type: (typeof SOURCE_TYPES)[number];
  /** A URL without credentials, a registry's name for a server, or a path: from the project's root, `~` or `/`. */
  source: string;
  /** The branch or tag that `update` follows. None is the default branch. */
  ref?: string;
  /** Without one, the item is pinned by its hash alone until its next update. */
  commit?: string;
  /** A folder or file in the source, with `/` separators; "" is its root. An item without one is looked for by name. */
  path?: string;
}

export type Fingerprinted = readonly { name: string; hash: string }[];

/** One hash for an item, from its files' fingerprints. Modes and line ends do not count: checkouts differ in them. */
export function wholeHash(files: Fingerprinted): string {
  const lines = files.map((file) => `${file.name.normalize()}\0${file.hash}\n`);
  return `sha256:${hash("sha256", lines.sort().join(""), "hex")}`;
}

const isInnerPath = (path: string) =>
  path === "" || path.split("/").every((step) => !/^(?:\.{0,2}|\.git|[a-z]:)$|[\\\0]/i.test(step));

export const words = (expected: string, isValid: (text: string) => boolean = (text) => text !== "") =>
  v.pipe(v.string(expected), v.check(isValid, expected));

export const originKeys = {
  type: v.picklist(SOURCE_TYPES, `one of ${SOURCE_TYPES.join(", ")}`),
  source: words("an address or a path"),
  ref: v.optional(words("a branch or a tag")),
  commit: v.optional(words("a full commit id", (text) => /^[0-9a-f]{40}(?:[0-9a-f]{24})?$/.test(text))),
  path: v.optional(words("a path inside the source", isInnerPath)),
};

export const pinnedHash = words("sha256: and 64 hex digits", (text) => /^sha256:[0-9a-f]{64}$/.test(text));
