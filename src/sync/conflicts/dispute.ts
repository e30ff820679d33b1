import { type Scope, splitId } from "../../hub/items.ts";
import { narrowedTo, type Narrowing } from "../../hub/locate.ts";
import { MODEL } from "../../hub/model-choice.ts";
import { PERMISSIONS } from "../../hub/permissions.ts";
import { attempt, LoadoutError, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { groupBy, unique } from "../../system/values.ts";
import { type AdoptOptions, planAdopt } from "../adopt/adopt.ts";
import { keyKeeper } from "../adopt/providers/take.ts";
import { FINDER_ID, GATEWAY_ID } from "../expose/generated.ts";
import { isGuardItem } from "../guards/homes.ts";
import type { Plan } from "../plan/settle.ts";
import type { Conflict } from "../report.ts";
import { comparisonsOf, conflictsId } from "../shown.ts";
import { type Survey, survey, type SyncOptions } from "../sync.ts";
import { nameBeside } from "./fork.ts";

/** `mine` is the hub's version, and `theirs` the tool's copy. */
export const WAYS = ["mine", "theirs", "both"] as const;
export type Way = (typeof WAYS)[number];

export const OBSTACLES = ["guard", "model", "no-item", "not-wanted", "runs-twice", "not-adoptable"] as const;
/** Empty where the way is open. */
export interface Blocked {
  obstacle?: (typeof OBSTACLES)[number];
  reason?: string;
}

export interface CopyName {
  item: string;
  path: string;
}

/** All that conflicts over one item in one file or folder, which is settled as one. */
export interface Dispute extends Conflict {
  scope: Scope;
  plan: Plan;
}

export function disputesOf(plan: Plan): Dispute[] {
  const groups = groupBy(plan.conflicts, ({ item, path, isGuard }) => `${item}\0${path}\0${isGuard}`);
  return [...groups.values()].map((group) => ({
    ...group[0]!,
    plan,
    scope: plan.workspace.site.scope,
    targets: unique(group.flatMap(({ targets = [] }) => targets)),
    compare: () => group.flatMap(comparisonsOf),
    stamp: () => conflictsId(group),
  }));
}

const isOwnMaking = (item: string) => !splitId(item) || item === FINDER_ID || item === GATEWAY_ID;

/** The plans for one item. What `sync ITEM` does not take, such as the wiring, is cut out of the whole plan. */
export function surveyItem(host: Host, options: SyncOptions, item: string): Survey {
  if (!isOwnMaking(item) || [MODEL, PERMISSIONS, GATEWAY_ID].includes(item))
    return survey(host, { ...options, items: [item] });
  const found = survey(host, options);
  for (const { tasks } of found.hubs) tasks.splice(0, Infinity, ...tasks.filter((task) => task.item === item));
  return found;
}

export function findDispute(host: Host, hubs: Narrowing, { item, path }: CopyName): Dispute | undefined {
  const all = surveyItem(host, hubs, item).hubs.flatMap(disputesOf);
  const here = all.filter((dispute) => dispute.item === item && dispute.path === path);
  return here.find(({ isGuard }) => !isGuard) ?? here[0];
}

export const disputeId = (dispute: Dispute) => conflictsId([dispute]);

/** What has `adopt` take this copy, and no other. A tool has one file for its guards. */
export function takingOf(hubs: Narrowing, dispute: Dispute): AdoptOptions {
  const { item, path, targets } = dispute;
  const which = isGuardItem(item) ? { from: targets?.[0] } : { picks: [{ item, path }] };
  return { ...narrowedTo(dispute.scope, hubs), items: [item], ...which };
}

function obstacleToTaking(host: Host, hubs: Narrowing, dispute: Dispute): Blocked {
  const { item, path } = dispute;
  if (item === MODEL) return { obstacle: "model" };
  if (isOwnMaking(item) && item !== PERMISSIONS) return { obstacle: "no-item" };
  const problems: Problem[] = [];
  const plan = attempt(problems, path, () => planAdopt(host, takingOf(hubs, dispute), keyKeeper(host, true)));
  const [intake] = plan?.hubs ?? [];
  if (intake?.adopted.size) return {};
  const [refusal] = [...(intake?.conflicts ?? []), ...(intake?.skipped ?? [])];
  const [error] = [...problems, ...(intake?.errors ?? [])];
  return { obstacle: "not-adoptable", reason: refusal?.reason ?? error?.message };
}

function obstacleToBoth({ item, cause, plan }: Dispute): Blocked {
  if (isGuardItem(item)) return { obstacle: "runs-twice" };
  return cause === "unwanted" || !plan.workspace.hub.items.has(item) ? { obstacle: "not-wanted" } : {};
}

export function waysOutOf(host: Host, hubs: Narrowing, dispute: Dispute): Record<Way, Blocked> {
  const guard: Blocked = { obstacle: "guard" };
  if (dispute.isGuard) return { mine: guard, theirs: guard, both: guard };
  const theirs = obstacleToTaking(host, hubs, dispute);
  return { mine: {}, theirs, both: theirs.obstacle ? theirs : obstacleToBoth(dispute) };
}

/** In each comparison the hub's side comes first. */
export function describeDispute(host: Host, hubs: Narrowing, copy: CopyName) {
  const dispute = findDispute(host, hubs, copy);
  if (!dispute) throw new LoadoutError("not-found", `the plan has no conflict over ${copy.item} in ${copy.path}`);
  const { workspace } = dispute.plan;
  const item = workspace.hub.items.get(copy.item);
  const ways = waysOutOf(host, hubs, dispute);
  return {
    ways,
    id: disputeId(dispute),
    hubPath: item?.kind === "skill" ? item.folder : item?.file,
    newItem: item && !ways.both.obstacle ? `${item.kind}/${nameBeside(workspace, item, dispute.targets)}` : undefined,
    comparisons: comparisonsOf(dispute).map((one) => ({ ...one, before: one.after, after: one.before })),
  };
}
