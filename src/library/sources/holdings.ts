import { join } from "node:path";
import { keyedEntries, keyedItem, proseItem } from "../../hub/defined.ts";
import { API, apiNameIn, ENTRY_FILES, FOLDERS, isKeyedKind, type KeyedKind } from "../../hub/items.ts";
import { reasonToWithhold } from "../../hub/skills.ts";
import { yamlFilesIn } from "../../hub/walk.ts";
import { unlinking } from "../../sync/plan/compare-skill.ts";
import { hubWrite } from "../../sync/plan/compare-value.ts";
import type { Task } from "../../sync/task.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { entryAt } from "../../system/disk.ts";
import { editParts, WHOLE } from "../../system/edit/parts.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { under } from "../../system/paths.ts";
import { decode } from "../../system/text.ts";
import { asMap, cached, type Fields } from "../../system/values.ts";
import { byName, type Content, entryContent, isFolderKind, pieceOf } from "./content.ts";
import { splitPart } from "./lock.ts";
import { PLUGINS_FOLDER } from "./plugin-root.ts";
import { fileWrite, piecesIn, writesBetween } from "./writes.ts";

type Work = Pick<Task, "path" | "writes" | "folder" | "newTree" | "vacated">;

type EntryKind = KeyedKind | typeof API;
const isEntry = (kind: string): kind is EntryKind => kind === API || isKeyedKind(kind);

/** No source gives a provider, so the lock knows of none, but one can be removed like any item. */
const partOf = (id: string) => splitPart(id) ?? { kind: API as typeof API, name: apiNameIn(id)! };

/** A hub's items as files and entries, whether or not they load. */
export class Holdings {
  readonly #workspace: Workspace;
  readonly #entries = new Map<EntryKind, Map<string, { path: string; key: string[]; raw: unknown }>>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  #entriesOf(kind: EntryKind) {
    const { disk, site } = this.#workspace;
    return cached(this.#entries, kind, () => {
      const files = yamlFilesIn(disk, join(site.dir, FOLDERS[kind]), false, []);
      return new Map(
        files.flatMap(({ path }) => {
          // Loading the hub reports a file that cannot be read.
          const file = (attempt([], path, () => this.#workspace.file(path).get({ key: [] })) ?? {}) as Fields;
          const entries =
            kind === API ? Object.entries(file).map(([name, raw]) => ({ at: [name], raw })) : keyedEntries(kind, file);
          return entries.map(({ at, raw }) => [at.at(-1)!, { path, key: at, raw }]);
        }),
      );
    });
  }

  /** The folder or file that has the item, or would get it. */
  pathOf(id: string): string {
    const { site, hub } = this.#workspace;
    const { kind, name } = partOf(id);
    const folder = join(site.dir, kind === "plugin" ? PLUGINS_FOLDER : FOLDERS[kind]);
    if (isEntry(kind))
      return this.#entriesOf(kind).get(name)?.path ?? join(folder, kind === API ? `${name}.yaml` : ENTRY_FILES[kind]);
    const item = hub.items.get(id);
    return isFolderKind(kind) ? join(folder, name) : item && !item.team ? item.file : join(folder, `${name}.md`);
  }

  #folderAt(path: string) {
    const real = this.#workspace.disk.real(path);
    if (entryAt(real)?.isDirectory() === false)
      throw new LoadoutError("invalid", "a file stands where a folder is needed", { path });
    return { real, ...piecesIn(real) };
  }

  /** None if it is not there. A skill's `.env` is the user's alone, and no part of it. */
  read(id: string): Content | undefined {
    const { kind, name } = partOf(id);
    const path = this.pathOf(id);
    if (isEntry(kind)) {
      const entry = this.#entriesOf(kind).get(name);
      return entry && entryContent(asMap(entry.raw));
    }
    if (!isFolderKind(kind)) {
      const bytes = this.#workspace.disk.bytes(path, LIMITS.skillFileBytes);
      return bytes && [pieceOf("", bytes)];
    }
    const { files } = this.#folderAt(path);
    const own = files.filter((file) => !reasonToWithhold(file, files));
    return own.length > 0 ? own : undefined;
  }

  #folderWork(path: string, content: Content | undefined): Work {
    // A folder that is only linked into the hub belongs to someone else.
    const link = content ? undefined : unlinking(this.#workspace, path);
    if (link) return { path, writes: [link] };
    const { real: folder, files, folders } = this.#folderAt(path);
    const wanted = byName(content);
    const present = files.filter((file) => wanted.has(file.name) || !content || !reasonToWithhold(file, files));
    const writes = writesBetween(present, content ?? [], (name) => under(folder, name));
    const newTree =
      folders.length === 0
        ? content
            ?.map(({ name, mode, link: to, exact, hash }) => ({ name, mode, link: to, exact, hash }))
            .sort((a, b) => (a.name < b.name ? -1 : 1))
        : undefined;
    const vacated = content ? undefined : folders.map((name) => join(folder, name)).reverse();
    return { path, folder, writes, newTree, vacated };
  }

  /** The writes that make the hub hold this, or without `content` nothing. What would not load is refused. */
  work(id: string, content: Content | undefined): Work {
    const workspace = this.#workspace;
    const { kind, name } = partOf(id);
    const path = this.pathOf(id);
    if (kind === "skill" || kind === "plugin") return this.#folderWork(path, content);
    const [piece] = content ?? [];
    if (isEntry(kind)) {
      const key = this.#entriesOf(kind).get(name)?.key ?? [name];
      if (piece && kind !== API) keyedItem(kind, path, key, piece.data, workspace.catalogue);
      // A provider has a file of its own, which goes with it.
      const leavesNothing =
        kind === API && !editParts(workspace.file(path), [{ slot: { key }, value: undefined }], ["-"]).text;
      return {
        path,
        writes: [hubWrite(workspace, path, leavesNothing ? WHOLE : { key }, piece?.data)],
      };
    }
    const link = piece ? undefined : unlinking(workspace, path);
    if (link) return { path, writes: [link] };
    const [target, expected] = [workspace.disk.real(path), this.read(id)?.[0]?.exact];
    if (!piece) return { path, writes: [{ target, expected }] };
    proseItem(kind, name, path, decode(piece.bytes), workspace.catalogue);
    return { path, writes: [{ ...fileWrite(target, piece, expected), mode: undefined }] };
  }
}
