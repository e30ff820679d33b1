import { join, normalize } from "node:path";
import { type Kind, KINDS, type Scope, slug } from "../hub/items.ts";
import type { Site } from "../hub/locate.ts";
import type { Disk } from "../system/disk.ts";
import { type Slot, slotId, WHOLE } from "../system/edit/parts.ts";
import { attempt } from "../system/errors.ts";
import { appSettingsFolder, folderFromEnv, type Host, xdgConfigHome, xdgDataHome } from "../system/host.ts";
import { under } from "../system/paths.ts";
import { unique } from "../system/values.ts";
import type { Dialect } from "./dialects/dialect.ts";
import { DIALECTS } from "./dialects/index.ts";
import type { Location, Tool } from "./tool.ts";

export interface Reader extends Location {
  tool: Tool;
  /** Its position in the tool's own order of preference. */
  rank: number;
  /** Whether the tool looks into subfolders. */
  deep: boolean;
}

/** A folder or file of one hub's scope, with every tool that reads it. Paths that are links to each other are one. */
export interface Place {
  kind: Kind;
  /** A folder for each item, a file for each, a Markdown document of blocks, or a map in a config file. */
  shape: "folders" | "files" | "document" | "map";
  path: string;
  /** `path`, and the links that lead to it. */
  spellings: string[];
  /** For `files`: what follows the item's name. */
  ending: string;
  key?: string[];
  /** For a `map` that is stored as a list: the field of each entry that holds its name. */
  namedBy?: string;
  dialect?: Dialect;
  readers: Reader[];
  /** For a map of one project's servers in a user-level file: that project. */
  project?: string;
}

const movedRoot = (host: Host, tool: Tool) => (tool.rootEnv ? folderFromEnv(host, tool.rootEnv) : undefined);

export const isUserPath = (path: string) => /^[~$/]|^[A-Za-z]:\//.test(path);

/** A path of the catalogue's, on this machine. */
export function expand(host: Host, tool: Tool, path: string, projectRoot = ""): string {
  if (!isUserPath(path)) return join(projectRoot, path);
  const [, prefix, rest = ""] = /^(~|\$[A-Z_]+)\/?(.*)$/.exec(path) ?? [];
  if (prefix === "~") return join((tool.homeEnv && folderFromEnv(host, tool.homeEnv)) || host.home, rest);
  if (prefix === "$ROOT") return join(movedRoot(host, tool) ?? expand(host, tool, tool.root ?? "~"), rest);
  if (prefix === "$APPS") return join(appSettingsFolder(host), rest);
  if (prefix === "$XDG_DATA_HOME") return join(xdgDataHome(host), rest);
  return prefix ? join(xdgConfigHome(host), rest) : normalize(path);
}

/** Where a tool reads one kind on this system, its preferred place first. */
export function locationsOf(host: Host, tool: Tool, scope: Scope, kind: Kind): Location[] {
  return (tool[scope][kind] ?? [])
    .map((entry): Location => (typeof entry === "string" ? { path: entry } : entry))
    .filter(({ platforms }) => platforms?.includes(host.platform) ?? true);
}

export const markersOf = (tool: Tool) => (tool.detect ?? []).filter((path) => !isUserPath(path));

/** The tools whose own files a project holds. */
export function toolsInProject(places: Place[], disk: Disk): string[] {
  const present = places.filter((place) => !place.readers.some((by) => by.isCommonName) && disk.has(place.path));
  // Claude Code and Copilot CLI share `.mcp.json`, which says nothing about the second.
  const owners = present.flatMap((place) => (place.shape === "map" ? ownersOf(place).slice(0, 1) : ownersOf(place)));
  const marked = unique(places.flatMap(({ readers }) => readers.map(({ tool }) => tool))).filter((tool) =>
    markersOf(tool).some((path) => disk.has(join(disk.fence ?? "", path))),
  );
  return unique([...owners, ...marked.map(({ id }) => id)]);
}

export const ownersOf = (place: Place) => unique(place.readers.flatMap(({ tool, role }) => (role ? [] : [tool.id])));

/** The tool whose vocabulary a place's dialect is. */
export const speakerOf = (place: Place) => ownersOf(place)[0] ?? place.readers[0]!.tool.id;

