import type { Item } from "../../hub/items.ts";
import { SKILL_FILE, skillFiles } from "../../hub/skills.ts";
import { slotId } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { under } from "../../system/paths.ts";
import { cached } from "../../system/values.ts";
import { addressIn, ownersOf, type Place } from "../../targets/places.ts";
import { type Claim, LINK_SLOT } from "../ledger.ts";
import type { Workspace } from "../workspace.ts";

/**
 * Whether an item's own switches take it from the tool whose place this is, so that even an original has to leave.
 * `all` are the hub's targets: a tool that was dropped from those keeps its originals.
 */
export function isTakenFrom({ hub }: Workspace, id: string, place: Place, all: string[]): boolean {
  const { targets, except = [] } = hub.settings.items.get(id) ?? {};
  if (!targets) return false;
  const owners = ownersOf(place);
  const isForNone = !owners.some((tool) => targets.includes(tool));
  return owners.some((tool) => all.includes(tool) && (isForNone || except.includes(tool)));
}

/**
 * Tells whether a place holds a copy that Loadout did not put there: an adopted original, or something unmanaged of
 * the same name. Such a copy stays where it is, and the rest are arranged around it.
 */
export function foreignCopyFinder(workspace: Workspace, all: string[]): (item: Item, place: Place) => boolean {
  const { disk, ledger } = workspace;
  const listings = new Map<Place, Set<string>>();
  const list = ({ path }: Place) => new Set(attempt([], path, () => disk.list(path))?.map(({ name }) => name));

  return (item, place) => {
    if (place.shape === "document") return false;
    if (place.shape === "folders" && !cached(listings, place, () => list(place)).has(item.name)) return false;
    const { path, slot } = addressIn(place, item.name);
    const [link] = place.shape === "folders" ? ledger.at(path, LINK_SLOT) : [];
    const stays = ({ original }: Claim) => original && !isTakenFrom(workspace, item.id, place, all);
    if (link) return stays(link);
    const claims = ledger.at(place.shape === "folders" ? under(path, SKILL_FILE) : path, slotId(slot));
    if (claims.length > 0 && !claims.some((claim) => claim.item === item.id && stays(claim))) return false;
    if (place.shape === "files") return disk.has(path);
    const isThere = () =>
      place.shape === "map"
        ? workspace.file(path).get(slot) !== undefined
        : skillFiles(workspace, path).some(({ name }) => name === SKILL_FILE);
    // What cannot be read may be a copy. Taking it for one gets the fault reported, and keeps a second copy away.
    return attempt([], path, isThere) ?? (claims.length > 0 || place.shape === "folders");
  };
}
