import { callableIds } from "../hub/callables/find.ts";
import { apiNameIn, splitId } from "../hub/items.ts";
import { isBroken } from "../hub/load.ts";
import { locateHubs, type Narrowing, type Site, userSite } from "../hub/locate.ts";
import { MODEL } from "../hub/model-choice.ts";
import { PERMISSIONS } from "../hub/permissions.ts";
import { didYouMean } from "../hub/schema.ts";
import type { Source } from "../mcp/types.ts";
import { attempt, LoadoutError, type Problem, usageError } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { unique } from "../system/values.ts";
import { toolsInProject } from "../targets/places.ts";
import { GATEWAY_ID } from "./expose/generated.ts";
import { dueForListing, listForSkills } from "./expose/listing.ts";
import { planHub } from "./plan/plan.ts";
import type { Plan, PlanOptions } from "./plan/settle.ts";
import { chooseTargets } from "./plan/targets.ts";
import { knownProjects } from "./projects.ts";
import { type Change, changesOf, type Conflict, distinctProblems, type Loss, type Routing } from "./report.ts";
import type { Progress } from "./run/execute.ts";
import { transact } from "./run/transaction.ts";
import type { Task } from "./task.ts";
import { type Outlook, Workspace } from "./workspace.ts";

export interface SyncOptions extends Narrowing, PlanOptions {
  targets?: string[];
  /** Also every project that was synced before. */
  allProjects?: boolean;
}

/** The plans of every hub that a command acts on. */
export interface Survey {
  hubs: Plan[];
  /** Also those where a hub would be, but is not. */
  workspaces: Workspace[];
  /** There is no hub at all, which `errors` says. */
  isEmpty: boolean;
  errors: Problem[];
  warnings: Problem[];
}

export interface SyncReport {
  plans: Plan[];
  changes: Change[];
  conflicts: Conflict[];
  losses: Loss[];
  routes: Routing[];
  errors: Problem[];
  warnings: Problem[];
}

/** The tools that a hub without a list of its own is synced to. */
export function defaultTargets(workspace: Workspace, user: Workspace | undefined): string[] {
  if (workspace.site.scope === "user") return workspace.installed;
  return (
    user?.hub.settings.targets ?? unique([...workspace.installed, ...toolsInProject(workspace.places, workspace.disk)])
  );
}

/** Opens the hubs in scope, and the user's hub, which a project's plan takes into account even with `--project`. */
export function openHubs(host: Host, sites: Site[], options: Narrowing & Outlook, errors: Problem[]) {
  const { config } = options;
  const open = (site: Site, problems: Problem[]) =>
    attempt(problems, site.dir, () => new Workspace(host, site, options));
  const workspaces = sites.flatMap((site) => open(site, errors) ?? []);
  const isUserNamed = config !== undefined || sites.some(({ scope }) => scope === "user");
  const user = isUserNamed ? workspaces.find(({ site }) => site.scope === "user") : open(userSite(host), []);
  return { workspaces, user };
}

export const noHub = ({ dir }: Site): Problem => ({
  path: dir,
  message: "there is no hub here",
  hint: "`loadout adopt` makes one from what your tools hold; `loadout init` makes an empty one.",
});

export function unknownItem(message: string, id: string, known: string[]): LoadoutError {
  const named = known.find((other) => splitId(other)?.name === id);
  const otherwise = "Write KIND/NAME. `loadout list` and `loadout status` show the items.";
  const hint = named ? `Did you mean "${named}"?` : didYouMean(id, known, otherwise);
  return usageError(message, hint);
}

function checkItems(workspaces: Workspace[], items: string[] = []): void {
  for (const id of items) {
    const isKnown = ({ hub, ledger }: Workspace) => hub.items.has(id) || ledger.byItem.has(id) || isBroken(hub, id);
    const provider = apiNameIn(id) ?? "";
    if (workspaces.some(({ hub: { api } }) => api.providers.has(provider) || api.broken.has(provider))) continue;
    if ([PERMISSIONS, GATEWAY_ID, MODEL].includes(id) || (splitId(id) && workspaces.some(isKnown))) continue;
    if (workspaces.some(({ site, disk }) => callableIds(site, disk).has(id))) continue;
    throw unknownItem(
      `the hub has no item ${id}`,
      id,
      workspaces.flatMap(({ hub }) => [...hub.items.keys()]),
    );
  }
}

