import { join } from "node:path";
import { type Hub, loadHub } from "../hub/load.ts";
import type { Site } from "../hub/locate.ts";
import { Disk } from "../system/disk.ts";
import { Parts } from "../system/edit/parts.ts";
import { attempt } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { LIMITS } from "../system/limits.ts";
import { TreeCache } from "../system/tree-cache.ts";
import { BUILT_IN, type Catalogue } from "../targets/catalogue.ts";
import { type Place, placesOf } from "../targets/places.ts";
import type { Tool } from "../targets/tool.ts";
import { hubStateFolder, Ledger } from "./ledger.ts";
import { type Bases, readBases } from "./bases.ts";

/** Files that are read once for a whole plan. */
class Files {
  readonly disk: Disk;
  readonly #files = new Map<string, Parts | { error: unknown }>();

  constructor(fence?: string) {
    this.disk = new Disk(fence);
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

  constructor(host: Host, site: Site) {
    super(site.root);
    this.host = host;
    this.site = site;
    this.stateDir = hubStateFolder(host, site);
    this.ledger = new Ledger(host, site, this.disk, this.stateDir);
    this.trees = new TreeCache(join(this.stateDir, "cache.json"));
  }

  get bases(): Bases {
    return (this.#bases ??= readBases(this.stateDir));
  }
}

/** One hub, its ledger and the tools' places, as they are at this moment. */
export class Workspace extends Store {
  readonly hub: Hub;
  readonly catalogue: Catalogue;
  /** The tools whose places are looked at. */
  readonly tools: Tool[];
  readonly places: Place[];

  constructor(host: Host, site: Site) {
    super(host, site);
    this.catalogue = BUILT_IN;
    this.tools = BUILT_IN.tools;
    this.hub = loadHub(site, this, this.catalogue);
    this.places = placesOf(host, site, this.disk);
  }
}
