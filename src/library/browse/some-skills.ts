import { join } from "node:path";
import { FOLDERS } from "../../hub/items.ts";
import type { Site } from "../../hub/locate.ts";
import { Workspace } from "../../sync/workspace.ts";
import { Disk, type FolderEntry } from "../../system/disk.ts";
import type { Host } from "../../system/host.ts";

class SomeSkills extends Disk {
  readonly #folder: string;
  readonly #names: Set<string>;
  #kept: FolderEntry[] | undefined;

  constructor(site: Site, names: Set<string>) {
    super(site.root);
    this.#folder = join(site.dir, FOLDERS.skill);
    this.#names = names;
  }

  override list(folder: string): FolderEntry[] {
    if (folder !== this.#folder) return super.list(folder);
    const isKept = (entry: FolderEntry) =>
      entry.isFile() || this.#names.has(entry.name) || /\.(?:py|ya?ml)$/i.test(entry.name);
    return (this.#kept ??= super.list(folder).filter(isKept));
  }
}

/** A hub as if it had only these of its skills' folders, which costs the same for a hub of any size. Not for a plan. */
export const withSomeSkills = (host: Host, site: Site, names: string[]) =>
  new Workspace(host, site, {}, new SomeSkills(site, new Set(names)));
