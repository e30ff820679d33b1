import { resolve } from "node:path";
import { isBroken } from "../../hub/load.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { valueHash } from "../../system/hash.ts";
import { shortenHome } from "../../system/host.ts";
import { append, cached, defined, groupBy, nonEmpty } from "../../system/values.ts";
import { isSwitchedOff } from "../../targets/dialects/mcp.ts";
import { ownersOf } from "../../targets/places.ts";
import { isAlias } from "../plan/aliases.ts";
import { projectsOf } from "../plan/item-layout.ts";
import { switchedOffIn } from "../plan/off.ts";
import type { Workspace } from "../workspace.ts";
import { type ContextFiles, contextFiles } from "./context-files.ts";
import { choiceOf, type DefinedCopy, type Sighting, type SkillCopy } from "./found.ts";
import { adoptHandEdits } from "./hand-edit.ts";
import { bundledSightings, markInstalled } from "./installed.ts";
import type { Intake, Selection } from "./intake.ts";
import { adoptNewItem } from "./new-item.ts";
import { type Copy, readCopies } from "./read-copies.ts";
import { ownedSightings, unownedSightings } from "./scan.ts";
import { adoptNewSkill, adoptSkillEdits } from "./skills.ts";

/** Everything in the tools that Loadout does not own. */
export function sightUnowned(
  workspace: Workspace,
  problems: Problem[],
): { sightings: Sighting[]; context: ContextFiles } {
  const items = unownedSightings(workspace, problems);
  const context = contextFiles(workspace, items);
  const sightings = [...items, ...context.sightings];
  markInstalled(workspace, sightings);
  return { sightings: [...sightings, ...bundledSightings(workspace)], context };
}

/** One project's private servers may share a name with any other server, and need no decision if they differ. */
function withoutOtherProjects(intake: Intake, copies: Copy[]): Copy[] {
  const { workspace } = intake;
  const item = workspace.hub.items.get(copies[0]!.id);
  const isGlobal = copies.some(({ place }) => place.project === undefined);
  const hashOf = (copy: Copy) => ("value" in copy ? valueHash(copy.value) : "");
  return copies.filter((copy) => {
    const { project } = copy.place;
    if (project === undefined || copy.claims.length > 0) return true;
    if (resolve(project) !== project) {
      intake.skipped.push({
        item: copy.id,
        path: copy.path,
        reason: `its project, ${project}, is not a plain absolute path`,
      });
      return false;
    }
    if (item ? projectsOf(workspace, item)?.includes(project) : !isGlobal && hashOf(copy) === hashOf(copies[0]!))
      return true;
    intake.skipped.push({
      item: copy.id,
      path: copy.path,
      reason: `it is private to ${project}, and another server has its name`,
    });
    return false;
  });
}

function adoptNew(
  intake: Intake,
  copies: Copy[],
  chosen: Copy | undefined,
  context: ContextFiles,
  off: Map<string, string[]>,
): void {
  const { workspace } = intake;
  const { id, kind } = copies[0]!;
  const isOff = (copy: Copy) => {
    const [tool] = ownersOf(copy.place);
    const names = tool ? cached(off, `${tool} ${kind}`, () => switchedOffIn(workspace, tool, kind)) : [];
    return names.includes(copy.name) || (kind === "mcp" && "reading" in copy && isSwitchedOff(copy.reading.own));
  };
  const taken: Copy[] =
    kind === "skill"
      ? adoptNewSkill(intake, copies as SkillCopy[], chosen as SkillCopy | undefined)
      : adoptNewItem(intake, copies as DefinedCopy[], isOff, chosen as DefinedCopy | undefined);
  if (taken.length === 0) return;
  const projects = taken.flatMap(({ place: { project } }) =>
    project === undefined ? [] : shortenHome(workspace.host, project),
  );
  const switches = defined({
    enabled: taken.every(isOff) ? false : undefined,
    targets: context.targets.get(id),
    projects: nonEmpty(projects),
  });
  if (nonEmpty(switches)) intake.switches.set(id, switches);
  intake.warnings.push(...(context.overlaps.get(id) ?? []));
}

const isEdited = (copy: Copy) =>
  "value" in copy && copy.claims.length > 0 && !copy.claims.some(({ hash }) => hash === valueHash(copy.value));

function pickedAmong(copies: Copy[], { picks = [] }: Selection): Copy | undefined {
  const picked = copies.filter((copy) => picks.some(({ item, path }) => item === copy.id && path === copy.path));
  // One file may hold a server for each of several projects.
  return picked.find(isEdited) ?? picked[0];
}

/** Fills `intake`. Reads the disk, and writes nothing. Returns the ids of all that the tools hold. */
export function planIntake(intake: Intake): Set<string> {
  const { workspace, selection, isNamed } = intake;
  const { hub } = workspace;
  const { sightings: unowned, context } = sightUnowned(workspace, isNamed ? [] : intake.errors);
  // A copy whose item was deleted from the hub is about to go, and comes back only by name or if the hub is lost.
  const owned = ownedSightings(workspace).filter(({ id }) => hub.items.has(id) || isNamed || !hub.exists);
  const all = [...owned, ...unowned].filter(({ place, name, path }) => !isAlias(workspace, place, name, path));
  const selected = all.filter(({ id }) => selection.items?.includes(id) ?? true);
  const byItem = groupBy(selected, ({ id }) => id);
  if (!isNamed) intake.skipped.push(...context.private);
  append(intake.errors, hub.errors);

  const sightings = [...byItem].flatMap(([id, group]) => {
    if (isBroken(hub, id) || (selection.from && !choiceOf(selection.from, group))) return [];
    const plain = group.filter(({ skip }) => !skip);
    const kept = isNamed && plain.length === 0 ? group : plain;
    for (const { path, skip } of hub.items.has(id) ? [] : group.filter((one) => !kept.includes(one))) {
      intake.skipped.push({ item: id, path, reason: skip! });
    }
    return kept;
  });
  const off = new Map<string, string[]>();
  for (const [id, group] of groupBy(readCopies(intake, sightings), (copy) => copy.id)) {
    const copies = withoutOtherProjects(intake, group);
    const item = hub.items.get(id);
    const asked = selection.from ? choiceOf(selection.from, copies) : pickedAmong(copies, selection);
    // Another copy's edit must not come in place of the one that was asked for.
    if (copies.length === 0 || (!asked && (selection.from || (isNamed && selection.picks)))) continue;
    const chosen = asked ?? (item ? undefined : copies.find(isEdited));
    attempt(intake.errors, copies[0]!.path, () => {
      if (!item) adoptNew(intake, copies, chosen, context, off);
      else if (item.kind === "skill")
        adoptSkillEdits(intake, item, copies as SkillCopy[], chosen as SkillCopy | undefined);
      else adoptHandEdits(intake, item, copies as DefinedCopy[], chosen as DefinedCopy | undefined);
    });
  }
  return new Set(all.map(({ id }) => id));
}
