import { posix } from "node:path";
import { checkSize } from "../../system/disk.ts";
import { LoadoutError } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { decode } from "../../system/text.ts";
import { cached } from "../../system/values.ts";
import { Budget, refusal } from "./limits.ts";

const MOST_LINK_HOPS = 40;

export interface SourceFile {
  mode: number;
  size: number;
  /** Read on demand, since most files of a source belong to no item. */
  bytes(): Buffer;
  link?: string;
}

export const fileOf = (bytes: Buffer, mode = 0o644): SourceFile => ({ mode, size: bytes.length, bytes: () => bytes });
export const linkTo = (link: string): SourceFile => ({ ...fileOf(Buffer.alloc(0), 0o777), link });

export const isUnder = (folder: string, path: string) =>
  folder === "" || path === folder || path.startsWith(`${folder}/`);
export const parentOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const childOf = (folder: string, name: string) => [folder, name].filter(Boolean).join("/");
export const pathBelow = (folder: string, path: string) => (folder === "" ? path : path.slice(folder.length + 1));
/** The folders that hold a path, nearest first. The last is the root, "". */
export const parentsOf = (path: string): string[] =>
  path === "" ? [] : [parentOf(path), ...parentsOf(parentOf(path))];

/** A name from an archive, a repository or an index, with `/` separators. One that could leave the source refuses it. */
export function innerPath(name: string): string {
  const steps = name.split(/[\\/]/);
  if (steps.includes("..") || /^(?:[\\/]|[a-z]:)|\0/i.test(name))
    throw refusal(`the path ${JSON.stringify(name)} leads out of the source`);
  return steps.filter((step) => step !== "" && step !== ".").join("/");
}

/** What a source holds. It is never unpacked or checked out, so nothing in it can write or run anywhere. */
export class SourceTree {
  /** For what sits at the root and has no name of its own. */
  readonly name: string;
  /** By path, in order. */
  readonly files: Map<string, SourceFile>;
  readonly #folders = new Map<string, string[]>([["", []]]);
  readonly #copies = new Budget();
  readonly #counted = new Set<string>();
  commit: string | undefined;
  /** What the source has but this tree does not, by path. */
  readonly gaps = new Map<string, string>();
  /** What could not be fetched, by path. */
  readonly faults = new Map<string, string>();

  constructor(name: string, files: Iterable<[string, SourceFile]>) {
    this.name = name;
    const kept = [...files].filter(([path]) => !/(?:^|\/)\.git(?:\/|$)/i.test(path));
    this.files = new Map(kept.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0)));
    for (const path of this.files.keys()) {
      for (const folder of parentsOf(path)) {
        if (this.files.has(folder)) throw refusal(`${path} lies behind ${folder}, which is a link or a file`);
        cached(this.#folders, folder, () => []).push(path);
      }
    }
    for (const [path, { link }] of this.files) if (link !== undefined) this.real(path);
  }

  /** Where a path leads through every link. It need not exist. */
  real(path: string): string {
    const outside = () => refusal(`${path} is a link or a path that leads out of the source`);
    const pending = path.split("/").reverse();
    const at: string[] = [];
    for (let hops = 0; pending.length > 0;) {
      const step = pending.pop()!;
      if (step === ".." && at.pop() === undefined) throw outside();
      if (step === ".." || step === "." || step === "") continue;
      const link = this.files.get([...at, step].join("/"))?.link;
      if (link === undefined) at.push(step);
      else if (/^(?:[\\/]|[a-z]:)/i.test(link)) throw outside();
      else if (++hops > MOST_LINK_HOPS) throw refusal(`the link ${path} is part of a loop`);
      else pending.push(...link.split(/[\\/]/, 2 * LIMITS.valueDepth).reverse());
    }
    return at.join("/");
  }

  /** What is copied in place of links has the same limits as the source, or many links to one folder would fill the disk. */
  countCopy(link: string, paths: string[]): void {
    if (!this.#counted.has(link)) for (const path of paths) this.#copies.spend(path, this.file(path)?.size);
    this.#counted.add(link);
  }

  file = (path: string) => this.files.get(this.real(path));
  isFolder = (path: string) => this.#folders.has(this.real(path));
  /** Every file and link below a real folder. */
  below = (folder: string) => this.#folders.get(folder) ?? [];
  nameOf = (path: string) => posix.basename(path) || this.name;

  text(path: string, limit = LIMITS.textBytes): string {
    const file = this.file(path);
    if (!file) throw new LoadoutError("invalid", "the source has no such file");
    checkSize(file.size, limit, path);
    return decode(file.bytes());
  }
}
