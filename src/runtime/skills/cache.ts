import { createReadStream, readFileSync, rmSync, utimesSync } from "node:fs";
import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { text as streamText } from "node:stream/consumers";
import { errorCode } from "../../system/errors.ts";
import { exactHash } from "../../system/hash.ts";
import { type Host, stateFolder } from "../../system/host.ts";
import { LIMITS } from "../../system/limits.ts";
import { refuseNewer, writePrivate } from "../../system/stored.ts";
import { isFields, jsonIn, sumBy } from "../../system/values.ts";

/** JSON texts that expire. Each `space` has keys, and a bound on its size, of its own. */
export interface Cache {
  get(space: string, key: string): Promise<string | undefined>;
  set(space: string, key: string, json: string, seconds: number): Promise<void>;
  delete(space: string, key: string): Promise<void>;
}

export class MemoryCache implements Cache {
  readonly #entries = new Map<string, { json: string; expires: number }>();

  async get(space: string, key: string): Promise<string | undefined> {
    const entry = this.#entries.get(`${space}\0${key}`);
    return entry && entry.expires > Date.now() ? entry.json : undefined;
  }

  async set(space: string, key: string, json: string, seconds: number): Promise<void> {
    this.#entries.set(`${space}\0${key}`, { json, expires: Date.now() + seconds * 1000 });
  }

  async delete(space: string, key: string): Promise<void> {
    this.#entries.delete(`${space}\0${key}`);
  }
}

const VERSION = 1;
/** Some file systems hold no later time. */
const LATEST_MS = Date.UTC(2100, 0);
/** A space is swept each time that this share of its bounds has been written. */
const SLACK = 1 / 8;

interface Bounds {
  entries: number;
  bytes: number;
}

/**
 * A file for each entry, so that processes share it without a lock. A file's modification time is its expiry, and its
 * change time its age, so a sweep reads none of them.
 */
export class FileCache implements Cache {
  readonly #folder: string;
  readonly #most: Bounds;
  readonly #written = new Map<string, Bounds>();
  #sweeping: Promise<void> | undefined;

  constructor(host: Host, most = { entries: LIMITS.skillCacheEntries, bytes: LIMITS.skillCacheBytes }) {
    this.#folder = join(stateFolder(host), "skills", "cache");
    this.#most = most;
  }

  #path(space: string, key: string): string {
    return join(this.#folder, exactHash(space), exactHash(key));
  }

  #read(path: string): string | undefined {
    let text: string;
    try {
      text = readFileSync(path, "utf8");
    } catch (error) {
      if (errorCode(error) === "ENOENT") return undefined;
      throw error;
    }
    const end = text.indexOf("\n");
    const head = jsonIn(text.slice(0, end));
    if (!isFields(head)) return undefined;
    refuseNewer(Number(head.version), VERSION, path);
    // A power cut can leave it short.
    return Number(head.expires) > Date.now() && head.length === text.length - end - 1 ? text.slice(end + 1) : undefined;
  }

  async get(space: string, key: string): Promise<string | undefined> {
    return this.#read(this.#path(space, key));
  }

  async set(space: string, key: string, json: string, seconds: number): Promise<void> {
    const path = this.#path(space, key);
    this.#read(path);
    const expires = Math.min(Date.now() + seconds * 1000, LATEST_MS);
    writePrivate(path, `${JSON.stringify({ version: VERSION, expires, length: json.length })}\n${json}`, false);
    utimesSync(path, new Date(), new Date(expires));
    this.#note(exactHash(space), Buffer.byteLength(json));
  }

  async delete(space: string, key: string): Promise<void> {
    this.#read(this.#path(space, key));
    rmSync(this.#path(space, key), { force: true });
  }

  /** The first write of a process sweeps every space, since some belong to skills that are gone. */
  #note(space: string, size: number): void {
    this.#sweeping ??= this.#sweepAll();
    const { entries = 0, bytes = 0 } = this.#written.get(space) ?? {};
    const isDue = entries + 1 > this.#most.entries * SLACK || bytes + size > this.#most.bytes * SLACK;
    this.#written.set(space, isDue ? { entries: 0, bytes: 0 } : { entries: entries + 1, bytes: bytes + size });
    if (isDue) this.#sweeping = this.#sweeping.then(() => this.#sweep(space));
  }

  async #sweepAll(): Promise<void> {
    for (const space of await readdir(this.#folder).catch(() => [])) await this.#sweep(space);
  }

  /** Drops what has expired, and then the oldest. Other processes may be at it too, so a file can be gone at any step. */
  async #sweep(space: string): Promise<void> {
    const folder = join(this.#folder, space);
    const found: { path: string; size: number; age: number; isOver: boolean }[] = [];
    for (const name of await readdir(folder).catch(() => [])) {
      const path = join(folder, name);
      const stats = await stat(path).catch(() => undefined);
      // For an instant after a write, the time is not yet the expiry.
      const isOver = stats !== undefined && stats.mtimeMs < Date.now() && stats.ctimeMs < Date.now() - 1000;
      if (stats) found.push({ path, size: stats.size, age: stats.ctimeMs, isOver });
    }
    let [entries, bytes] = [found.length, sumBy(found, ({ size }) => size)];
    for (const { path, size, age, isOver } of found.sort((a, b) => +b.isOver - +a.isOver || a.age - b.age)) {
      if (!isOver && entries <= this.#most.entries && bytes <= this.#most.bytes) break;
      const isRewritten = (await stat(path).catch(() => undefined))?.ctimeMs !== age;
      if (!isRewritten && !(await isNewer(path))) await rm(path, { force: true }).catch(() => {});
      [entries, bytes] = [entries - 1, bytes - size];
    }
  }

  /** Resolves when no sweep is left to do. */
  async settle(): Promise<void> {
    await this.#sweeping;
  }
}

async function isNewer(path: string): Promise<boolean> {
  const start = await streamText(createReadStream(path, { end: 63 })).catch(() => "");
  return Number(/"version":(\d+)/.exec(start)?.[1]) > VERSION;
}
