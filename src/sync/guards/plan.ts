import type { Request } from "../plan/layout.ts";
import type { Plan } from "../plan/settle.ts";

/** Plans the hub's hooks and permissions. */
export function planGuards(plan: Plan, hooks: Request[]): void {
  for (const { item, wanted } of hooks) {
    for (const target of wanted) plan.losses.push({ item: item.id, target, field: "hook", reason: "not written" });
  }
}
