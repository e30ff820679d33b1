import { join } from "node:path";
import * as v from "valibot";
import type { Disk } from "../../system/disk.ts";
import { parseConfig } from "../../system/edit/config.ts";
import { LIMITS } from "../../system/limits.ts";
import { refuseNewer } from "../../system/stored.ts";
import { isByproduct } from "../callables/files.ts";
import type { Site } from "../locate.ts";
import { type Fingerprinted, LOCK_FILE, LOCK_VERSION, originKeys, pinnedHash, wholeHash } from "../origin.ts";
import { check } from "../schema.ts";

/** In a hub: the copies of its team hubs, in folders numbered from the nearest. Git ignores it. */
export const TEAM_FOLDER = ".team";

/** What `update` and its reports call a hub's team hubs. */
export const TEAM = "team";

const pin = v.object(
  {
    /** The `extends` that it answers, as it was written. */
    source: originKeys.source,
    commit: originKeys.commit,
    /** It has a policy or permissions, so no server may start while it cannot be read. */
    restricts: v.optional(v.literal(true, "true")),
    hash: pinnedHash,
  },
  "present",
);

/** One team hub in `loadout.lock`. */
export type Pin = v.InferOutput<typeof pin>;

/** The nearest first. */
export const pins = v.optional(
  v.pipe(v.array(pin, "a list"), v.maxLength(LIMITS.teamHubs, `at most ${LIMITS.teamHubs} hubs`)),
  [],
);

export function pinsIn(path: string, lock: string | undefined): Pin[] {
  const raw = lock === undefined ? {} : parseConfig("json", lock);
  refuseNewer(Number(raw.version) || 0, LOCK_VERSION, path);
  return check(pins, raw.extends, ["extends"]);
}

export const copyFolder = ({ dir }: Pick<Site, "dir">, index: number) => join(dir, TEAM_FOLDER, String(index + 1));

/** In `TEAM_FOLDER`. Its comment has each copy's hash as fetched, which tells an outdated copy from an edited one. */
export const TEAM_IGNORE_FILE = ".gitignore";

export const isAsFetched = ({ dir }: Pick<Site, "dir">, disk: Disk, hash: string) =>
  disk.text(join(dir, TEAM_FOLDER, TEAM_IGNORE_FILE))?.includes(hash) ?? false;

/** Whenever a hub's team changes, one of these does. */
export const teamPaths = ({ dir }: Pick<Site, "dir">) => [join(dir, LOCK_FILE), join(dir, TEAM_FOLDER)];

/** What running a skill, or opening a folder, leaves in a copy. */
export const isUnpinned = (entry: string) => isByproduct(entry) || entry === ".DS_Store";

export const teamHash = (files: Fingerprinted) =>
  wholeHash(files.filter(({ name }) => !name.split("/").some(isUnpinned)));

/** Without the folder's own path, which differs from machine to machine. */
export const withoutCopyFolder = (name: string) => name.replace(/^\.team\/\d+\//, "");
