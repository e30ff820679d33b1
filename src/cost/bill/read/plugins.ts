import { basename, join, resolve } from "node:path";
import { FOLDERS, type Kind } from "../../../hub/items.ts";
import { isWithin } from "../../../system/paths.ts";
import { type Fields, isFields, unique, uniqueBy } from "../../../system/values.ts";
import { DIALECTS } from "../../../targets/dialects/index.ts";
import { everySpot, type Spot } from "./places.ts";
import type { Settings } from "./settings.ts";

/** A plugin or an extension that is switched on. */
export interface Plugin {
  name: string;
  folder: string;
  /** From its folder. The first that is there counts. */
  manifests: string[];
  /** What its marketplace says of it, in the words of a manifest. Skills named there are its only ones. */
  declared?: Fields;
  /** What the tool takes from a plugin; by default, every kind. */
  kinds?: Kind[];
  /** The kinds whose names the tool starts with `PLUGIN:`. */
  prefixes: Kind[];
  /** The file of instructions, unless the manifest names others. Such a plugin has no `.mcp.json`. */
  contextFile?: string;
}

function manifestOf(settings: Settings, { folder, manifests, declared }: Plugin): { path: string; fields: Fields } {
  const path = manifests.map((name) => join(folder, name)).find((file) => settings.has(file));
  const fields = path && settings.inFile(path);
  return { path: path ?? folder, fields: { ...declared, ...(isFields(fields) && fields) } };
}

/** The paths that a manifest names, as far as they stay inside the plugin. */
const pathsIn = ({ folder }: Plugin, value: unknown) =>
  [value]
    .flat()
    .flatMap((path) => (typeof path === "string" ? resolve(folder, path) : []))
    .filter((path) => isWithin(resolve(folder), path));

export function contextFilesOf(settings: Settings, plugin: Plugin): string[] {
  return plugin.contextFile
    ? pathsIn(plugin, manifestOf(settings, plugin).fields.contextFileName ?? plugin.contextFile)
    : [];
}

function serverSpots(settings: Settings, plugin: Plugin, model: Spot): Spot[] {
  const manifest = manifestOf(settings, plugin);
  const { mcpServers } = manifest.fields;
  const files = plugin.contextFile ? [] : unique(pathsIn(plugin, [".mcp.json", mcpServers].flat()));
  const spot = (path: string, key: string[], dialect = model.place.dialect) => ({
    ...model,
    place: { ...model.place, path, key, dialect },
  });
  return [
    ...(isFields(mcpServers)
      ? [{ ...spot(manifest.path, [], plugin.contextFile ? undefined : DIALECTS["mcp-claude"]), held: mcpServers }]
      : []),
    // The servers may be at the top of the file.
    ...files.map((path) =>
      spot(path, settings.inFile(path, ["mcpServers"]) ? ["mcpServers"] : [], DIALECTS["mcp-claude"]),
    ),
  ];
}

/** A plugin holds each kind as the user's own folder does. Commands that a tool keeps as skills are Markdown here. */
export function pluginSpots(settings: Settings, plugin: Plugin, kind: Kind): Spot[] {
  if (plugin.kinds?.includes(kind) === false) return [];
  const own = everySpot(settings, kind).flatMap((spot) =>
    spot.shelf.scope === "user" && !spot.place.project ? { ...spot, plugin: plugin.name } : [],
  );
  if (kind === "mcp") return own[0] ? serverSpots(settings, plugin, own[0]) : [];
  const models = uniqueBy(
    own.map((spot) =>
      spot.place.ending.startsWith("/") ? { ...spot, place: { ...spot.place, ending: ".md" } } : spot,
    ),
    ({ place }) => place.ending,
  );
  const named = pathsIn(plugin, manifestOf(settings, plugin).fields[FOLDERS[kind]]);
  // Named skills add to the usual folder, while named subagents and commands take its place.
  const usual =
    (kind === "skill" && !plugin.declared?.skills) || named.length === 0 ? [join(plugin.folder, FOLDERS[kind])] : [];
  return unique([...usual, ...named]).flatMap((path) =>
    models.flatMap((spot) =>
      basename(path).endsWith(".md") && spot.place.ending !== ".md" ? [] : { ...spot, place: { ...spot.place, path } },
    ),
  );
}
