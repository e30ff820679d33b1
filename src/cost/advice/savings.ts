import { join } from "node:path";
import { SKILL_FILE } from "../../hub/skills.ts";
import { finderWords } from "../../sync/expose/finder.ts";
import { FINDER, FINDER_ID } from "../../sync/expose/generated.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { withChanges } from "../bill/change.ts";
import { priceInventory } from "../bill/price.ts";
import type { Change, Held, Inventory, TargetBill } from "../bill/types.ts";
import type { Effect, Saving } from "./types.ts";

/** The one skill that stands for those that are `expose: search`, unless it is there already. */
function finderFor(hidden: Held[], { items, skillFolders }: Inventory): Held[] {
  if (hidden.length === 0 || items.some(({ name }) => name === FINDER)) return [];
  const { scope } = hidden[0]!;
  const { description } = finderWords(
    hidden.map(({ name }) => ({ name, tags: [] })),
    "loadout",
  );
  const path = join(skillFolders?.[scope] ?? "", FINDER, SKILL_FILE);
  return [{ kind: "skill", id: FINDER_ID, name: FINDER, listedAs: FINDER, description, scope, path, origin: "hub" }];
}

/** The tools that read every folder in which one of these targets could be given a skill. */
export function onlookers({ places }: Workspace, targets: string[]): string[] {
  const readers = places
    .filter(({ shape }) => shape === "folders")
    .map((place) => place.readers.flatMap(({ tool, use }) => (use === "never" ? [] : tool.id)));
  return targets.flatMap((target) => {
    const [first = [], ...others] = readers.filter((ids) => ids.includes(target));
    return first.filter((id) => others.every((ids) => ids.includes(id)));
  });
}

/** A target's bill after those of the changes that hold in it. */
export function billAfter(bill: TargetBill, all: Effect[]): TargetBill {
  const { inventory } = bill;
  const present = new Set(bill.rows.map(({ item }) => item));
  const changes = all.filter(({ item, targets, spills }) =>
    present.has(item) ? (targets?.includes(bill.id) ?? true) : spills?.targets.includes(bill.id),
  );
  const spilled = changes.flatMap(({ item, spills }) => (present.has(item) ? [] : spills!.held));
  if (changes.length === 0) return bill;
  const hides = ({ item, to }: Change) => to === "exposure" && item.startsWith("skill/");
  const hidden = new Set(changes.filter(hides).map(({ item }) => item));
  const gone = new Set(changes.flatMap(({ item, to }) => (to === "removed" || hidden.has(item) ? item : [])));
  const finder = finderFor(
    inventory.items.filter(({ id }) => hidden.has(id)),
    inventory,
  );
  const items = [...inventory.items.filter(({ id }) => !gone.has(id)), ...finder, ...spilled];
  return priceInventory(
    withChanges(
      { ...inventory, items },
      changes.filter(({ item }) => !gone.has(item)),
    ),
  );
}

/** The difference of two bills, so that nothing is claimed that a client saves by itself. */
export function savingsOf(bills: TargetBill[], changes: Effect[]): Saving[] {
  return bills.flatMap((bill) => {
    const after = billAfter(bill, changes);
    return after === bill ? [] : { target: bill.id, tokens: bill.total - after.total };
  });
}
