import { isBroken } from "../../hub/load.ts";
import { EFFECTS, loadPermissions, PERMISSIONS } from "../../hub/permissions.ts";
import { CODEX, GUARDED } from "../../targets/guards/tools.ts";
import { WIRING } from "../plan/copies.ts";
import type { Request } from "../plan/layout.ts";
import type { Plan } from "../plan/settle.ts";
import { Home, isGuardItem } from "./homes.ts";
import { type HookRequest, planHook } from "./hooks.ts";
import { planPermissions } from "./permissions.ts";
import { ToolPlan } from "./settle.ts";

/** Plans the hub's hooks and permissions, and the removal of those that it no longer has. */
export function planGuards(plan: Plan, hooks: Request[]): void {
  const { workspace } = plan;
  const { hub, ledger, site, disk, catalogue } = workspace;
  const permissions = loadPermissions(site, disk, catalogue, plan.errors);
  const claimed = [...ledger.byItem.keys()].filter(isGuardItem);
  const hasRules = EFFECTS.some((effect) => permissions?.[effect].length);
  if (hooks.length + claimed.length === 0 && !hasRules && !ledger.byItem.has(WIRING)) return;

  const shares = GUARDED.map((tool) => new ToolPlan(plan, new Home(workspace, tool)));
  for (const { home } of shares) for (const item of [...claimed, WIRING]) plan.keep(home.claimsOf(item));

  for (const request of hooks) if (plan.includes(request.item.id)) planHook(shares, request as HookRequest);
  const requested = new Set(hooks.map(({ item }) => item.id));
  for (const item of claimed) {
    const isUnknown = !hub.items.has(item) && isBroken(hub, item);
    if (item === PERMISSIONS || requested.has(item) || isUnknown || !plan.includes(item)) continue;
    for (const share of shares.filter(({ isInReach }) => isInReach))
      share.settle({ item, stale: share.home.claimsOf(item), releases: !plan.targets.all.includes(share.id) });
  }
  if (permissions && plan.includes(PERMISSIONS)) planPermissions(shares, permissions);
  for (const share of shares) share.dropUnusedAdapter(claimed);

  // A list of losses may be cut short, and this must not be missed.
  const path = new Home(workspace, CODEX).at(CODEX.hooks);
  if (plan.tasks.some((task) => task.path === path && (task.action === "create" || task.action === "update"))) {
    const message = "Codex does not run a new or changed hook until you trust it, and does not say so";
    plan.warnings.push({ path, message, hint: "Open Codex, and approve it in /hooks." });
  }
}
