import { dirname } from "node:path";
import { callableIds } from "../../hub/callables/find.ts";
import { exposureOf } from "../../hub/exposure.ts";
import type { Hub } from "../../hub/load.ts";
import { settingsPath } from "../../hub/settings-file.ts";
import { append, defined, groupBy, sameValue, unique, uniqueBy } from "../../system/values.ts";
import { Exposing } from "../expose/exposing.ts";
import { rememberRowsTask } from "../former-rows.ts";
import { planGuards } from "../guards/plan.ts";
import { attributesTask } from "../hub-files.ts";
import { launcherTask } from "../launcher.ts";
import { refusedLinksTask } from "../refused-links.ts";
import { planModel } from "../switching/plan.ts";
import { bookkeeping } from "../task.ts";
import type { Workspace } from "../workspace.ts";
import { folderTasks } from "./folders.ts";
import { layOutForProjects, layOutItems, projectsOf } from "./item-layout.ts";
import type { Layout, Placement, Request } from "./layout.ts";
import { unmetNeeds } from "./needs.ts";
import { overruled } from "./overruled.ts";
import { layOutRules } from "./rule-layout.ts";
import { hidingLosses } from "./rule-losses.ts";
import { Plan, type PlanOptions } from "./settle.ts";
import { withSkillsAsRules } from "./skill-rules.ts";
import { planStale } from "./stale.ts";
import type { Targets } from "./targets.ts";
import { planWanted } from "./wanted.ts";
import { listingsFor, wiresFor } from "./wires.ts";

function requestsOf({ hub }: Workspace, all: string[]): Request[] {
  return [...hub.items.values()].flatMap((item) => {
    const { enabled, targets } = hub.settings.items.get(item.id) ?? {};
    return enabled === false ? [] : [{ item, wanted: targets ? all.filter((id) => targets.includes(id)) : all }];
  });
}

/** Why a switch under `items` has no effect, if it has none. */
function idleSwitch(hub: Hub, id: string, userHub: Hub | undefined): string | undefined {
  const own = hub.items.get(id);
  if (own?.kind === "skill" && own.isManual && hub.settings.stated.get(id)?.expose === "search")
    return "but has disable-model-invocation, so it stays listed";
  if (own || hub.broken.size > 0) return undefined;
  const keys = Object.keys(defined(hub.settings.stated.get(id) ?? {}));
  if (id.includes("*")) return sameValue(keys, ["expose"]) ? undefined : "and a pattern can set only expose";
  const theirs = userHub?.items.get(id);
  if (!userHub || theirs?.kind !== "mcp") return "but not in the hub";
  if (exposureOf(userHub, theirs) === "direct") return "but a project cannot narrow a server of yours that is direct";
  const isNarrowing = keys.every((key) => ["enabled", "tools", "targets", "except"].includes(key));
  return isNarrowing ? undefined : "and a project can only narrow a server of yours";
}

function noteOddities({ workspace, warnings }: Plan, placements: Placement[], userHub: Hub | undefined): void {
  const { hub, site, places, disk } = workspace;
  const path = settingsPath(site);
  let callables: Set<string> | undefined;
  const isOnlyCallable = (id: string) => !hub.items.has(id) && (callables ??= callableIds(site, disk)).has(id);
  for (const id of hub.settings.items.keys()) {
    const why = idleSwitch(hub, id, userHub);
    if (why && !isOnlyCallable(id)) warnings.push({ path, message: `${id} is under items, ${why}` });
  }
  for (const [name, members] of hub.broken.size > 0 ? [] : hub.settings.profiles) {
    for (const id of members.filter((one) => !one.startsWith("tag:") && !hub.items.has(one) && !isOnlyCallable(one))) {
      warnings.push({ path, message: `${id} is in the profile ${name}, but not in the hub` });
    }
  }
  for (const place of new Set(placements.map((placement) => placement.place))) {
    const other = places.find(
      (candidate) => `${candidate.path}c` === place.path || candidate.path === `${place.path}c`,
    );
    if (other && disk.has(other.path) && disk.has(place.path)) {
      warnings.push({
        path: place.path,
        message: `${other.path} is there too; the tool merges them, and the .jsonc wins`,
      });
    }
  }
}

function noteTargets({ workspace, targets, tasks }: Plan): void {
  const { ledger } = workspace;
  if (ledger.byItem.size === 0 && !tasks.some(({ added }) => added.length > 0)) return;
  const added = targets.lines.filter((line) => !ledger.lines.has(line));
  const removed = ledger.targetLines.filter((line) => !targets.lines.includes(line));
  if (added.length + removed.length > 0) tasks.push(bookkeeping(workspace, ledger.file, { added, removed }));
}

/** Reads the disk, and writes nothing. `userHub` is for a project's plan. */
export function planHub(workspace: Workspace, targets: Targets, options: PlanOptions, userHub?: Hub): Plan {
  const { hub, ledger, site } = workspace;
  const plan = new Plan(workspace, targets, options);
  append(plan.errors, hub.errors, ledger.problems);
  append(plan.warnings, hub.warnings);

  const exposing = new Exposing(plan, requestsOf(workspace, targets.all), userHub);
  const groups = groupBy(withSkillsAsRules(plan, exposing.requests), ({ item }) =>
    projectsOf(workspace, item) ? "projects" : item.kind === "rule" || item.kind === "hook" ? item.kind : "others",
  );
  const rules = layOutRules(workspace, groups.get("rule") ?? [], targets.all);
  const layouts: Layout[] = [layOutItems(workspace, groups.get("others") ?? [], targets.all), rules];
  for (const request of groups.get("projects") ?? []) {
    layouts.push(layOutForProjects(workspace, request, projectsOf(workspace, request.item) ?? [], targets.all));
  }
  layouts.push(exposing.layOutGateway());
  const placements = (plan.placements = layouts.flatMap((layout) => layout.placements));

  const maps = new Set(placements.flatMap(({ place }) => (place.shape === "map" ? place : [])));
  const needsLauncher = planWanted(plan, placements, [
    ...rules.wires,
    ...wiresFor(workspace, maps, targets.all),
    ...listingsFor(workspace, placements),
  ]);
  planGuards(plan, groups.get("hook") ?? []);
  const runsLoadout = planModel(plan);
  exposing.finish(layouts);
  planStale(plan);
  plan.tasks.push(...folderTasks(workspace, plan.tasks));
  const refused = unique(options.refusedLinks ?? []).filter((folder) =>
    plan.tasks.some((task) => task.folder && dirname(task.folder) === folder),
  );
  plan.tasks.push(...refusedLinksTask(workspace, refused));
  if ((needsLauncher || runsLoadout || exposing.hasSkills) && site.scope === "user")
    plan.tasks.unshift(...launcherTask(workspace));
  if (plan.tasks.length > 0) plan.tasks.push(...attributesTask(workspace), ...rememberRowsTask(workspace));
  noteTargets(plan);
  noteOddities(plan, placements, userHub);

  // A tool that reads two copies of an item meets the same loss in both.
  const distinct = uniqueBy([...plan.losses.splice(0), ...rules.losses.splice(0)], (loss) =>
    Object.values(loss).join("\0"),
  );
  const losses = [
    layouts.flatMap((layout) => layout.losses),
    hidingLosses(workspace, placements),
    overruled(plan, userHub),
    unmetNeeds(plan, userHub),
  ];
  for (const loss of [...distinct, ...losses.flat()]) {
    if (targets.active.has(loss.target) && plan.includes(loss.item)) plan.losses.push(loss);
  }
  return plan;
}
