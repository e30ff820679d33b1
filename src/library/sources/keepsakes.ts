import { join } from "node:path";
import { hashAt } from "../../sync/run/writer.ts";
import { bookkeeping, type Task } from "../../sync/task.ts";
import type { Store } from "../../sync/workspace.ts";
import { exactHash } from "../../system/hash.ts";
import { OWNER_ONLY, readStored } from "../../system/stored.ts";
import { sourceKey } from "./address.ts";
import { type Content, isText, type Piece } from "./content.ts";
import type { LockEntry } from "./lock.ts";

// What this machine remembers of a hub's installed items. It is written in the same run as the item, and undone with it.

const VERSION = 1;

/** An item as it once was. */
export interface Keepsake {
  /** The identity of the source that this machine took it from. */
  source?: string;
  content: Content;
}

type Stored = { source?: string; pieces: (Omit<Piece, "bytes"> & { bytes: string })[] };

const fileFor = (store: Store, ...key: unknown[]) =>
  store.outside.disk.real(join(store.stateDir, "sources", `${exactHash(JSON.stringify(key))}.json`));

/** Identity is source plus path: the name that an item has here is no part of it. */
export const identityOf = ({ host, site }: Store, entry: Omit<LockEntry, "hash">) =>
  JSON.stringify([sourceKey(host, site, entry), entry.path, entry.key]);

/** The item as it last arrived, which is what a merge starts from. */
export const baseFile = (store: Store, id: string) => fileFor(store, "base", id);

/** The item as it was when another of its name took its place. No entry means that the user wrote it. */
export const asideFile = (store: Store, id: string, entry?: LockEntry) =>
  fileFor(store, "aside", id, entry && identityOf(store, entry));

export const fetchedFrom = (store: Store, { entry, content }: { entry: LockEntry; content: Content }): Keepsake => ({
  source: identityOf(store, entry),
  content,
});

export function recall(file: string): Keepsake | undefined {
  const stored = readStored<Stored>(file, VERSION, ({ pieces }) => Array.isArray(pieces));
  const content = stored?.pieces.map((piece) => ({ ...piece, bytes: Buffer.from(piece.bytes, "base64") }));
  return content && { source: stored?.source, content };
}

/** Only text can be merged, so of other files the hash is enough. */
export const asBase = (content: Content): Content =>
  content.map((piece) => (isText(piece) ? piece : { ...piece, bytes: Buffer.alloc(1) }));

/** Saves a keepsake or, without one, forgets it. */
export function keepsakeTask(store: Store, file: string, keepsake: Keepsake | undefined, parts: Partial<Task>): Task[] {
  const pieces = keepsake?.content.map((piece) => ({ ...piece, bytes: piece.bytes.toString("base64") }));
  const bytes = pieces && JSON.stringify({ version: VERSION, source: keepsake?.source, pieces });
  const [expected, after] = [hashAt(file), bytes && exactHash(bytes)];
  if (expected === after) return [];
  const write = { target: file, content: bytes ? { bytes } : undefined, after, expected, mode: OWNER_ONLY.file };
  return [bookkeeping(store, file, { writes: [write], ...parts })];
}
