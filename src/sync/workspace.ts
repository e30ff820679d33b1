import { type Hub, loadHub } from "../hub/load.ts";
import type { Site } from "../hub/locate.ts";
import { Disk } from "../system/disk.ts";
import { Parts } from "../system/edit/parts.ts";
import { attempt } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { LIMITS } from "../system/limits.ts";
import { TreeCache } from "../system/tree-cache.ts";
import { append, unique } from "../system/values.ts";
import { BUILT_IN, type Catalogue } from "../targets/catalogue.ts";
import { installedTools, toolsNamedIn } from "../targets/detect.ts";
import { type Place, placesOf } from "../targets/places.ts";
import { MAIN_TOOLS } from "../targets/rows/main.ts";
import type { Tool } from "../targets/tool.ts";
import { formerTools } from "./former-rows.ts";
import { catalogueFor, namesKnownTo, userSettingsFor } from "./hub-catalogue.ts";
import { hubStateFolder, treeCacheFile } from "./hub-state.ts";
import { Ledger } from "./ledger.ts";
import { type Bases, readBases } from "./bases.ts";

/** Files that are read once for a whole plan. */
class Files {
  readonly disk: Disk;
  readonly #files = new Map<string, Parts | { error: unknown }>();

  constructor(disk = new Disk()) {
    this.disk = disk;
  }

  file(path: string): Parts {
    let file = this.#files.get(path);
    try {
      file ??= /\.(?:jsonc?|toml)$/.test(path) ? this.#readConfig(path) : new Parts(path, this.disk.text(path));
    } catch (error) {
      file = { error };
    }
    this.#files.set(path, file);
    if ("error" in file) throw file.error;
    return file;
  }

  /** Some tools truncate their config and then write it, so a broken one that was just touched gets a second look. */
  #readConfig(path: string): Parts {
    const read = () => new Parts(path, this.disk.text(path, LIMITS.configBytes));
    const file = read();
    const isFresh = () => Math.abs(Date.now() - (this.disk.stat(path)?.mtimeMs ?? 0)) < 500;
    if (file.text === undefined || !isFresh()) return file;
    if (file.text !== "" && attempt([], path, () => file.get({ key: [] }))) return file;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    return read();
  }
}

/** What a run needs in order to write for a hub. */
export class Store extends Files {
  readonly host: Host;
  readonly site: Site;
  readonly stateDir: string;
  readonly trees: TreeCache;
  readonly ledger: Ledger;
  /** For paths that Loadout itself names, such as the user's settings. Nothing that a project supplies goes here. */
  readonly outside = new Files();
  #bases: Bases | undefined;

  /** With `glimpse` it is only to be looked at, through that disk, and skips what grows with the hub: claims and cache. */
  constructor(host: Host, site: Site, glimpse?: Disk) {
    super(glimpse ?? new Disk(site.root));
    this.host = host;
    this.site = site;
    this.stateDir = hubStateFolder(host, site);
    this.ledger = new Ledger(host, site, this.disk, this.stateDir, glimpse !== undefined);
    this.trees = new TreeCache(treeCacheFile(this.stateDir), glimpse !== undefined);
  }

  get bases(): Bases {
    return (this.#bases ??= readBases(this.stateDir));
  }
}

export interface Outlook {
  /** Tools to look at besides the hub's own targets. */
  targets?: string[];
  from?: string;
  /** False leaves out the tools that are found, where the hub lists its targets. */
  detect?: boolean;
}

/** One hub, its ledger and the tools' places, as they are at this moment. */
export class Workspace extends Store {
  readonly hub: Hub;
  readonly catalogue: Catalogue;
  /** Tools whose rows in `loadout.yaml` are at fault. */
  readonly unusable: string[];
  /** The hub's list of targets or, for a project without one, the user's. */
  readonly #listed: string[] | undefined;
  readonly #outlook: Outlook;
  #installed: string[] | undefined;
  #tools: Tool[] | undefined;
  #places: Place[] | undefined;
  #everyPlace: Place[] | undefined;

  constructor(host: Host, site: Site, outlook: Outlook = {}, glimpse?: Disk) {
    super(host, site, glimpse);
    const user = userSettingsFor(host, site);
    this.hub = loadHub(site, this, namesKnownTo(user));
    const { catalogue, unusable, errors, warnings } = catalogueFor(site, this.disk, this.hub.settings, user);
    append(this.hub.errors, errors);
    append(this.hub.warnings, warnings);
    this.catalogue = catalogue;
    this.unusable = unusable;
    this.#listed = this.hub.settings.targets ?? user?.targets;
    this.#outlook = outlook;
  }

  get installed(): string[] {
    return (this.#installed ??= installedTools(this.host, this.catalogue.tools));
  }

  /** The tools whose places are looked at. Looking at all of them would slow every sync. */
  get tools(): Tool[] {
    if (this.#tools) return this.#tools;
    const { catalogue, site, ledger } = this;
    const { targets = [], from, detect = true } = this.#outlook;
    const ids = [
      ...MAIN_TOOLS.map(({ id }) => id),
      ...(this.#listed ?? []),
      ...ledger.targets.keys(),
      ...targets,
      ...(from ? [from] : []),
    ];
    if (detect || !this.#listed)
      append(ids, this.installed, site.root ? toolsNamedIn(site.root, this.disk, catalogue.tools) : []);
    // Two tools may share a place, whose keys are kept under the first one's name.
    append(
      ids,
      catalogue.inOrder(ids).flatMap((id) => catalogue.byId(id).sibling ?? []),
    );
    return (this.#tools = catalogue.inOrder(ids).map((id) => catalogue.byId(id)));
  }

  get places(): Place[] {
    return (this.#places ??= placesOf(this.host, this.site, this.disk, this.tools));
  }

  /** The places of every tool in the catalogue, and those that the hub's rows had before. */
  get everyPlace(): Place[] {
    return (this.#everyPlace ??= placesOf(
      this.host,
      this.site,
      this.disk,
      unique([...this.catalogue.tools, ...BUILT_IN.tools, ...formerTools(this)]),
    ));
  }
}
