import { join } from "node:path";
import { LoadoutError } from "../../system/errors.ts";
import { exactHash } from "../../system/hash.ts";
import { type Host, stateFolder } from "../../system/host.ts";
import { writePrivate } from "../../system/stored.ts";
import { ARCHIVE } from "./address.ts";
import { pruneArchives } from "./spent-archives.ts";

/** A page learns a chosen file's bytes, and not its path. The copy stays, since the lock will name it as the source. */
export function keepArchive(host: Host, name: string, bytes: Buffer): string {
  if (!ARCHIVE.test(name)) throw new LoadoutError("usage", "choose a .zip, .skill, .tar or .tar.gz file");
  const plain = name
    .replace(/[^\p{L}\p{N}_.-]+/gu, "-")
    .replace(/^\.+/, "archive.")
    .slice(-100);
  const folder = join(stateFolder(host), "archives");
  const path = join(folder, exactHash(bytes).slice(0, 12), plain);
  writePrivate(path, bytes);
  pruneArchives(host, folder);
  return path;
}
