import { GATEWAY } from "../../hub/exposure.ts";
import { itemId, NOUNS, splitId } from "../../hub/items.ts";
import { SKILL_FILE } from "../../hub/skills.ts";
import { filesIn, foldersIn } from "../../hub/walk.ts";
import { parseSlot, type Slot, slotId, WHOLE } from "../../system/edit/parts.ts";
import { attempt, LoadoutError, type Problem } from "../../system/errors.ts";
import { under } from "../../system/paths.ts";
import { asMap, groupBy, isFields, unique, valueAt } from "../../system/values.ts";
import { addressIn, isDeep, nameInSlot, type Place, placeForProject, slotNamed } from "../../targets/places.ts";
import { isGeneratedId, isGeneratedSkill } from "../expose/generated.ts";
import { isGateway } from "../launcher.ts";
import { addressOf, LINK_SLOT } from "../ledger.ts";
import { copiesOf } from "../plan/copies.ts";
import { OverlapGuard } from "../plan/overlap.ts";
import { readAt } from "../plan/render.ts";
import type { Workspace } from "../workspace.ts";
import type { Sighting } from "./found.ts";

type Spot = { name: string; path: string; slot: Slot; skip?: string };

function skillsIn({ disk }: Workspace, place: Place, problems: Problem[]): Spot[] {
  const isSkill = (path: string) =>
    disk.has(under(path, SKILL_FILE)) ||
    attempt(problems, path, () => disk.list(path).some(({ name }) => name.toUpperCase() === "SKILL.MD"));
  return foldersIn(disk, place.path, problems).flatMap((folder): Spot[] => {
    if (isSkill(folder.path)) return [{ ...folder, slot: WHOLE }];
    const skip = "it sits one folder deeper than tools agree on, so syncing it would give its tool a second copy";
    return foldersIn(disk, folder.path, []).flatMap((inner) =>
      isSkill(inner.path) ? { ...inner, slot: WHOLE, skip } : [],
    );
  });
}

function entriesIn(workspace: Workspace, place: Place): Spot[] {
  const { path, key = [], namedBy } = place;
  const held = workspace.file(path).get({ key }) ?? (namedBy === undefined ? {} : []);
  if (namedBy === undefined ? !isFields(held) : !Array.isArray(held)) {
    const shape = `${namedBy === undefined ? "map" : "list"} of ${place.kind === "mcp" ? "servers" : `${NOUNS[place.kind]}s`}`;
    throw new LoadoutError("invalid", `${key.join(".")} should be a ${shape}`);
  }
  const names = Array.isArray(held) ? held.map((entry) => valueAt(entry, [namedBy ?? ""])) : Object.keys(held);
  return unique(names).flatMap((name) => {
    if (typeof name !== "string") return [];
    const slot = slotNamed(place, name);
    return place.dialect?.skips?.(name, workspace.file(path).get(slot)) ? [] : { name, path, slot };
  });
}

function blocksIn(workspace: Workspace, { path, key }: Place): Spot[] {
  const blocks = [...workspace.file(path).markdown(key).parts.keys()].filter((block) => block.startsWith("rule/"));
  return blocks.map((block) => ({ name: block.slice("rule/".length), path, slot: { key, block } }));
}

/** What a place holds, going by names alone. A context file's own text is not among it. */
export function spotsIn(workspace: Workspace, place: Place, problems: Problem[]): Spot[] {
  const { shape, path, ending } = place;
  if (!workspace.disk.has(path)) {
    // This reports a link on the way there that leads nowhere, or out of the project.
    attempt(problems, path, () => workspace.disk.real(path));
    return [];
  }
  if (shape === "folders") return skillsIn(workspace, place, problems);
  if (shape !== "files")
    return attempt(problems, path, () => (shape === "map" ? entriesIn : blocksIn)(workspace, place)) ?? [];
  // A command that is kept as a skill looks like any other skill.
  if (ending === `/${SKILL_FILE}`) return [];
  if (ending.startsWith("/")) {
    const spots = foldersIn(workspace.disk, path, problems).map((folder) => ({
      name: folder.name,
      path: under(folder.path, ending.slice(1)),
      slot: WHOLE,
    }));
    return spots.filter((spot) => workspace.disk.has(spot.path));
  }
  const isTaken = (file: string) =>
    workspace.places.some(
      (other) =>
        other.path === path && other.ending.length > ending.length && file.toLowerCase().endsWith(other.ending),
    );
  const files = filesIn(workspace.disk, path, ending, isDeep(place), problems);
  return files.flatMap((file) => (isTaken(file.path) ? [] : { ...file, slot: WHOLE }));
}

