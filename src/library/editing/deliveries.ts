import { type Exposure, exposureOf } from "../../hub/exposure.ts";
import { maskAllKeys } from "../../hub/opaque.ts";
import { PERMISSIONS } from "../../hub/permissions.ts";
import { SKILL_FILE } from "../../hub/skills.ts";
import { maskText } from "../../hub/tokens.ts";
import type { Placement } from "../../sync/plan/layout.ts";
import { PlannedDisk } from "../../sync/plan/planned-disk.ts";
import type { Plan } from "../../sync/plan/settle.ts";
import type { Loss } from "../../sync/report.ts";
import { editConfig } from "../../system/edit/config.ts";
import { formatOf, Parts, type Slot } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { under } from "../../system/paths.ts";
import { uniqueBy } from "../../system/values.ts";
import { plainLines } from "./line-ends.ts";

/** What one tool has of an item once the plan has run. */
export interface Delivery {
  target: string;
  /** `held` is where a conflict keeps the tool's own copy in place. */
  state: "delivered" | "held" | "none";
  /** The tool gets it through Loadout, in this way. */
  expose?: Exposure;
  copies: { path: string; text: string }[];
  losses: Loss[];
}

/** An entry is shown in its file's own format, without its neighbours. */
function textOf(path: string, slot: Slot, value: unknown): string {
  if (typeof value === "string" && !slot.entry) return maskText(plainLines(value));
  const masked = maskAllKeys(value);
  return editConfig(formatOf(path), "", [{ path: slot.key ?? [], value: slot.entry ? [masked] : masked }]);
}

type Spot = Pick<Placement, "path" | "slot" | "targets">;

function spotsOf({ placements, pieces }: Plan, id: string): Spot[] {
  const placed = placements.filter(({ item }) => item.id === id);
  return [
    ...placed.map((one) => (one.item.kind === "skill" ? { ...one, path: under(one.path, SKILL_FILE) } : one)),
    ...pieces.filter(({ item }) => item === id),
  ];
}

export function deliveriesOf(plan: Plan, id: string): Delivery[] {
  const { workspace, targets, tasks, conflicts, losses, delivered } = plan;
  const item = workspace.hub.items.get(id);
  if (!item && id !== PERMISSIONS && !plan.servedSkills.has(id)) return [];
  const disk = new PlannedDisk(workspace.site.root, tasks);
  const copies = spotsOf(plan, id).flatMap((spot) => {
    const { path, slot } = spot;
    const value = attempt([], path, () => new Parts(path, disk.text(path, LIMITS.configBytes)).get(slot));
    return value === undefined ? [] : { ...spot, text: attempt([], path, () => textOf(path, slot, value)) ?? "" };
  });
  const expose = item ? exposureOf(workspace.hub, item) : id === PERMISSIONS ? "direct" : "gateway";
  return [...targets.active].map((target) => {
    const own = uniqueBy(
      copies.filter((copy) => copy.targets.includes(target)),
      ({ path, text }) => path + text,
    );
    const isHeld = own.some(({ path }) => conflicts.some((one) => one.item === id && path.startsWith(one.path)));
    const isDelivered = delivered.get(target)?.has(id) === true;
    return {
      target,
      state: isHeld ? "held" : isDelivered ? "delivered" : "none",
      expose: isDelivered && expose !== "direct" ? expose : undefined,
      copies: own.map(({ path, text }) => ({ path, text })),
      losses: losses.filter((loss) => loss.item === id && loss.target === target),
    };
  });
}
