import { join } from "node:path";
import { FOLDERS } from "../../hub/items.ts";
import { locateHubs, type Narrowing, type Site } from "../../hub/locate.ts";
import { PERMISSIONS_FILE } from "../../hub/permissions.ts";
import { mapStrings } from "../../hub/references.ts";
import { SETTINGS_FILES } from "../../hub/settings-file.ts";
import { isEnvFile } from "../../hub/skills.ts";
import { withoutCopyFolder } from "../../hub/team/pins.ts";
import { writeOf } from "../../sync/plan/compare-value.ts";
import { transact } from "../../sync/run/transaction.ts";
import { plainTask } from "../../sync/task.ts";
import { Store } from "../../sync/workspace.ts";
import { lastingToken } from "../../system/daemon-token.ts";
import { checkSize, Disk } from "../../system/disk.ts";
import { WHOLE } from "../../system/edit/parts.ts";
import { blaming, LoadoutError, toError } from "../../system/errors.ts";
import { exactHash } from "../../system/hash.ts";
import type { Host } from "../../system/host.ts";
import { LIMITS } from "../../system/limits.ts";
import { below, isWithin } from "../../system/paths.ts";
import { hideTokens, restoreTokens } from "./hidden-tokens.ts";
import { inLayoutOf, plainLines } from "./line-ends.ts";

/** These may be written although they are not there yet. */
const TOP_FILES = [...SETTINGS_FILES, PERMISSIONS_FILE];
const ABSENT = "absent";

/** Of a path from the hub's root. A team hub's file can be opened, and a save of it is refused. */
export function isEditable(name: string): boolean {
  const [first = "", ...rest] = withoutCopyFolder(name).split("/");
  if (rest.length === 0) return TOP_FILES.includes(first);
  const isSecret = isEnvFile(name) || /(?:^|\/)secret\.key$|\.(?:enc|pem|key)$/i.test(name);
  // No `..`, no hidden file, and nothing that Windows reads as a folder or a stream.
  const isPlain = rest.every((part) => /^[^.\\:\p{Cc}][^\\:\p{Cc}]*(?<![. ])$/u.test(part));
  return Object.values(FOLDERS).includes(first) && isPlain && !isSecret;
}

/** The project's hub where the request is about both. */
export const siteToEdit = (host: Host, hubs: Narrowing): Site => locateHubs(host, hubs).at(-1)!;

/** One text file of a hub, as it is at this moment. Nothing outside the hub can be opened, even through a link. */
export class HubFile {
  readonly path: string;
  readonly real: string;
  /** Of the real file, from the hub's root. */
  readonly name: string;
  /** Of its bytes. A save names the hash that its edit began from. */
  readonly hash: string;
  readonly #stored: string;
  readonly #hidden: ReturnType<typeof hideTokens>;

  constructor(host: Host, site: Site, name: string, disk = new Disk(site.root)) {
    if (!isEditable(name))
      throw new LoadoutError("outside", `${JSON.stringify(name)} is not a file of the hub that can be edited`);
    const path = (this.path = join(site.dir, name));
    this.real = disk.real(path);
    this.name = below(disk.real(site.dir), this.real);
    if (!isWithin(disk.real(site.dir), this.real) || !isEditable(this.name)) {
      const hint = "Edit it where it lies, in an editor of your own.";
      throw new LoadoutError("outside", "this is a link that leads out of the hub's own files", { path, hint });
    }
    const stored = blaming(path, () => disk.text(path));
    if (stored?.includes("\0")) throw new LoadoutError("invalid", "this is not a text file", { path });
    this.hash = stored === undefined ? ABSENT : exactHash(stored);
    this.#stored = stored ?? "";
    this.#hidden = hideTokens(this.name, plainLines(this.#stored), lastingToken(host));
  }

  get exists(): boolean {
    return this.hash !== ABSENT;
  }

  /** With plain line ends, and its literal tokens hidden. */
  forEditor(): { text: string; hash: string; exists: boolean; hidden: number } {
    const { text, tokens } = this.#hidden;
    return { text, hash: this.hash, exists: this.exists, hidden: tokens.size };
  }

  /** For what is said about a draft, in which a token may have lost the name that gave it away. */
  withoutTokens<T>(data: T): T {
    return mapStrings(data, this.#hidden.mask);
  }

  /** The inverse of `forEditor`. */
  fromEditor(text: string): string {
    checkSize(Buffer.byteLength(text), LIMITS.textBytes, this.path);
    return inLayoutOf(this.#stored, restoreTokens(text, this.#hidden.tokens));
  }
}

/** Refuses where the file is no longer the one with the hash `base`. */
export async function saveHubFile(host: Host, site: Site, name: string, text: string, base: string) {
  const { plan, errors } = await transact(host, "edit", () => {
    const store = new Store(host, site);
    const file = new HubFile(host, site, name, store.disk);
    const { path } = file;
    if (!store.disk.has(site.dir)) throw new LoadoutError("not-found", "there is no hub here", { path: site.dir });
    if (file.hash !== base)
      throw new LoadoutError("moved", "the file was changed since it was opened, so nothing was saved", { path });
    const after = file.fromEditor(text);
    const action = file.exists ? "update" : "create";
    const writes = [writeOf(store, path, WHOLE, after)];
    const tasks = exactHash(after) === base ? [] : [plainTask(store, "hub", { path, action, writes })];
    return { hubs: [{ workspace: store, tasks }], file, after };
  });
  if (errors[0]) throw toError(errors[0]);
  const saved = hideTokens(plan.file.name, plainLines(plan.after), lastingToken(host));
  return { text: saved.text, hash: exactHash(plan.after), exists: true, hidden: saved.tokens.size };
}
