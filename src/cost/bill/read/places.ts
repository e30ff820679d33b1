import { join } from "node:path";
import type { Kind } from "../../../hub/items.ts";
import { asMap, type Fields, isFields, valueAt } from "../../../system/values.ts";
import { isUserPath, type Place, placeForProject, placesOf, type Reader } from "../../../targets/places.ts";
import type { Settings } from "./settings.ts";
import type { Shelf } from "./shelf.ts";

/** A place as one tool reads it. */
export interface Spot {
  place: Place;
  reader: Reader;
  shelf: Shelf;
  plugin?: string;
  /** Its map of entries, where that has been read already. */
  held?: Fields;
}

/** The entries of a place in a config file, which may be a map or a list. */
export function entriesIn({
  place: { path, key = [], namedBy = "" },
  shelf,
  held,
}: Spot): { name: string; entry: Fields }[] {
  const all = held ?? valueAt(shelf.config(path), key);
  const named = Array.isArray(all)
    ? all.map((entry: unknown) => [valueAt(entry, [namedBy]), entry])
    : Object.entries(asMap(all));
  return named.flatMap(([name, entry]) => (typeof name === "string" && isFields(entry) ? { name, entry } : []));
}

/** Whether what a tool needs in order to read a place is there. An import line is followed where it stands. */
export function isWired(settings: Settings, { needs }: Reader): boolean {
  if (!needs || needs.ifHiding) return true;
  const present = needs.key ? [settings.inFile(needs.path, needs.key)].flat() : [];
  return [needs.value].flat().every((value) => present.includes(value));
}

const isRead = (settings: Settings, reader: Reader) =>
  isWired(settings, reader) && !reader.unless?.some((path) => settings.has(path));

/** Context files are left at the root here, since they have rules of their own. */
function inProject(settings: Settings, path: string): string[] {
  const usual = settings.locate(path)!.path;
  const isWalked = settings.client.walksUp && !path.endsWith(".md");
  const isNearOnly = settings.client.inWorkingFolder?.some((start) => path.startsWith(start));
  return isWalked && !isNearOnly ? settings.upToRoot.map((folder) => join(folder, path)) : [usual];
}

/** Every place where the tool would look, its preferred one first. `unless` and `needs` are not yet applied. */
export function everySpot(settings: Settings, kind: Kind): Spot[] {
  const { host, tool } = settings;
  return settings.shelves.flatMap((shelf) =>
    placesOf(host, shelf.site, shelf.disk, [{ ...tool, [shelf.scope]: { [kind]: tool[shelf.scope][kind] } }]).flatMap(
      (found) => {
        const reader = found.readers[0]!;
        const folder = reader.path.replace(/\/\*.*/, "");
        const places = (isUserPath(folder) ? [found.path] : inProject(settings, folder)).map((path) => ({
          ...found,
          path,
        }));
        const ofProject = placeForProject(found, settings.project);
        return [...places, ...(ofProject ? [ofProject] : [])].map((one) => ({ place: one, reader, shelf }));
      },
    ),
  );
}

export const spotsOf = (settings: Settings, kind: Kind) =>
  everySpot(settings, kind).filter(({ reader }) => isRead(settings, reader));

/** The places in the order in which they win a name. */
export function byPrecedence({ client }: Settings, kind: Kind, spots: Spot[]): Spot[] {
  const winner = client.userWins?.some((one) => one === kind) ? "user" : "project";
  const rankOf = ({ place, reader, shelf, plugin }: Spot) =>
    place.project ? 0 : plugin ? 5 : (shelf.scope === winner ? 1 : 3) + (reader.role && !client.sharedWins ? 1 : 0);
  return spots.toSorted((a, b) => rankOf(a) - rankOf(b));
}
