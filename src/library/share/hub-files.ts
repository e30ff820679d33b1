import { readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { basename, isAbsolute, join, posix } from "node:path";
import ignore from "ignore";
import { CONFLICTS_FOLDER } from "../../hub/conflicts.ts";
import { FOLDERS } from "../../hub/items.ts";
import { realIfThere, type Site } from "../../hub/locate.ts";
import { isUnpinned, TEAM_FOLDER } from "../../hub/team/pins.ts";
import { Disk, entryAt, TEMP_PREFIX } from "../../system/disk.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { isWithin, under } from "../../system/paths.ts";
import { realStateFolder } from "../../system/stored.ts";
import { type Content, type Piece, pieceOf } from "../sources/content.ts";
import { Budget } from "../sources/limits.ts";
import { childOf, parentsOf } from "../sources/tree.ts";
import { filesNamedIn, isSecretName } from "./secrets.ts";

export const IGNORE_FILE = ".gitignore";

/** What belongs to one machine, and is passed over without a word. */
const isLocal = (name: string) =>
  [TEAM_FOLDER, CONFLICTS_FOLDER].includes(name.split("/")[0]!) ||
  name.split("/").some((step) => /^\.git$/i.test(step) || step.startsWith(TEMP_PREFIX) || isUnpinned(step));

/** The files of the user hub that go to its remote, as they are at this moment. */
export class HubFiles {
  files: Content = [];
  /** What stays on this machine, with why. */
  readonly left = new Map<string, string>();
  /** The real paths of the files of secrets that are known. */
  readonly secretFiles = new Set<string>();
  /** The links that stand for what they lead to, each with its real path. */
  readonly followed = new Map<string, string>();
  readonly root: string;
  readonly #site: Site;
  readonly #state: string;
  readonly #ignored = ignore({ ignorecase: false });
  readonly #budget = new Budget();

  /** `arriving` are the remote's files, which may name files of secrets too. `ignores` stands for the .gitignore. */
  constructor(host: Host, site: Site, arriving: Content, ignores?: string) {
    const disk = new Disk();
    this.#site = site;
    this.root = disk.real(site.dir);
    this.#state = realStateFolder(host);
    this.#ignored.add((ignores ?? disk.text(join(site.dir, IGNORE_FILE)) ?? "").replace(/^\uFEFF/, ""));
    if (entryAt(this.root)) this.#visit("", this.root, []);
    for (const path of filesNamedIn(host, site, [...this.files, ...arriving])) this.secretFiles.add(realIfThere(path));
    for (const { name } of [...this.files, ...arriving]) {
      const isNamed = this.secretFiles.has(this.pathOf(name));
      if (isNamed && entryAt(this.pathOf(name))) this.left.set(name, "a reference reads secrets from it");
    }
    this.files = this.files.filter(({ name }) => !this.left.has(name));
  }

  /** Why a pull does not write this file of the remote's, if it does not. */
  reasonToPass = ({ name }: Piece): string | undefined => {
    if (isLocal(name)) return "it belongs to one machine";
    if (isSecretName(name)) return "it is named like a file of secrets";
    if (this.#ignored.ignores(name)) return "the hub's .gitignore names it";
    return [name, ...parentsOf(name)].map((path) => this.left.get(path)).find(Boolean);
  };

  /** The link through which a file is reached, if there is one. */
  linkTo = (name: string) => [name, ...parentsOf(name)].find((path) => this.followed.has(path));

  /** The real place of a file, whether or not it is there. */
  pathOf = (name: string) => {
    const link = this.linkTo(name);
    if (link === undefined) return under(this.root, name);
    return link === name ? this.followed.get(link)! : under(this.followed.get(link)!, name.slice(link.length + 1));
  };

  /** What stays. A file that was pushed before it became a secret is not made safe by that. */
  notes(remote: Content): Problem[] {
    const there = new Set(remote.flatMap(({ name }) => [name, ...parentsOf(name)]));
    return [...this.left].map(([name, reason]) => ({
      path: under(this.#site.dir, name),
      message: there.has(name) ? `${reason}; but the remote has a version of it already` : reason,
    }));
  }

  #visit(folder: string, real: string, above: string[]): void {
    if (above.includes(real)) return void this.left.set(folder, "its links form a loop");
    for (const entry of readdirSync(real).sort()) {
      const name = childOf(folder, entry);
      if (!isLocal(name)) this.#take(name, under(real, entry), [...above, real]);
    }
  }

  #take(name: string, real: string, above: string[]): void {
    const stats = entryAt(real)!;
    const leave = (reason: string) => void this.left.set(name, reason);
    if (isWithin(this.#state, real)) return leave("it is this machine's state");
    if (isSecretName(name) || isSecretName(basename(real))) {
      this.secretFiles.add(real);
      return leave("it is named like a file of secrets");
    }
    if (/[\p{Cc}\\]|^[a-z]:/iu.test(name)) return leave("its name has a control character, a backslash or a drive");
    if (this.#ignored.ignores(stats.isDirectory() ? `${name}/` : name)) return leave("the hub's .gitignore names it");
    this.#budget.spend(name, stats.isDirectory() ? undefined : stats.size);
    if (stats.isDirectory()) this.#visit(name, real, above);
    else if (stats.isFile()) this.files.push(pieceOf(name, readFileSync(real), stats.mode & 0o777));
    else if (stats.isSymbolicLink()) this.#takeLink(name, real, above);
  }

  /** A link within the hub stays one. One that leads out of it would lead nowhere on another machine. */
  #takeLink(name: string, path: string, above: string[]): void {
    const link = readlinkSync(path);
    const real = attempt([], path, () => realpathSync(path));
    const isInner = !isAbsolute(link) && !/^\.\.(?:\/|$)/.test(posix.join(posix.dirname(name), link));
    if (real === undefined) return void this.left.set(name, "this link leads nowhere");
    const outer = this.followed.get(this.linkTo(name) ?? "");
    if (isInner && (outer === undefined || isWithin(outer, real)))
      return void this.files.push(pieceOf(name, Buffer.alloc(0), 0o777, link));
    if (name.startsWith(`${FOLDERS.skill}/`) && name.split("/").length > 2)
      return void this.left.set(name, "this link leads out of the skill's folder");
    this.followed.set(name, real);
    this.#take(name, real, above);
  }
}
