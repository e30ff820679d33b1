import { closeSync, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { version as release } from "../../../package.json";
import type { Listing, Reach } from "../../hub/listing.ts";
import type { Problem } from "../../system/errors.ts";
import { type Host, stateFolder } from "../../system/host.ts";
import { answers, type Collection, type Postings } from "./rank.ts";

// The file is a cache: a table of offsets, and sections that are each read only when a search needs them.

/** Raise this when the layout, or what counts as a term, changes. */
const VERSION = 3;
const BUCKETS = 512;
const [HEAD, PATHS, STAMPS, IDS, ENDS, LISTINGS, FIRST_BUCKET] = [0, 1, 2, 3, 4, 5, 6];
const TABLE_BYTES = (FIRST_BUCKET + BUCKETS + 1) * 4;

/** Named by a cheap hash, since loading `node:crypto` is a tenth of a search. The file says which hub it is for. */
export function indexPath(host: Host, dir: string): string {
  const hash = Buffer.from(dir).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01_00_01_93) >>> 0, 0x81_1c_9d_c5);
  return join(stateFolder(host), "search", `${hash.toString(16)}.bin`);
}

export interface Head {
  /** The hub's folder, which a moved project no longer has. */
  dir: string;
  size: number;
  reach: Reach;
  errors: Problem[];
}

export interface IndexContents extends Omit<Head, "size"> {
  listings: Listing[];
  postings: Postings;
  /** The index holds for as long as these paths have these stamps. */
  paths: string[];
  stamps: Float64Array;
}

const QUIET = { throwIfNoEntry: false };

/** A program cannot set the change time back. */
export function stampOf(path: string): number {
  try {
    return statSync(path, QUIET)?.ctimeMs ?? 0;
  } catch {
    return -1;
  }
}

/** Terms that start alike share a bucket, so that one read finds all that a prefix matches. */
const bucketOf = (term: string) => (term.charCodeAt(0) * 37 + (term.charCodeAt(1) || 0)) % BUCKETS;

export function packIndex({ listings, postings, paths, stamps, ...head }: IndexContents): Buffer {
  const buckets = Array.from({ length: BUCKETS }, (): string[] => []);
  for (const [term, numbers] of postings) buckets[bucketOf(term)]!.push(`${term}\t${JSON.stringify(numbers)}`);
  const lines = listings.map((listing) => JSON.stringify(listing));
  let end = 0;
  const sections = [
    JSON.stringify({ ...head, size: listings.length, version: VERSION, release }),
    paths.join("\0"),
    stamps,
    listings.map(({ listed }) => `${listed.kind}/${listed.name}`).join("\n"),
    Uint32Array.from(lines, (line) => (end += Buffer.byteLength(line))),
    lines.join(""),
    ...buckets.map((bucket) => bucket.join("\n")),
  ].map((section) => (typeof section === "string" ? Buffer.from(section) : Buffer.from(section.buffer)));
  let offset = TABLE_BYTES;
  const table = Uint32Array.from([offset, ...sections.map(({ length }) => (offset += length))]);
  return Buffer.concat([Buffer.from(table.buffer), ...sections]);
}

/** Gives exactly these bytes, in a buffer of their own. */
type Read = (at: number, length: number) => Buffer;

export class SearchIndex implements Collection {
  readonly head: Head & { version: number; release: string };
  readonly size: number;
  readonly #read: Read;
  readonly #table: Uint32Array;
  #ends: Uint32Array | undefined;

  constructor(read: Read) {
    this.#read = read;
    this.#table = new Uint32Array(read(0, TABLE_BYTES).buffer);
    this.head = JSON.parse(this.#section(HEAD).toString()) as typeof this.head;
    this.size = this.head.size;
  }

  #section(number: number): Buffer {
    return this.#read(this.#table[number]!, this.#table[number + 1]! - this.#table[number]!);
  }

  isCurrent(dir: string): boolean {
    if (this.head.version !== VERSION || this.head.release !== release || this.head.dir !== dir) return false;
    // This throws for a file that was cut short.
    this.#read(this.#table.at(-1)! - 1, 1);
    const stamps = new Float64Array(this.#section(STAMPS).buffer);
    return this.#section(PATHS)
      .toString()
      .split("\0")
      .every((path, at) => stampOf(path) === stamps[at]);
  }

  lookUp(asked: string): [string, number[]][] {
    const lines = this.#section(FIRST_BUCKET + bucketOf(asked))
      .toString()
      .split("\n");
    return lines
      .filter((line) => line.startsWith(asked))
      .map((line) => line.split("\t") as [string, string])
      .filter(([term]) => answers(term, asked))
      .map(([term, numbers]) => [term, JSON.parse(numbers) as number[]]);
  }

  ids(): string[] {
    return this.#section(IDS).toString().split("\n");
  }

  /** All of them, in one read. */
  listings(): Listing[] {
    const [bytes, ends] = [this.#section(LISTINGS), new Uint32Array(this.#section(ENDS).buffer)];
    return Array.from(ends, (end, at) => JSON.parse(bytes.toString("utf8", ends[at - 1] ?? 0, end)) as Listing);
  }

  listing(position: number): Listing {
    this.#ends ??= new Uint32Array(this.#section(ENDS).buffer);
    const start = this.#ends[position - 1] ?? 0;
    return JSON.parse(this.#read(this.#table[LISTINGS]! + start, this.#ends[position]! - start).toString()) as Listing;
  }
}

export const indexIn = (bytes: Buffer) =>
  new SearchIndex((at, length) => Buffer.from(new Uint8Array(bytes.subarray(at, at + length)).buffer));

/** The stored index of the hub at `dir`, unless it is missing, damaged or out of date. The caller closes it. */
export function openIndex(path: string, dir: string): { index: SearchIndex; close: () => void } | undefined {
  let handle: number | undefined;
  const close = () => handle !== undefined && closeSync(handle);
  try {
    handle = openSync(path, "r");
    const index = new SearchIndex((at, length) => {
      const bytes = Buffer.allocUnsafeSlow(length);
      if (readSync(handle!, bytes, 0, length, at) < length) throw new RangeError("the search index is cut short");
      return bytes;
    });
    if (index.isCurrent(dir)) return { index, close };
  } catch {
    // A cache that is missing or damaged only costs time.
  }
  return void close();
}
