import { basename, dirname, join, resolve } from "node:path";
import { matchesStars } from "../../../hub/exposure.ts";
import { itemId, slug } from "../../../hub/items.ts";
import { activationOf, type RuleFields } from "../../../hub/prose.ts";
import { filesIn } from "../../../hub/walk.ts";
import { readValue } from "../../../sync/plan/render.ts";
import { attempt } from "../../../system/errors.ts";
import { expandHome } from "../../../system/host.ts";
import { ancestors, isWithin } from "../../../system/paths.ts";
import { isUserPath, speakerOf } from "../../../targets/places.ts";
import type { HeldRule } from "../types.ts";
import { alwaysRule, rulesIn } from "./blocks.ts";
import { filesAt } from "./entries.ts";
import { everySpot, isWired, type Spot } from "./places.ts";
import { contextFilesOf, type Plugin } from "./plugins.ts";
import type { Settings } from "./settings.ts";
import type { Shelf } from "./shelf.ts";

const MOST_IMPORT_HOPS = 5;
const CODE = /^```[^]*?^```|`[^`\n]*`/gm;
const IMPORT = /(?<=^|\s)@([\w.~/][^\s#]*)/g;
const FRONTMATTER = /^\uFEFF?\s*---[ \t]*\r?\n[^]*?^---[ \t]*\r?\n/m;

interface Document {
  path: string;
  shelf: Shelf;
  imports?: boolean;
  importedBy?: string;
  hops?: number;
  /** What its rules, and those that it imports, are besides. */
  more?: Partial<HeldRule>;
}

/** Collects one tool's rules, and takes no file twice. */
class Reading {
  readonly rules: HeldRule[] = [];
  readonly #settings: Settings;
  readonly #seen = new Set<string>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  #textOnce({ path, shelf, importedBy }: Document): string | undefined {
    const { tool, ground } = this.#settings;
    return attempt(ground.warnings, path, () => {
      if (!shelf.disk.has(path) || shelf.disk.stat(path)?.isDirectory()) return undefined;
      const text = shelf.disk.text(path);
      // A tool that compares texts does not compare what it imports.
      const mark = tool.mergesIdentical ? `${importedBy}\0${text}` : shelf.disk.real(path);
      return this.#seen.size < this.#seen.add(mark).size ? text : undefined;
    });
  }

  #follow(from: Document, text: string): void {
    const { path, shelf, hops = 0 } = from;
    if (!from.imports || hops >= MOST_IMPORT_HOPS) return;
    for (const [, name = ""] of text.replace(CODE, "").matchAll(IMPORT)) {
      const target = resolve(dirname(path), expandHome(this.#settings.host, name));
      if (shelf.site.root === undefined || isWithin(shelf.site.root, target))
        this.document({ ...from, path: target, importedBy: path, hops: hops + 1 });
      else
        this.#settings.ground.warnings.push({
          path,
          message: `@${name} is outside the project, so it is not read or counted`,
        });
    }
  }

  document(document: Document): void {
    const { path, shelf, importedBy, more = {} } = document;
    const text = this.#textOnce(document);
    if (text === undefined) return;
    const stem = slug(basename(path, ".md"));
    const name = more.plugin
      ? `${more.plugin}:${stem}`
      : shelf.scope === "user" && !importedBy
        ? this.#userName(path)
        : stem;
    for (const rule of rulesIn(shelf, path, text, name)) this.rules.push({ ...rule, importedBy, ...more });
    this.#follow(document, text);
  }

  /** As `adopt` would name it: after the tool whose file it is. */
  #userName(path: string): string {
    const place = this.#settings.ground.user.workspace?.places.find(({ spellings }) => spellings.includes(path));
    return place ? `${speakerOf(place)}-user` : slug(basename(path, ".md"));
  }

  files(spot: Spot): void {
    const { ground, client } = this.#settings;
    const { shelf, place } = spot;
    for (const { name, path } of filesAt(spot, ground.warnings)) {
      const text = this.#textOnce({ path, shelf });
      const reading = text === undefined ? text : attempt(ground.warnings, path, () => readValue(place, text, name));
      if (text === undefined || !reading) continue;
      const { description = "", globs = [] } = reading.fields as RuleFields;
      const activation = activationOf(reading.fields);
      const frontmatter = /^\W*---/.test(text) ? (FRONTMATTER.exec(text)?.[0] ?? "") : "";
      const rule = alwaysRule(shelf, path, this.#settings.ownerOf(path) ?? itemId("rule", name), reading.body);
      this.rules.push({ ...rule, activation, description, globs, frontmatter });
      this.#follow({ path, shelf, imports: client.importsEverywhere && activation === "always" }, reading.body);
    }
  }
}

interface Folder {
  path: string;
  shelf: Shelf;
  /** It is above the project, so it may be the home folder, whose `.claude` is the user's. */
  isAbove?: boolean;
}

/** The folders whose context files a tool reads in one scope, the outermost first. */
function foldersOf(settings: Settings, shelf: Shelf): Folder[] {
  const { client, ground, project } = settings;
  if (shelf.scope === "user") return [{ path: settings.locate("$ROOT")!.path, shelf }];
  const above = client.readsAboveRoot && ground.user.workspace ? ancestors(dirname(project)) : [];
  return [
    ...settings.upToRoot.map((path) => ({ path, shelf })),
    ...above.map((path) => ({ path, shelf: ground.user, isAbove: true })),
  ].toReversed();
}

function documentsIn(settings: Settings, spots: Spot[], folder: Folder, all: Folder[]): Document[] {
  const { tool, client } = settings;
  const { shelf } = folder;
  const at = (path: string, from = folder) => (isUserPath(path) ? settings.locate(path)!.path : join(from.path, path));
  const isLookedFor = (path: string, from: Folder) => !from.isAbove || !path.includes("/");
  const has = (path: string, from = folder) => isLookedFor(path, from) && from.shelf.disk.has(at(path, from));
  const setting = tool.contextSetting && [tool.contextSetting.project, tool.contextSetting.user];
  const named = setting?.map(({ path, key }) => settings.inFile(path, key)).find((value) => value !== undefined);
  const names = [named].flat().filter((name) => typeof name === "string");
  if (names.length > 0) return names.map((name) => ({ path: at(basename(name)), shelf, imports: true }));
  return spots.flatMap(({ place, reader }) => {
    const { hiddenBy, yieldsTo = [], unless = [] } = reader;
    const instead = [...(hiddenBy ? [hiddenBy] : []), ...yieldsTo].find((path) => has(path));
    const isDisplaced = (client.fallsBackByFolder ? [folder] : all).some((from) =>
      unless.some((path) => has(path, from)),
    );
    if (instead === undefined && (isDisplaced || !isLookedFor(reader.path, folder) || !isWired(settings, reader)))
      return [];
    const path = instead ? at(instead) : isUserPath(reader.path) ? place.path : at(reader.path);
    return { path, shelf, imports: reader.imports ?? client.importsEverywhere };
  });
}

/** A path may end in a pattern, as in `docs/*.md`. */
function namedFiles(settings: Settings, pattern: string): Document[] {
  const { path, shelf } = settings.locate(pattern) ?? {};
  if (!path || !shelf?.workspace) return [];
  if (!path.includes("*")) return [{ path, shelf }];
  const folder = dirname(path.slice(0, path.indexOf("*") + 1));
  const files = filesIn(shelf.disk, folder, path.slice(path.lastIndexOf("*") + 1), dirname(path) !== folder, []);
  return files.flatMap((file) =>
    matchesStars(path.replace(/\*\*./, ""), file.path) ? { path: file.path, shelf } : [],
  );
}

export function rulesOf(settings: Settings, plugins: Plugin[]): HeldRule[] {
  const { client, ground } = settings;
  const reading = new Reading(settings);
  const all = everySpot(settings, "rule");
  for (const shelf of settings.shelves) {
    const spots = all.filter((spot) => spot.shelf === shelf);
    const documents = spots.filter(({ place }) => place.shape === "document" && !place.key);
    const folders = foldersOf(settings, shelf);
    for (const document of folders.flatMap((folder) => documentsIn(settings, documents, folder, folders)))
      reading.document({ ...document, more: { scope: shelf.scope } });
    for (const spot of spots.filter(({ place }) => place.shape === "files")) reading.files(spot);
  }
  for (const document of (client.moreRules?.(settings) ?? []).flatMap((path) => namedFiles(settings, path)))
    reading.document(document);
  for (const plugin of plugins) {
    for (const path of contextFilesOf(settings, plugin))
      reading.document({ path, shelf: ground.user, imports: true, more: { origin: "plugin", plugin: plugin.name } });
  }
  return reading.rules;
}