export function placesOf(host: Host, site: Site, disk: Disk, tools: Tool[]): Place[] {
  const places = new Map<string, Place>();
  for (const kind of KINDS) {
    for (const tool of tools) {
      for (const [rank, location] of locationsOf(host, tool, site.scope, kind).entries()) {
        const pattern = location.moved !== undefined && movedRoot(host, tool) ? location.moved : location.path;
        if (pattern === null) continue;
        const [, base = "", stars, ending = ""] = /^(.*?)(?:\/(\*\*?)(.*))?$/.exec(pattern) ?? [];
        const path = expand(host, tool, base, site.root);
        // A path that cannot be followed is reported by whatever comes to use it.
        const real = attempt([], path, () => disk.real(path)) ?? path;
        const id = [kind, real, ending, slotId(location)].join("\0");
        const shape = stars ? (ending ? "files" : "folders") : kind === "rule" ? "document" : "map";
        const dialect = location.dialect === undefined ? undefined : DIALECTS[location.dialect];
        const place = places.get(id) ?? {
          kind,
          shape,
          path,
          spellings: [],
          ending,
          key: location.key,
          namedBy: location.namedBy,
          dialect,
          readers: [],
        };
        const reader = { ...location, tool, rank, deep: stars === "**" };
        // Where one tool's place is a link to another's, the real one has its say first.
        if (path === real && place.path !== path)
          Object.assign(place, { path, dialect, readers: [reader, ...place.readers] });
        else place.readers.push(reader);
        place.spellings = unique([...place.spellings, path]);
        places.set(id, place);
      }
    }
  }
  const all = [...places.values()];
  for (const place of all.filter(({ ending }) => ending.startsWith("/"))) addSkillReaders(place, all);
  return all;
}

/** A command that is kept as a skill is seen by every tool that reads that folder of skills through a link. */
function addSkillReaders(place: Place, all: Place[]): void {
  const skills = all.find(({ shape, spellings }) => shape === "folders" && spellings.includes(place.path));
  if (!skills || skills.spellings.length === 1) return;
  const others = skills.readers.filter(({ tool }) => !place.readers.some((reader) => reader.tool === tool));
  place.readers.push(...others.map((reader): Reader => ({ ...reader, role: "beside" })));
}

/** The tools that get this place's dialect in place of their own, because of a link. */
export const misledBy = (place: Place) =>
  place.readers.flatMap(({ tool, dialect, role }) =>
    !role && dialect && DIALECTS[dialect] !== place.dialect ? tool.id : [],
  );

/** The map in a user-level file that holds one project's private servers, for a tool that has one. */
export function placeForProject(place: Place, project: string): Place | undefined {
  const readers = place.readers.filter(({ projectKey }) => projectKey);
  const key = readers[0]?.projectKey?.map((part) => (part === "*" ? project : part));
  return key && { ...place, readers, key, project };
}

export const isDeep = (place: Place) => place.readers.some(({ deep }) => deep);

/** The entry of a map that has this name there. */
export const slotNamed = ({ key = [], namedBy }: Place, name: string): Slot =>
  namedBy === undefined ? { key: [...key, name] } : { key, entry: { [namedBy]: name } };

/** The inverse of `slotNamed`. */
export const nameInSlot = ({ namedBy }: Place, { key, entry }: Slot) =>
  namedBy === undefined ? key?.at(-1) : entry?.[namedBy];

/** Where an item sits in a place. */
export function addressIn(place: Place, name: string): { path: string; slot: Slot } {
  const { shape, path, key, ending } = place;
  if (shape === "map") return { path, slot: slotNamed(place, place.dialect?.keyFor?.(name) ?? name) };
  if (shape === "document") return { path, slot: { key, block: `rule/${name}` } };
  const stem = ending.startsWith("/") ? slug(name) : isDeep(place) ? name : name.replaceAll("/", "-");
  return { path: under(path, (shape === "folders" ? name : stem) + ending), slot: WHOLE };
}

/** Whether a copy there is one that the tool uses as its own. */
export const isGoodFor = ({ role }: Reader) => role === undefined || role === "borrowed";

/** The tools for which a copy in this place is a good one. */
export const toolsServedBy = ({ readers }: Place) => unique(readers.filter(isGoodFor).map(({ tool }) => tool.id));
