import { join } from "node:path";
import { yamlLineFinder } from "../system/edit/config.ts";
import { readYaml } from "../system/edit/yaml.ts";
import { attempt, LoadoutError, type Problem } from "../system/errors.ts";
import { isWithin } from "../system/paths.ts";
import { append } from "../system/values.ts";
import { isByproduct, isDeclared } from "./callables/files.ts";
import { callableIds } from "./callables/find.ts";
import { keyedEntries, keyedItem, proseItem } from "./defined.ts";
import { FOLDERS, isKeyedKind, type Item, itemId, type KeyedKind, type Kind, type ProseKind } from "./items.ts";
import type { Site } from "./locate.ts";
import { withLine } from "./schema.ts";
import { readSkill, type SkillReader } from "./skills.ts";
import { strayFiles } from "./strays.ts";
import { STORE_IT, tokenFields } from "./tokens.ts";
import type { ToolNames } from "./tool-rows.ts";
import { filesIn, foldersIn, yamlFilesIn } from "./walk.ts";

export interface Items {
  items: Map<string, Item>;
  /** Ids of items that could not be read, or a bare kind where it is not known which ones. Their copies stay. */
  broken: Set<string>;
  /** Servers and hooks whose own entries say that they are off. */
  offInFile: Set<string>;
  errors: Problem[];
  warnings: Problem[];
}

export const noItems = (): Items => ({
  items: new Map(),
  broken: new Set(),
  offInFile: new Set(),
  errors: [],
  warnings: [],
});

interface Loading extends SkillReader {
  site: Site;
  tools: ToolNames;
  hub: Items;
  callables?: Set<string>;
}

/** Reads one kind of item from one folder, whatever lies over or under it. */
export function loadKind(loading: Loading, kind: Kind): void {
  const { site, disk, hub } = loading;
  const folder = join(site.dir, FOLDERS[kind]);
  const listing: Problem[] = [];
  if (kind === "skill") loadSkills(loading, folder, listing);
  else if (isKeyedKind(kind)) loadKeyed(loading, kind, folder, listing);
  else loadProse(loading, kind, folder, listing);
  hub.warnings.push(...strayFiles(disk, site.dir, kind));
  append(hub.errors, listing);
  for (const { path } of listing) {
    const isOneSkill = kind === "skill" && path !== folder && isWithin(folder, path);
    hub.broken.add(isOneSkill ? itemId(kind, path.slice(folder.length + 1)) : kind);
  }
}

/** `read` gives nothing for a file that defines nothing. That removes no copy either: it may be half written. */
function add({ hub, site }: Loading, id: string, path: string, read: () => Item | undefined): void {
  const item = attempt(hub.errors, path, () => {
    const twin = hub.items.get(id);
    if (twin) throw new LoadoutError("invalid", `${id} is also defined in ${twin.file}`, { hint: "Keep one of them." });
    return read();
  });
  if (item && !hub.broken.has(id)) hub.items.set(id, site.team ? { ...item, team: site.team.name } : item);
  else {
    hub.items.delete(id);
    hub.broken.add(id);
  }
}

/** Whether a folder is a callable skill's, or a Python package for them to share. */
function servesCallables(loading: Loading, path: string, name: string): boolean {
  const { site, disk } = loading;
  if (isDeclared(disk, path) || disk.has(join(path, "__init__.py"))) return true;
  return (loading.callables ??= callableIds(site, disk)).has(itemId("skill", name));
}

function loadSkills(loading: Loading, folder: string, listing: Problem[]): void {
  const { warnings } = loading.hub;
  for (const { path, name } of foldersIn(loading.disk, folder, listing)) {
    if (isByproduct(name)) continue;
    add(loading, itemId("skill", name), path, () => {
      const skill = readSkill(loading, path, name, warnings);
      if (!skill && !servesCallables(loading, path, name))
        warnings.push({ path, message: "the folder has no SKILL.md, so it is not synced" });
      return skill;
    });
  }
}

function loadProse(loading: Loading, kind: ProseKind, folder: string, listing: Problem[]): void {
  for (const { path, name } of filesIn(loading.disk, folder, ".md", true, listing)) {
    add(loading, itemId(kind, name), path, () => {
      const item = proseItem(kind, name, path, loading.disk.text(path) ?? "", loading.tools);
      if (!item) loading.hub.warnings.push({ path, message: "the file is empty, so it is not synced" });
      return item;
    });
  }
}

function loadKeyed(loading: Loading, kind: KeyedKind, folder: string, listing: Problem[]): void {
  const { disk, hub } = loading;
  for (const { path } of yamlFilesIn(disk, folder, false, listing)) {
    attempt(listing, path, () => {
      const source = disk.text(path) ?? "";
      const lineOf = yamlLineFinder(source);
      const errorsBefore = hub.errors.length;
      for (const { at, raw } of keyedEntries(kind, readYaml(source).value)) {
        const id = itemId(kind, at.at(-1) ?? "");
        add(loading, id, path, () => {
          const { item, isOff } = withLine(lineOf, () => keyedItem(kind, path, at, raw, loading.tools));
          if (isOff) hub.offInFile.add(id);
          for (const field of kind === "mcp" ? tokenFields({ ...item.fields, overrides: item.overrides }) : []) {
            const message = `${id} has a literal token in ${field}`;
            hub.warnings.push({ path, line: lineOf(at), message, hint: STORE_IT });
          }
          return item;
        });
      }
      // A slip in indentation can fold one entry into another, so a fault anywhere in the file may hide one.
      if (hub.errors.length > errorsBefore) hub.broken.add(kind);
    });
  }
}