function withProjectMaps(workspace: Workspace, place: Place): Place[] {
  const key = place.readers.find(({ projectKey }) => projectKey)?.projectKey;
  const projects =
    key && attempt([], place.path, () => workspace.file(place.path).get({ key: key.slice(0, key.indexOf("*")) }));
  return [place, ...Object.keys(asMap(projects)).flatMap((project) => placeForProject(place, project) ?? [])];
}

export function ownedSightings(workspace: Workspace): Sighting[] {
  return [...workspace.ledger.byItem].flatMap(([id, all]) => {
    const item = isGeneratedId(workspace.hub, id) ? undefined : splitId(id);
    const copies = item
      ? copiesOf(
          workspace,
          id,
          all.filter(({ slot }) => slot !== LINK_SLOT),
        ).copies.filter(({ place }) => place.kind === item.kind)
      : [];
    return copies.map(({ place, path, claims }) => ({
      id,
      ...item!,
      place,
      path,
      claims,
      slot: parseSlot(claims[0]!.slot),
    }));
  });
}

const keyOf = ({ path, slot }: { path: string; slot: Slot }) => addressOf(path, slotId(slot));
const mainFileOf = ({ place, path }: Pick<Sighting, "place" | "path">) =>
  place.shape === "folders" ? under(path, SKILL_FILE) : path;

/** A tool may know an item under a flattened or cleaned-up name, or a command as a skill. */
function underTheirOwnNames(workspace: Workspace, sightings: Sighting[]): Sighting[] {
  const { hub, places } = workspace;
  // Of two names for one address the later wins: `git/commit` over the `git-commit` that it was flattened to.
  const nested = sightings.filter(({ name }) => name.includes("/"));
  const byKind = groupBy([...sightings, ...nested, ...hub.items.values()], ({ kind }) => kind);
  const renamed = new Map<string, Pick<Sighting, "id" | "kind" | "name" | "place">>();
  for (const place of places.filter(({ shape }) => shape === "files" || shape === "map")) {
    for (const { id, kind, name } of byKind.get(place.kind) ?? []) {
      const address = addressIn(place, name);
      const isAsNamed = address.slot.key
        ? nameInSlot(place, address.slot) === name
        : address.path === under(place.path, name + place.ending);
      if (!isAsNamed || place.ending.startsWith("/")) renamed.set(keyOf(address), { id, kind, name, place });
    }
  }
  return sightings.map((sighting) => {
    const path = mainFileOf(sighting);
    const known = hub.items.has(sighting.id) ? undefined : renamed.get(keyOf({ path, slot: sighting.slot }));
    const isManualOnly = () =>
      attempt([], path, () => /^disable-model-invocation: true/m.test(workspace.file(path).text ?? ""));
    return known && (sighting.kind !== "skill" || isManualOnly()) ? { ...sighting, ...known, path } : sighting;
  });
}

/** The gateway's entry or a skill that Loadout made, left by an eject or by another hub. It is no item. */
function isGenerated(workspace: Workspace, place: Place, { name, path, slot }: Spot): boolean {
  if (place.kind === "skill") return isGeneratedSkill(workspace, path);
  const read = () => readAt(workspace, { place, path, slot }, name).fields;
  return place.kind === "mcp" && name === GATEWAY && isGateway(attempt([], path, read) ?? {});
}

/** Every copy in the tools' places that Loadout does not own, going mostly by names. */
export function unownedSightings(workspace: Workspace, problems: Problem[]): Sighting[] {
  const { ledger, disk } = workspace;
  const guard = new OverlapGuard(workspace);
  const isClaimed = (place: Place, path: string, slot: Slot) =>
    place.spellings.some((spelling) => ledger.at(spelling + path.slice(place.path.length), slotId(slot)).length > 0);
  const sightings = workspace.places
    .flatMap((place) => withProjectMaps(workspace, place))
    .flatMap((place) =>
      spotsIn(workspace, place, problems).flatMap((spot): Sighting | [] => {
        if (isClaimed(place, mainFileOf({ place, path: spot.path }), spot.slot)) return [];
        if (isGenerated(workspace, place, spot)) return [];
        if (attempt([], spot.path, () => guard.isSource(disk.real(spot.path)))) return [];
        return { ...spot, id: itemId(place.kind, spot.name), kind: place.kind, place, claims: [] };
      }),
    );
  return underTheirOwnNames(workspace, sightings);
}
