import { join } from "node:path";
import type { Site } from "../hub/locate.ts";
import { entryAt, namesIfThere } from "../system/disk.ts";
import { exactHash } from "../system/hash.ts";
import { type Host, stateFolder } from "../system/host.ts";

/** In a state folder: the one that has a folder for each hub. */
export const hubsFolder = (state: string) => join(state, "hubs");

export const hubStateFolders = (state: string) =>
  namesIfThere(hubsFolder(state)).map((name) => join(hubsFolder(state), name));

export const treeCacheFile = (stateDir: string) => join(stateDir, "cache.json");

/** What this machine knows about one hub. A project is recognised by its path or, once moved, by its folder's inode. */
export function hubStateFolder(host: Host, site: Site): string {
  const hubs = hubsFolder(stateFolder(host));
  const byPath = exactHash(site.dir).slice(0, 16);
  const stats = site.root === undefined ? undefined : entryAt(site.root);
  if (!stats) return join(hubs, byPath);
  const byInode = exactHash(`${stats.ino} ${stats.birthtimeMs}`).slice(0, 16);
  const known = namesIfThere(hubs);
  const found =
    known.find((name) => name.endsWith(`-${byInode}`)) ?? known.find((name) => name.startsWith(`${byPath}-`));
  return join(hubs, found ?? `${byPath}-${byInode}`);
}