export function sitesToSync(host: Host, options: SyncOptions, errors: Problem[], warnings: Problem[]): Site[] {
  if (!options.allProjects) return locateHubs(host, options);
  if (options.global || options.config !== undefined)
    throw new LoadoutError("usage", "--all-projects does not go with --global or --config");
  const here = locateHubs(host, {});
  const others = knownProjects(host, errors, warnings).filter(({ dir }) => !here.some((site) => site.dir === dir));
  return [...here, ...others].filter(({ scope }) => !options.project || scope === "project");
}

export function survey(host: Host, options: SyncOptions): Survey {
  const [errors, warnings]: [Problem[], Problem[]] = [[], []];
  const sites = sitesToSync(host, options, errors, warnings);
  const { workspaces, user } = openHubs(host, sites, { ...options, detect: false }, errors);
  const result: Survey = { hubs: [], workspaces, isEmpty: false, errors, warnings };
  if (result.errors.length === 0) checkItems(workspaces, options.items);
  for (const workspace of workspaces) {
    const { hub, site, ledger } = workspace;
    if (!hub.exists) {
      if (ledger.byItem.size > 0) result.warnings.push(noHub(site));
      continue;
    }
    attempt(result.errors, site.dir, () => {
      const targets = chooseTargets(workspace, () => defaultTargets(workspace, user), options.targets);
      result.hubs.push(planHub(workspace, targets, options, site.scope === "project" ? user?.hub : undefined));
      if (targets.all.length > 0 || hub.items.size === 0 || hub.settings.targets) return;
      const hint = "Name the tools under `targets` in loadout.yaml, or with `loadout sync --targets`.";
      result.warnings.push({ path: site.dir, message: "no tool was found to sync this hub to", hint });
    });
  }
  if (result.hubs.length + result.errors.length > 0) return result;
  return {
    ...result,
    isEmpty: true,
    errors: [noHub(sites.at(-1) ?? userSite(host))],
    warnings: options.allProjects ? warnings : [],
  };
}

export function reportOf({ hubs, errors, warnings }: Survey, done?: Task[], failures: Problem[] = []): SyncReport {
  return {
    plans: hubs,
    changes: changesOf(done ?? hubs.flatMap(({ tasks }) => tasks)),
    conflicts: hubs.flatMap(({ conflicts }) => conflicts),
    losses: hubs.flatMap(({ losses }) => losses),
    routes: hubs.flatMap(({ routes }) => routes),
    errors: distinctProblems([...errors, ...hubs.flatMap((plan) => plan.errors), ...failures]),
    warnings: distinctProblems([...warnings, ...hubs.flatMap((plan) => plan.warnings)]),
  };
}

/** `vet` throws to refuse the run. It is called after the hubs are read for it, and before any write or listing. */
export async function sync(
  host: Host,
  options: SyncOptions,
  progress?: Progress,
  vet?: () => void,
): Promise<SyncReport> {
  let unlisted: Source[] | undefined;
  const makePlan = (refusedLinks: string[], hasBegun: boolean) => {
    const found = survey(host, { ...options, refusedLinks, isForReal: true });
    if (!hasBegun && !unlisted?.length) vet?.();
    if (unlisted) return found;
    unlisted = dueForListing(host, found.hubs, options.force);
    // Servers are asked outside the lock, and before anything is written, so that one undo takes the run back.
    return unlisted.length > 0 ? { ...found, hubs: [] } : found;
  };
  let applied = await transact(host, "sync", makePlan, progress);
  if (unlisted?.length) {
    await listForSkills(host, unlisted, options.force);
    applied = await transact(host, "sync", makePlan, progress);
  }
  return reportOf(applied.plan, applied.done, applied.errors);
}
