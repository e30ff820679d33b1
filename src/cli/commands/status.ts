import { apiId } from "../../hub/items.ts";
import { unmanagedIn } from "../../sync/inventory.ts";
import { reportOf, survey } from "../../sync/sync.ts";
import { unique } from "../../system/values.ts";
import { inDisplayOrder, toolName } from "../../targets/catalogue.ts";
import { countByKind, describeChanges, showChanges } from "../show-changes.ts";
import { exitCodeOf, nameSome, showLosses, showProblems } from "../show-problems.ts";
import { showRoutes } from "../show-routes.ts";
import { table } from "../terminal.ts";
import type { Context } from "./context.ts";
import { planJson } from "./sync.ts";

export function statusCommand({ host, terminal, flags }: Context<{ targets?: string[] }>): number {
  const found = survey(host, flags);
  // Having no hub yet is a state worth showing, not a failure.
  const report = reportOf(found.isEmpty ? { ...found, errors: [], warnings: found.errors } : found);
  const { plans, changes } = report;
  const unmanaged = found.workspaces.flatMap(unmanagedIn);
  const hubs = plans.map(({ workspace: { site, hub }, servedSkills }) => ({
    scope: site.scope,
    path: site.dir,
    items: unique([...hub.items.keys(), ...servedSkills.keys(), ...[...hub.api.providers.keys()].map(apiId)]),
  }));
  const targets = inDisplayOrder(plans.flatMap((plan) => [...plan.targets.active])).map((id) => ({
    id,
    items: unique(plans.flatMap(({ delivered }) => [...(delivered.get(id) ?? [])])),
  }));
  terminal.json({ ...planJson(report), hubs, targets, unmanaged });

  const { dim, green, bold } = terminal.color;
  terminal.print(
    hubs.map(
      ({ scope, path, items }) => `${bold(`${scope} hub`)} ${terminal.path(path)}: ${countByKind(items) || "empty"}`,
    ),
  );
  const rows = targets.map(({ id, items }) => {
    const pending = describeChanges(terminal, changes, id, false);
    const isSwitched = report.routes.some(({ target, model }) => target === id && model);
    const held = [countByKind(items), isSwitched && "the model"].filter(Boolean).join(", ");
    return [`  ${toolName(id)}`, pending || (held ? `${green("has")} ${held}` : dim("has nothing from the hub"))];
  });
  terminal.print(table(rows));
  showRoutes(terminal, report.routes);
  showChanges(terminal, changes);
  const ids = unique(unmanaged.map(({ item }) => item));
  if (ids.length > 0)
    terminal.print([`Not managed: ${nameSome(terminal, ids, 5)}`, "  `loadout adopt` takes them into the hub."]);
  showLosses(terminal, report.losses);
  showProblems(terminal, report);
  if (changes.length > 0) terminal.print(["`loadout diff` shows what is pending; `loadout sync` writes it."]);
  else if (plans.length > 0 && exitCodeOf(report) === 0) terminal.print(["Everything is in sync."]);
  return exitCodeOf(report);
}
