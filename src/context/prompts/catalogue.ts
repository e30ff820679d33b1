import { parse } from "node:path";
import type { Site } from "../../hub/locate.ts";
import { type Declaration, isDeclaration, LAYERS, type PromptVersion } from "../../hub/prompts.ts";
import { didYouMean } from "../../hub/schema.ts";
import { layersOf } from "../../hub/team/layers.ts";
import { attempt, type Problem, toProblem } from "../../system/errors.ts";
import { RunError } from "../../system/run-errors.ts";
import { cached, unique } from "../../system/values.ts";
import { loadBare, loadDeclared, type Loaded } from "./load.ts";
import { Shelf, stemOf } from "./shelf.ts";

/** One version of a prompt: loaded, or why its templates did not. */
export type Version = { stated?: PromptVersion; weight: number } & ({ loaded: Loaded } | { fault: Problem });

export interface Entry {
  name: string;
  site: Site;
  file: string;
  declaration?: Declaration;
  /** Why its declaration cannot be read. It then has no versions. */
  broken?: Problem;
  /** The stable one first. */
  versions: Version[];
}

export const problemError = (type: "TemplateError" | "ConfigError", { message, ...place }: Problem) =>
  new RunError(type, message, place);

function versionOf(file: string, weight: number, load: () => Loaded, stated?: PromptVersion): Version {
  try {
    const loaded = load();
    return { stated: loaded.stated, weight, loaded };
  } catch (error) {
    return { stated, weight, fault: toProblem(error, file) };
  }
}

const reachedBy = (version: Version) => ("loaded" in version ? version.loaded.reached : []);

/** The prompts of the hubs at one moment. A project's prompt may use the user's templates, but not the reverse. */
export class Catalogue {
  /** The project's first. */
  readonly shelves: Shelf[];
  readonly #entries = new Map<Shelf, Map<string, Entry>>();

  constructor(sites: Site[]) {
    this.shelves = sites
      .flatMap((site) => layersOf(site))
      .map((site) => new Shelf(site))
      .reverse();
  }

  /** Files that cannot be read at all. */
  get errors(): Problem[] {
    return this.shelves.flatMap(({ declarations }) => declarations.errors);
  }

  find(name: string): Entry | undefined {
    for (const shelf of this.shelves) {
      const entry = this.#entry(shelf, name);
      if (entry) return entry;
    }
    return undefined;
  }

  notFound(name: string): RunError {
    const [unread] = this.errors;
    if (unread)
      return problemError("ConfigError", {
        ...unread,
        message: `there is no prompt "${name}", unless in this file: ${unread.message}`,
      });
    const inFile = this.entries.filter(({ declaration }) => declaration && parse(declaration.file).name === name);
    const names = this.shelves.flatMap(({ declarations, templates }) => [
      ...declarations.entries.keys(),
      ...[...templates.keys()].map(stemOf),
    ]);
    const hint =
      inFile.length > 0
        ? `The file of that name declares ${inFile.map((entry) => entry.name).join(", ")}.`
        : didYouMean(name, names, "`loadout prompt list` shows them, and `loadout new prompt NAME` starts one.");
    return new RunError("NotFoundError", `there is no prompt "${name}"`, { hint });
  }

  /** One hub's declared prompts, and its templates that are no part of another. */
  entriesOf(shelf: Shelf): Entry[] {
    const declared = [...shelf.declarations.entries.keys()].map((name) => this.#entry(shelf, name)!);
    const versions = declared.flatMap((entry) => entry.versions);
    // A version that does not load still has the templates that it names.
    const named = versions.flatMap(({ stated }) => LAYERS.flatMap((layer) => stated?.[layer] ?? []));
    const parts = new Set([
      ...versions.flatMap(reachedBy),
      ...named.map((name) => attempt([], name, () => shelf.find(name))),
    ]);
    const isPlain = (stem: string) =>
      !shelf.declarations.entries.has(stem) && attempt([], stem, () => shelf.find(stem));
    const bare = [...shelf.templates].flatMap(([name, path]) =>
      parts.has(path) ? [] : (this.#entry(shelf, isPlain(stemOf(name)) ? stemOf(name) : name) ?? []),
    );
    const inner = new Set(bare.flatMap((entry) => reachedBy(entry.versions[0]!).slice(1)));
    return [...declared, ...bare.filter(({ file }) => !inner.has(file))];
  }

  /** A project's prompt stands in for the user's of the same name. */
  get entries(): Entry[] {
    const all = this.shelves.flatMap((shelf) => this.entriesOf(shelf));
    return unique(all.map(({ name }) => name))
      .sort()
      .map((name) => this.find(name)!);
  }

  #entry(shelf: Shelf, name: string): Entry | undefined {
    const known = cached(this.#entries, shelf, () => new Map<string, Entry>());
    const entry = known.get(name) ?? this.#load(shelf, name);
    if (entry) known.set(name, entry);
    return entry;
  }

  #load(shelf: Shelf, name: string): Entry | undefined {
    const { site } = shelf;
    const shelves = this.shelves.slice(this.shelves.indexOf(shelf));
    const declaration = shelf.declarations.entries.get(name);
    if (!declaration) {
      const file = shelf.find(name);
      if (file === undefined) return undefined;
      return { name, site, file, versions: [versionOf(file, 1, () => loadBare(shelves, name, file))] };
    }
    if (!isDeclaration(declaration)) return { name, site, file: declaration.path, broken: declaration, versions: [] };
    const { file, stable, canary } = declaration;
    const load = (stated: PromptVersion, weight: number) =>
      versionOf(file, weight, () => loadDeclared(shelves, declaration, stated), stated);
    const versions = [load(stable, 1 - (canary?.weight ?? 0)), ...(canary ? [load(canary, canary.weight)] : [])];
    return { name, site, file, declaration, versions };
  }
}

/** All that keeps a version from rendering. */
export const faultsOf = (version: Version) => ("fault" in version ? [version.fault] : version.loaded.undeclared);

export const bareWarning = ({ name, versions: [version] }: Entry) =>
  `prompt/${name} has no declaration, so its parameters are inferred: ${version?.stated?.parameters.map((one) => one.name).join(", ") || "none"}`;
