import { basename } from "node:path";
import { itemId, type SkillFlaw, splitId } from "../../../hub/items.ts";
import { flawsOf, SKILL_FILE } from "../../../hub/skills.ts";
import { type Entry, filesIn, foldersIn } from "../../../hub/walk.ts";
import { type Page, readPage } from "../../../system/edit/frontmatter.ts";
import { attempt, type Problem } from "../../../system/errors.ts";
import { under } from "../../../system/paths.ts";
import { asText, cached, uniqueBy } from "../../../system/values.ts";
import { isDeep } from "../../../targets/places.ts";
import type { HeldEntry } from "../types.ts";
import { byPrecedence, entriesIn, everySpot, type Spot, spotsOf } from "./places.ts";
import { type Plugin, pluginSpots } from "./plugins.ts";
import type { Settings } from "./settings.ts";
import type { Shelf } from "./shelf.ts";

type EntryKind = HeldEntry["kind"];
type Read = Page & { flaws: SkillFlaw[] };

const FLAWS: Record<SkillFlaw, string> = {
  bom: "it starts with a byte-order mark",
  "loose-yaml": "its frontmatter is not strict YAML",
  "no-name": "it has no name",
  "no-description": "it has no description",
  "long-description": "its description is over 1,024 characters",
};

const textOf = (value: unknown) => (typeof value === "string" || typeof value === "number" ? String(value).trim() : "");

/** The files of a place that has one for each item. */
export function filesAt({ place, shelf: { disk } }: Spot, problems: Problem[], isNested = false): Entry[] {
  const { path, shape } = place;
  const ending = shape === "folders" ? `/${SKILL_FILE}` : place.ending;
  if (!ending.startsWith("/")) {
    const isOneFile = path.endsWith(ending) && attempt([], path, () => disk.stat(path)?.isFile());
    return isOneFile ? [{ path, name: basename(path, ending) }] : filesIn(disk, path, ending, isDeep(place), problems);
  }
  const fileIn = (folder: Entry): Entry[] => {
    const file = under(folder.path, ending.slice(1));
    return disk.has(file) ? [{ name: folder.name, path: file }] : [];
  };
  const inOrBelow = (folder: Entry) =>
    fileIn(folder).length > 0 || !isNested ? fileIn(folder) : foldersIn(disk, folder.path, problems).flatMap(fileIn);
  return [...fileIn({ path, name: basename(path) }), ...foldersIn(disk, path, problems).flatMap(inOrBelow)];
}

/** Reading is shared by every tool that looks at the same file. */
const pages = new WeakMap<Shelf, Map<string, Read>>();

function pageAt({ shelf, place }: Spot, path: string): Read {
  const syntax = place.shape === "folders" ? undefined : place.dialect?.syntax;
  if (syntax) return { ...syntax.read(shelf.disk.text(path) ?? ""), flaws: [] };
  return cached(
    cached(pages, shelf, () => new Map()),
    path,
    () => {
      const text = shelf.disk.text(path) ?? "";
      const page = readPage(text);
      return { ...page, flaws: flawsOf(text, page) };
    },
  );
}

function entryOf(settings: Settings, spot: Spot, kind: EntryKind, { name, path }: Entry, page: Read): HeldEntry {
  const { fields: header, body, flaws } = page;
  const description = textOf(header.description);
  const flaw = flaws.find((one) => kind === "skill" && settings.tool.dropsSkillsWith?.includes(one));
  const isManual =
    kind !== "agent" && settings.client.hidesManualSkills && asText(header["disable-model-invocation"]) === "true";
  return {
    kind,
    id: itemId(kind, name),
    name,
    listedAs: (kind !== "command" && textOf(header.name)) || name.replaceAll("/", ":"),
    description,
    header,
    body: description ? undefined : body,
    scope: spot.shelf.scope,
    path,
    origin: "unmanaged",
    shows: flaw || isManual ? "nothing" : undefined,
    note: flaw && `skipped: ${FLAWS[flaw]}`,
  };
}

function entriesAt(settings: Settings, spot: Spot, kind: EntryKind): HeldEntry[] {
  const { warnings } = settings.ground;
  const { path, shape } = spot.place;
  if (shape === "map")
    return entriesIn(spot).map(({ name, entry }) =>
      entryOf(settings, spot, kind, { name, path }, { fields: entry, body: "", flaws: [] }),
    );
  return filesAt(spot, warnings, kind === "skill" && settings.client.findsNestedSkills).flatMap((file) => {
    // `x.agent.md` is in the place for `.md` too.
    const entry = { ...file, name: file.name.replace(/\.(?:agent|prompt)$/, "") };
    return attempt(warnings, file.path, () => entryOf(settings, spot, kind, entry, pageAt(spot, file.path))) ?? [];
  });
}

function ofPlugin(entry: HeldEntry, plugin: Plugin): HeldEntry {
  const name = `${plugin.name}:${entry.name}`;
  const listedAs = plugin.prefixes.includes(entry.kind) ? `${plugin.name}:${entry.listedAs}` : entry.listedAs;
  return { ...entry, id: itemId(entry.kind, name), name, listedAs, origin: "plugin", plugin: plugin.name };
}

/** A skill that stands for a server keeps its kind and takes the server's id. */
function underHubName(settings: Settings, entry: HeldEntry): HeldEntry {
  const id = settings.ownerOf(entry.path) ?? entry.id;
  const { kind, name } = splitId(id)!;
  return kind === "command" && entry.kind === "skill"
    ? { ...entry, id, name, kind, isSkill: true }
    : { ...entry, id, name };
}

/** The skills, subagents and commands that a tool loads, the user's first. */
export function entriesOf(settings: Settings, plugins: Plugin[]): HeldEntry[] {
  const skillFolders = everySpot(settings, "skill").map(({ place }) => place.path);
  return (["skill", "agent", "command"] as const).flatMap((kind) => {
    const spots = spotsOf(settings, kind).filter(({ place }) => kind === "skill" || !skillFolders.includes(place.path));
    const found = [
      ...byPrecedence(settings, kind, spots).flatMap((spot) => entriesAt(settings, spot, kind)),
      ...plugins.flatMap((plugin) =>
        pluginSpots(settings, plugin, kind).flatMap((spot) =>
          entriesAt(settings, spot, kind).map((entry) => ofPlugin(entry, plugin)),
        ),
      ),
    ];
    const realOf = ({ path, scope, name }: HeldEntry) =>
      `${settings.ground[scope]!.disk.real(path)}\0${kind === "skill" ? "" : name}`;
    const isRepeated = kind === "skill" && settings.tool.repeatsSkills === "twice";
    const kept = new Set(uniqueBy(found.toReversed(), realOf));
    const distinct = found.filter((entry) => kept.has(entry));
    const winners = new Set(
      uniqueBy(distinct.toReversed(), (entry) => (isRepeated || entry.note ? entry : entry.listedAs)),
    );
    return distinct
      .filter((entry) => winners.has(entry))
      .sort((a, b) => b.scope.localeCompare(a.scope))
      .map((entry) => underHubName(settings, entry));
  });
}
