import { statSync } from "node:fs";
import { join } from "node:path";
import { referencesIn } from "../hub/references.ts";
import { pruneCache } from "../hub/retention.ts";
import { connectionOf } from "../hub/servers.ts";
import { scriptsOf } from "../hub/trust.ts";
import { attempt, errorCode } from "../system/errors.ts";
import { valueHash } from "../system/hash.ts";
import { type Host, stateFolder } from "../system/host.ts";
import { readStored, writePrivate } from "../system/stored.ts";
import { type Fields, isFields } from "../system/values.ts";
import { projectFolder } from "./launch.ts";
import type { Listing, Source } from "./types.ts";

const VERSION = 1;

export interface Cached {
  listing: Listing;
  /** When the server last gave it. */
  listedAt: number;
}

const listingsFolder = (host: Host) => join(stateFolder(host), "mcp", "listings");

export const pruneListings = (host: Host) => pruneCache(host, listingsFolder(host), VERSION);

/** The name of the file follows from whatever could change the list, as far as that shows without running anything. */
export function listingFile(host: Host, { server, serving, root }: Source, capabilities?: Fields): string {
  const variables = referencesIn(server).map((piece) => piece.kind === "env" && host.env[piece.name]);
  const scripts = scriptsOf(server, root ?? projectFolder(host)).flatMap((path) => {
    const stats = path.includes("\0") ? undefined : attempt([], path, () => statSync(path));
    return stats?.isFile() ? [path, stats.size, stats.mtimeMs] : [];
  });
  const key = [connectionOf(server), root, serving?.share === "user", variables, scripts, capabilities];
  return join(listingsFolder(host), `${valueHash(key)}.json`);
}

const isWhole = ({ listing }: Fields) =>
  isFields(listing) && Array.isArray(listing.tools) && isFields(listing.capabilities);

export const readListing = (file: string) => attempt([], file, () => readStored<Cached>(file, VERSION, isWhole));

/** A cache that cannot be written only costs time. One of a newer Loadout's stays as it is. */
export function writeListing(file: string, listing: Listing): void {
  attempt([], file, () => {
    try {
      readStored(file, VERSION);
    } catch (error) {
      if (errorCode(error) === "newer-format") return;
    }
    writePrivate(file, JSON.stringify({ version: VERSION, listedAt: Date.now(), listing }), false);
  });
}

/** What the server offered when it last ran, however long ago. */
export const cachedListing = (host: Host, source: Source, capabilities?: Fields): Listing | undefined =>
  readListing(listingFile(host, source, capabilities))?.listing;
