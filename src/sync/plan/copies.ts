import { dirname, sep } from "node:path";
import { splitId } from "../../hub/items.ts";
import { parseSlot } from "../../system/edit/parts.ts";
import { isWithin, under } from "../../system/paths.ts";
import { cached, sameValue } from "../../system/values.ts";
import { expand, nameInSlot, type Place, placeForProject, slotNamed } from "../../targets/places.ts";
import { type Claim, LINK_SLOT } from "../ledger.ts";
import type { Workspace } from "../workspace.ts";

/** The ledger's name for import lines and settings that let a tool read the items. */
export const WIRING = "wiring";

/** `id` is an item's, or a bare kind. */
export const mayNeedWires = (id: string) => /^(?:rule|mcp|skill|command)\b/.test(id);

/** The claims that make up one copy of an item. */
export interface OwnedCopy {
  item: string;
  place: Place;
  /** The file, or a skill's folder. */
  path: string;
  claims: Claim[];
}

function isSettingFor({ host, site }: Workspace, { readers }: Place, claim: Claim): boolean {
  const { key } = parseSlot(claim.slot);
  return readers.some(({ tool, needs, listedIn }) =>
    [needs, listedIn].some(
      (at) => key && at && sameValue(at.key, key) && expand(host, tool, at.path, site.root) === claim.path,
    ),
  );
}

function locateIn(workspace: Workspace, place: Place, claim: Claim): { place: Place; path: string } | undefined {
  const { path } = claim;
  if (claim.item === WIRING && isSettingFor(workspace, place, claim)) return { place, path };
  if (claim.item === WIRING && place.shape !== "document") return undefined;
  if (claim.slot === LINK_SLOT)
    return place.shape === "folders" && place.spellings.includes(dirname(path)) ? { place, path } : undefined;
  if (place.shape === "folders" || place.shape === "files") {
    const base =
      claim.slot === "-" ? place.spellings.find((folder) => path !== folder && isWithin(folder, path)) : undefined;
    if (base === undefined) return undefined;
    const end = path.indexOf(sep, base.length + 1);
    if (place.shape === "folders") return end < 0 ? undefined : { place, path: path.slice(0, end) };
    if (place.ending.startsWith("/"))
      return end < 0 ? undefined : { place, path: under(path.slice(0, end), place.ending.slice(1)) };
    return path.toLowerCase().endsWith(place.ending) ? { place, path } : undefined;
  }
  const slot = parseSlot(claim.slot);
  const { key, block } = slot;
  if (!place.spellings.includes(path)) return undefined;
  if (place.shape === "document") return block !== undefined && sameValue(key, place.key) ? { place, path } : undefined;
  if (place.namedBy !== undefined)
    return sameValue(slot, slotNamed(place, nameInSlot(place, slot) ?? "")) ? { place, path } : undefined;
  const holder = [place, placeForProject(place, key?.[1] ?? "")].find(
    (map) => map && sameValue(map.key, key?.slice(0, -1)),
  );
  return holder && block === undefined && !slot.entry ? { place: holder, path } : undefined;
}

/**
 * Groups one item's claims into copies. A claim on anything but a place of the item's kind belongs to no copy, and
 * is never acted on: it may come from a cloned project, or from a tool whose folder has since been moved.
 */
export function copiesOf(
  workspace: Workspace,
  item: string,
  claims: Claim[],
): { copies: OwnedCopy[]; strays: Claim[] } {
  const kind = splitId(item)?.kind;
  // A server may be a skill, and a skill is a rule to a tool that has no skills.
  const forms: unknown[] = kind === "mcp" ? [kind, "skill", "rule"] : kind === "skill" ? [kind, "rule"] : [kind];
  const fits = (place: Place) => item === WIRING || forms.includes(place.kind);
  const locate = (places: Place[], claim: Claim) => {
    let found: ReturnType<typeof locateIn>;
    for (const place of places) if (fits(place)) found ??= locateIn(workspace, place, claim);
    return found;
  };
  const copies = new Map<string, OwnedCopy>();
  const strays: Claim[] = [];
  for (const claim of claims) {
    const found = locate(workspace.places, claim) ?? locate(workspace.everyPlace, claim);
    if (!found) {
      strays.push(claim);
      continue;
    }
    const id = `${found.path}\t${claim.slot}`;
    cached(copies, id, (): OwnedCopy => ({ item, ...found, claims: [] })).claims.push(claim);
  }
  return { copies: [...copies.values()], strays };
}

/** The folder that exists only for this copy, if it has one. */
export function ownFolder(place: Place, path: string): string | undefined {
  return place.shape === "folders" ? path : place.ending.startsWith("/") ? dirname(path) : undefined;
}
