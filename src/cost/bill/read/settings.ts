import { isAbsolute } from "node:path";
import { itemId, slug } from "../../../hub/items.ts";
import { type Entry, filesIn, foldersIn } from "../../../hub/walk.ts";
import { attempt } from "../../../system/errors.ts";
import type { Host } from "../../../system/host.ts";
import { ancestors, isWithin } from "../../../system/paths.ts";
import { asMap, isFields, unique, valueAt } from "../../../system/values.ts";
import { expand, isUserPath } from "../../../targets/places.ts";
import type { Tool } from "../../../targets/tool.ts";
import type { Client } from "../clients/client.ts";
import { clientOf } from "../clients/index.ts";
import type { Held, HeldEntry, HeldRule } from "../types.ts";
import { rulesIn } from "./blocks.ts";
import type { Ground, Shelf } from "./shelf.ts";

/** One tool's view of the machine. Paths are in the catalogue's notation, and its settings are read in layers. */
export class Settings {
  readonly ground: Ground;
  readonly tool: Tool;
  readonly client: Client;

  constructor(ground: Ground, tool: Tool, client: Client) {
    this.ground = ground;
    this.tool = tool;
    this.client = client;
  }

  get host(): Host {
    return this.ground.host;
  }

  get project(): string {
    return this.ground.project?.site.root ?? this.host.cwd;
  }

  /** The working folder and those above it, as far as the project's root. */
  get upToRoot(): string[] {
    const { project } = this;
    return [...ancestors(this.host.cwd).filter((folder) => folder !== project && isWithin(project, folder)), project];
  }

  /** The scopes whose items are billed, the user's first. */
  get shelves(): Shelf[] {
    return [this.ground.user, this.ground.project].flatMap((shelf) => (shelf?.workspace ? shelf : []));
  }

  /** None for a project's path outside a project. */
  locate(path: string): { path: string; shelf: Shelf } | undefined {
    const { user, project } = this.ground;
    if (isAbsolute(path)) return { path, shelf: user };
    if (isUserPath(path)) return { path: expand(this.host, this.tool, path), shelf: user };
    const isNear =
      this.client.inWorkingFolder?.some((start) => path.startsWith(start)) && isWithin(this.project, this.host.cwd);
    return (
      project && { path: expand(this.host, this.tool, path, isNear ? this.host.cwd : this.project), shelf: project }
    );
  }

  /** A file of the user's hub may sit in a project. */
  ownerOf(path: string): string | undefined {
    return this.ground.project?.ownerOf(path) ?? this.ground.user.ownerOf(path);
  }

  has(path: string): boolean {
    const at = this.locate(path);
    return at?.shelf.disk.has(at.path) ?? false;
  }

  inFile(path: string, key: readonly string[] = []): unknown {
    const at = this.locate(path);
    return at && valueAt(at.shelf.config(at.path), key);
  }

  folders(path: string): Entry[] {
    const at = this.locate(path);
    return at ? foldersIn(at.shelf.disk, at.path, this.ground.warnings) : [];
  }

  files(path: string, ending: string): Entry[] {
    const at = this.locate(path);
    return at ? filesIn(at.shelf.disk, at.path, ending, false, this.ground.warnings) : [];
  }

  /** Reads a file that belongs to an item. */
  beside<T>({ scope }: Held, path: string, read: (text: string) => T): T | undefined {
    return attempt(this.ground.warnings, path, () => {
      const text = this.ground[scope]?.disk.text(path);
      return text === undefined ? undefined : read(text);
    });
  }

  /** A setting's value in each layer that has one, the weakest first. */
  all(...key: string[]): unknown[] {
    return this.client.settings.map((path) => this.inFile(path, key)).filter((value) => value !== undefined);
  }

  get(...key: string[]): unknown {
    return this.all(...key).at(-1);
  }

  text(...key: string[]): string | undefined {
    const value = this.get(...key);
    return ["string", "number", "boolean"].includes(typeof value) ? String(value) || undefined : undefined;
  }

  /** A list to which every layer adds. */
  texts(...key: string[]): string[] {
    return this.all(...key).flatMap((list) => [list].flat().filter((entry) => typeof entry === "string"));
  }

  names(...key: string[]): string[] {
    return unique(this.all(...key).flatMap((map) => (isFields(map) ? Object.keys(map) : [])));
  }

  #layers(key: string): { path: string; shelf: Shelf; value: unknown }[] {
    return this.client.settings.flatMap((path) => {
      const at = this.locate(path);
      const value = this.inFile(path, [key]);
      return at?.shelf.workspace && value !== undefined ? { ...at, value } : [];
    });
  }

  /** A list of files. A project's layer cannot name one outside the project. */
  paths(key: string): string[] {
    return this.#layers(key).flatMap(({ shelf, value }) =>
      [value]
        .flat()
        .flatMap((path) => (typeof path === "string" && (shelf.scope === "user" || !isUserPath(path)) ? path : [])),
    );
  }

  /** Subagents that are entries of a map in the settings. */
  agentsAt(key: string): HeldEntry[] {
    return this.#layers(key).flatMap(({ path, shelf: { scope }, value }) =>
      Object.entries(asMap(value)).flatMap(([name, header]): HeldEntry | [] => {
        if (!isFields(header)) return [];
        const description = typeof header.description === "string" ? header.description : "";
        const id = itemId("agent", name);
        return { kind: "agent", id, name, listedAs: name, description, header, scope, path, origin: "unmanaged" };
      }),
    );
  }

  /** A setting that holds instructions, from the layer that wins. */
  ruleAt(key: string): HeldRule[] {
    const { path, shelf, value } = this.#layers(key).at(-1) ?? {};
    return path && shelf && typeof value === "string" ? rulesIn(shelf, path, value, slug(key)) : [];
  }
}

export function settingsOf(ground: Ground): Settings[] {
  const catalogues = [ground.project, ground.user].flatMap((shelf) => shelf?.workspace?.catalogue ?? []);
  return ground.targets.flatMap((id) => {
    const tool = catalogues.find(({ ids }) => ids.includes(id))?.byId(id);
    return tool ? new Settings(ground, tool, clientOf(id)) : [];
  });
}
