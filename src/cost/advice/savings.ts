import { join } from "node:path";
import { SKILL_FILE } from "../../hub/skills.ts";
import { finderWords } from "../../sync/expose/finder.ts";
import { FINDER, FINDER_ID } from "../../sync/expose/generated.ts";
import { withChanges } from "../bill/change.ts";
import { priceInventory } from "../bill/price.ts";
import type { Change, Held, Inventory, TargetBill } from "../bill/types.ts";
import type { Proposal, Saving } from "./types.ts";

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

/** A target's bill after those of the changes that hold in it. */
export function billAfter(bill: TargetBill, all: Proposal["changes"]): TargetBill {
  const { inventory } = bill;
  const present = new Set(bill.rows.map(({ item }) => item));
  const changes = all.filter(({ item, targets }) => present.has(item) && (targets?.includes(bill.id) ?? true));
  if (changes.length === 0) return bill;
  const hides = ({ item, to }: Change) => to === "exposure" && item.startsWith("skill/");
  const hidden = new Set(changes.filter(hides).map(({ item }) => item));
  const gone = new Set(changes.flatMap(({ item, to }) => (to === "removed" || hidden.has(item) ? item : [])));
  const finder = finderFor(
    inventory.items.filter(({ id }) => hidden.has(id)),
    inventory,
  );
  const items = [...inventory.items.filter(({ id }) => !gone.has(id)), ...finder];
  return priceInventory(
    withChanges(
      { ...inventory, items },
      changes.filter(({ item }) => !gone.has(item)),
    ),
  );
}

/** The difference of two bills, so that nothing is claimed that a client saves by itself. */
export function savingsOf(bills: TargetBill[], changes: Proposal["changes"]): Saving[] {
  return bills.flatMap((bill) => {
    const after = billAfter(bill, changes);
    return after === bill ? [] : { target: bill.id, tokens: bill.total - after.total };
  });
}
