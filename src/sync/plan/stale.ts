import { exposureOf } from "../../hub/exposure.ts";
import { splitId } from "../../hub/items.ts";
import { isBroken } from "../../hub/load.ts";
import { isMeantFor } from "../../hub/switches.ts";
import { parseSlot } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { foldersUpTo } from "../../system/paths.ts";
import { nonEmpty } from "../../system/values.ts";
import { isSwitchedOff } from "../../targets/dialects/mcp.ts";
import { toolsServedBy } from "../../targets/places.ts";
import { byAddress, LINK_SLOT } from "../ledger.ts";
import { compareSkill, unlinking } from "./compare-skill.ts";
import { compareValue, excuseRespelling } from "./compare-value.ts";
import { copiesOf, mayNeedWires, type OwnedCopy, ownFolder, WIRING } from "./copies.ts";
import type { Finding } from "./finding.ts";
import { projectsOf } from "./item-layout.ts";
import { placeName } from "./layout.ts";
import { switchedOffIn } from "./off.ts";
import { isTakenFrom } from "./presence.ts";
import { readValue } from "./render.ts";
import { canHold } from "./rule-layout.ts";
import type { Plan } from "./settle.ts";
import { compareLink } from "./skill-link.ts";

/** Whether an original is switched off by its own tool, as it was when `adopt` noted the item as off. */
function isOffAtOrigin({ workspace }: Plan, { item, place, path, claims }: OwnedCopy): boolean {
  const { kind, name } = splitId(item)!;
  const known = place.readers.filter(({ tool }) => workspace.catalogue.ids.includes(tool.id));
  if (known.some(({ tool }) => switchedOffIn(workspace, tool.id, kind).includes(name))) return true;
  const entry = kind === "mcp" && workspace.file(path).get(parseSlot(claims[0]!.slot));
  return Boolean(entry) && isSwitchedOff(attempt([], path, () => readValue(place, entry, name).own) ?? {});
}

/** What becomes of a copy that the layout no longer has. */
function fateOf(plan: Plan, copy: OwnedCopy, readers: string[]): "keep" | "release" | "delete" {
  const { workspace, targets } = plan;
  const { hub } = workspace;
  const item = hub.items.get(copy.item);
  const isOn = item !== undefined && hub.settings.items.get(item.id)?.enabled !== false;
  const isActive = (tool: string) => targets.active.has(tool);
  // A copy that moved must not go before every tool that read it has the new one.
  const isInReach =
    readers.length === 0 ? !targets.isNarrowed : isOn ? readers.every(isActive) : readers.some(isActive);
  if (!isInReach) return "keep";
  if (!copy.claims.some(({ original }) => original)) return "delete";
  if (readers.length === 0 || copy.item === WIRING) return "release";
  if (!isOn) return item && isOffAtOrigin(plan, copy) ? "keep" : "delete";
  if (projectsOf(workspace, item) || isTakenFrom(workspace, item.id, copy.place, targets.all)) return "delete";
  const isWanted = readers.some((tool) => isMeantFor(hub, item.id, tool));
  // A server's skill is Loadout's own making, even if it was found in place.
  const isServed = item.kind === "mcp" ? copy.place.kind !== "mcp" : isWanted && exposureOf(hub, item) === "search";
  return isServed || (item.kind === "rule" && !canHold(copy.place, item)) ? "delete" : "release";
}

function planRemoval(plan: Plan, copy: OwnedCopy): void {
  const { workspace, targets } = plan;
  const { item, place, path, claims } = copy;
  const readers = toolsServedBy(place);
  const current = (readers.length > 0 ? readers : place.readers.map(({ tool }) => tool.id)).filter((id) =>
    targets.all.includes(id),
  );
  const fate = fateOf(plan, copy, current);
  if (fate === "keep") return;
  for (const target of fate === "release" ? current.filter((tool) => !isMeantFor(workspace.hub, item, tool)) : []) {
    const reason = `not meant for this tool, but it reads ${placeName(place)}, where another tool's original stays`;
    plan.losses.push({ item, target, field: "targets", reason });
  }
  const perAddress = byAddress(claims);
  const task = {
    item,
    path,
    targets: current.length > 0 ? current : readers.filter((id) => workspace.ledger.targets.has(id)),
  };
  if (item === WIRING && fate === "delete") {
    return void plan.settle(
      task,
      perAddress.map(([claim]) => compareValue(workspace, path, parseSlot(claim!.slot), undefined)),
    );
  }
  if (claims[0]!.slot === LINK_SLOT) {
    const finding = compareLink(workspace, path);
    return void plan.settle(task, [fate === "release" ? { ...finding, write: undefined } : finding]);
  }
  const link = () => (place.shape === "folders" || place.shape === "files" ? unlinking(workspace, path) : undefined);
  const isInUse = () => {
    const real = workspace.disk.real(path);
    return !link() && (plan.isReserved(real, claims[0]!.slot) || plan.guard.isSource(real));
  };
  if (fate === "release" || isInUse()) {
    plan.settle(
      task,
      perAddress.map((held): Finding => ({ ...held[0]!, claims: held, wanted: [] })),
    );
    return;
  }
  const folder = ownFolder(place, path);
  const findings =
    place.shape === "folders"
      ? compareSkill(workspace, undefined, path, claims).findings
      : perAddress.map(([claim]) => compareValue(workspace, claim!.path, parseSlot(claim!.slot), undefined));
  if (place.shape === "map" && findings[0]?.write) {
    const read = () => readValue(place, findings[0]!.write!.expected, splitId(item)!.name);
    excuseRespelling(workspace, findings[0], attempt([], path, read));
  }
  const unlink = link();
  if (unlink || !folder) return void plan.settle({ ...task, writes: unlink && [unlink] }, findings);
  const real = workspace.disk.real(folder);
  // A run that was killed may have removed the files, and not yet their folders.
  const gone = findings.flatMap(({ path: file, write }) => (write ? [] : real + file.slice(folder.length)));
  const vacated = nonEmpty(gone.flatMap((file) => foldersUpTo(real, file)));
  plan.settle({ ...task, folder: real, vacated }, findings);
}

/** Plans the removal of whatever the ledger has and the layout does not. */
export function planStale(plan: Plan): void {
  const { workspace } = plan;
  const { hub, ledger, site } = workspace;
  const areWiresUnknown = [...hub.broken].some(mayNeedWires);
  for (const [item, claims] of ledger.byItem) {
    const stale = claims.filter((claim) => !plan.current.has(claim));
    const isUnknown = item === WIRING ? areWiresUnknown : !hub.items.has(item) && isBroken(hub, item);
    if (stale.length === 0 || isUnknown || !plan.includes(item)) continue;
    const { copies, strays } = copiesOf(workspace, item, stale);
    for (const copy of copies) attempt(plan.errors, copy.path, () => planRemoval(plan, copy));
    for (const { path } of site.scope === "project" ? strays : []) {
      const hint = `Update Loadout, or delete its lines from ${ledger.file}.`;
      plan.warnings.push({
        path,
        message: "the ledger lists this, but it is no place that a known tool reads; skipped",
        hint,
      });
    }
  }
}
