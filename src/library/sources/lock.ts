import { join } from "node:path";
import * as v from "valibot";
import { isSafeName, type Kind, splitId } from "../../hub/items.ts";
import {
  type Fingerprinted,
  LOCK_FILE,
  LOCK_VERSION,
  type Origin,
  originKeys,
  pinnedHash,
  wholeHash,
  words,
} from "../../hub/origin.ts";
import { check, FieldError, withLine } from "../../hub/schema.ts";
import { type Pin, pins } from "../../hub/team/pins.ts";
import { isLitter } from "../../sync/plan/compare-skill.ts";
import { bookkeeping, type Task } from "../../sync/task.ts";
import type { Store } from "../../sync/workspace.ts";
import { lineOfKey, parseConfig } from "../../system/edit/config.ts";
import { LoadoutError } from "../../system/errors.ts";
import { exactHash } from "../../system/hash.ts";
import { LIMITS } from "../../system/limits.ts";
import { refuseNewer } from "../../system/stored.ts";
import { lineEndOf, withLineEnd } from "../../system/text.ts";
import { nonEmpty, sameValue } from "../../system/values.ts";

export interface LockEntry extends Origin {
  /** Which entry of the file at `path` a server or a hook is. */
  key?: string;
  /** What the source calls the item, if it was given another name here. */
  name?: string;
  /** The `plugin/NAME` entry that holds the files which this item runs. */
  plugin?: string;
  version?: string;
  /** It came from another manager and may have been edited there, so `hash` need not be of anything that the source had. */
  unverified?: true;
  /** The hash of the item as it arrived. */
  hash: string;
}

export interface Lock {
  /** The team hubs, the nearest first. */
  extends: Pin[];
  /** By `kind/name`. */
  items: Map<string, LockEntry>;
  /** By `kind/name`: other sources of that name, which `switch` can bring in. */
  alternatives: Map<string, LockEntry[]>;
  marketplaces: Map<string, Origin>;
}

/** A `plugin` is no item: it is the folder of scripts that a plugin's hooks and servers run. */
export type Part = Kind | "plugin";

export function splitPart(id: string): { kind: Part; name: string } | undefined {
  const part = id.startsWith("plugin/") ? { kind: "plugin" as const, name: id.slice("plugin/".length) } : splitId(id);
  const isSafe = part && isSafeName(part.kind === "plugin" ? "skill" : part.kind, part.name);
  return isSafe && id === `${part.kind}/${part.name}` ? part : undefined;
}

/** The hash of an item on the disk, without what running it has left behind. A `Skill`'s `files` can be passed. */
export const contentHash = (files: Fingerprinted) => wholeHash(files.filter(({ name }) => !isLitter(name)));

/** Whether an item on the disk is what a hash pins. */
export const isAsPinned = (files: Fingerprinted, pinned: string) =>
  wholeHash(files) === pinned || contentHash(files) === pinned;

const entry = v.object(
  {
    ...originKeys,
    key: v.optional(words("text")),
    name: v.optional(words("a name", (text) => isSafeName("mcp", text))),
    plugin: v.optional(words("plugin/NAME", (text) => splitPart(text)?.kind === "plugin")),
    version: v.optional(words("text")),
    unverified: v.optional(v.literal(true, "true")),
    hash: pinnedHash,
  },
  "present",
);
const byId = <T extends v.GenericSchema>(value: T) =>
  v.optional(
    v.record(
      words("KIND/NAME, with a name that stays in the hub", (id) => splitPart(id) !== undefined),
      value,
    ),
    {},
  );
const schema = v.object({
  extends: pins,
  items: byId(entry),
  alternatives: byId(v.array(entry)),
  marketplaces: v.optional(v.record(v.string(), v.object(originKeys, "present")), {}),
});

export const lockPath = ({ site }: Pick<Store, "site">) => join(site.dir, LOCK_FILE);

/** A hub without a lock has an empty one. A damaged or newer one is an error, and is never read as empty. */
export function readLock(store: Pick<Store, "site" | "disk">): Lock {
  const path = lockPath(store);
  return lockIn(path, () => store.disk.text(path, LIMITS.configBytes));
}

export function lockIn(path: string, read: () => string | undefined): Lock {
  try {
    const text = read();
    const raw = text === undefined ? { version: LOCK_VERSION } : parseConfig("json", text);
    if (typeof raw.version !== "number") throw new FieldError(["version"], "the lock has no format version");
    refuseNewer(raw.version, LOCK_VERSION, path);
    const { items, alternatives, marketplaces, ...rest } = withLine(
      (keyPath) => lineOfKey("json", text ?? "", keyPath),
      () => check(schema, raw),
    );
    return {
      ...rest,
      items: new Map(Object.entries(items)),
      alternatives: new Map(Object.entries(alternatives)),
      marketplaces: new Map(Object.entries(marketplaces)),
    };
  } catch (error) {
    if (error instanceof LoadoutError) {
      error.details.path ??= path;
      error.details.hint ??= "Mend the lock, or restore it from git. Nothing was changed.";
    }
    throw error;
  }
}

const sorted = <T>(map: Map<string, T>) => Object.fromEntries([...map].sort(([a], [b]) => (a < b ? -1 : 1)));

/** Checking also puts each entry's keys in one order. */
function stored(lock: Lock) {
  const { items, alternatives, marketplaces, ...rest } = check(schema, {
    extends: lock.extends,
    items: sorted(lock.items),
    alternatives: sorted(new Map([...lock.alternatives].filter(([, entries]) => entries.length > 0))),
    marketplaces: sorted(lock.marketplaces),
  });
  return {
    version: LOCK_VERSION,
    extends: nonEmpty(rest.extends),
    items,
    alternatives: nonEmpty(alternatives),
    marketplaces: nonEmpty(marketplaces),
  };
}

export const lockText = (lock: Lock) => `${JSON.stringify(stored(lock), null, 2)}\n`;

/** Writes the lock, if it differs. Put it after the items' tasks, so that a run cut short pins nothing that is absent. */
export function lockTask(store: Store, lock: Lock): Task[] {
  if (sameValue(stored(lock), stored(readLock(store)))) return [];
  const path = lockPath(store);
  const before = store.disk.text(path, LIMITS.configBytes);
  const bytes = withLineEnd(lockText(lock), lineEndOf(before ?? ""));
  const expected = before === undefined ? undefined : exactHash(before);
  const write = { target: store.disk.real(path), content: { bytes }, after: exactHash(bytes), expected };
  return [bookkeeping(store, path, { writes: [write], isShared: false })];
}
