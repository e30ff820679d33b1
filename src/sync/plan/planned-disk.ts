import { basename, dirname, resolve } from "node:path";
import { prepareEdits } from "../run/edits.ts";
import { type FileWrite, isPart, type Task } from "../task.ts";
import { Disk, type FolderEntry } from "../../system/disk.ts";
import { readBytes } from "../../system/draft.ts";
import { attempt } from "../../system/errors.ts";
import { under } from "../../system/paths.ts";
import { cached } from "../../system/values.ts";

/** The disk as it will be once a plan has run. Nothing is written. */
export class PlannedDisk extends Disk {
  /** By real path. No content means that the file goes. */
  readonly #planned = new Map<string, FileWrite["content"]>();
  /** By folder: each new name, and whether it is a folder. */
  readonly #added = new Map<string, Map<string, boolean>>();

  constructor(fence: string | undefined, tasks: Task[]) {
    super(fence);
    // An edit that cannot be made leaves its file as it is, here as in a sync.
    const prepared = prepareEdits(
      tasks,
      ({ store }, { path }) => store.ledger.shells(path),
      () => {},
    );
    for (const { target, after } of prepared.edits) this.#plan(target, after === undefined ? after : { bytes: after });
    for (const write of prepared.tasks.flatMap(({ writes }) => writes)) {
      if (!isPart(write)) this.#plan(write.target, write.content);
    }
  }

  #plan(target: string, content: FileWrite["content"]): void {
    this.#planned.set(target, content);
    if (!content) return;
    for (let path = target; dirname(path) !== path; path = dirname(path)) {
      const names = cached(this.#added, dirname(path), () => new Map<string, boolean>());
      if (names.has(basename(path))) break;
      names.set(basename(path), path !== target || "link" in content);
    }
  }

  override real(path: string): string {
    const real = super.real(path);
    const content = this.#planned.get(real);
    return content && "link" in content && content.isFolder ? resolve(dirname(real), content.link) : real;
  }

  override has(path: string): boolean {
    const entry = attempt([], path, () => this.entry(path)) ?? path;
    return this.#planned.has(entry)
      ? this.#planned.get(entry) !== undefined
      : this.#added.has(entry) || super.has(path);
  }

  override list(folder: string): FolderEntry[] {
    const real = this.real(folder);
    const added = this.#added.get(real) ?? new Map<string, boolean>();
    const present = super.list(folder).filter(({ name }) => !added.has(name) && !this.#planned.has(under(real, name)));
    const planned = [...added].map(([name, isFolder]) => ({
      name,
      isDirectory: () => isFolder,
      isFile: () => !isFolder,
      isSymbolicLink: () => false,
    }));
    return [...present, ...planned].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  override bytes(path: string, limit: number): Buffer | undefined {
    const real = this.real(path);
    if (!this.#planned.has(real)) return super.bytes(path, limit);
    const content = this.#planned.get(real);
    if (!content || "link" in content) return undefined;
    return "copyOf" in content ? readBytes(content.copyOf) : Buffer.from(content.bytes);
  }
}
