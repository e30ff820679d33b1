import { existingProject, locateHubs, type Narrowing, possibleProject } from "../../hub/locate.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { plural } from "../../system/text.ts";
import { toolsInProject } from "../../targets/places.ts";
import { adoptGuards } from "../guards/adopt.ts";
import { attributesTask, settingsTask } from "../hub-files.ts";
import { type Conflict, distinctProblems } from "../report.ts";
import type { HubWork } from "../run/apply.ts";
import type { Progress } from "../run/execute.ts";
import { transact } from "../run/transaction.ts";
import { secretsTask } from "../stores.ts";
import { defaultTargets, openHubs, unknownItem } from "../sync.ts";
import type { Task } from "../task.ts";
import { Workspace } from "../workspace.ts";
import type { Skipped } from "./found.ts";
import { type Adopted, Intake, type Selection } from "./intake.ts";
import { planIntake, sightUnowned } from "./plan.ts";
import { providersInTools } from "./providers/in-tools.ts";
import { type KeyKeeper, keyKeeper, takeProviders, wantsProviders } from "./providers/take.ts";
import { Stash } from "./stash.ts";

export interface AdoptOptions extends Narrowing, Selection {
  dryRun?: boolean;
}

export interface AdoptReport {
  adopted: Adopted[];
  conflicts: Conflict[];
  errors: Problem[];
  skipped: Skipped[];
  warnings: Problem[];
}

function addHubFiles(intake: Intake, user: Workspace | undefined): void {
  const { workspace, tasks } = intake;
  if (tasks.length === 0) return;
  const { site, places, disk } = workspace;
  const targets = site.root ? [...defaultTargets(workspace, user), ...toolsInProject(places, disk)] : undefined;
  tasks.unshift(
    ...secretsTask(workspace, intake.secrets),
    ...settingsTask(workspace, targets, intake.switches),
    ...attributesTask(workspace),
  );
}

/** They go to the user's hub alone. A tool whose provider cannot be read stops nothing else. */
function adoptProviders(intake: Intake, keepKey: KeyKeeper): string[] {
  const { workspace, selection, errors, warnings } = intake;
  if (workspace.site.scope !== "user" || !wantsProviders(selection.items)) return [];
  const unread: Problem[] = [];
  const found = providersInTools(workspace, selection.from, unread);
  for (const problem of unread.filter(({ path }) => !errors.some((error) => error.path === path))) {
    if (intake.isNamed) errors.push(problem);
    else warnings.push({ ...problem, message: `no provider was taken from this tool: ${problem.message}` });
  }
  return takeProviders(intake, intake, found, { ...selection, keepKey });
}

interface AdoptPlan {
  hubs: Intake[];
  errors: Problem[];
}

export function planAdopt(host: Host, options: AdoptOptions, keepKey: KeyKeeper): AdoptPlan {
  const errors: Problem[] = [];
  const { workspaces, user } = openHubs(host, locateHubs(host, options), options, errors);
  const stash = new Stash(host);
  const known = new Set<string>();
  const hubs = workspaces.flatMap(
    (workspace) =>
      attempt(errors, workspace.site.dir, () => {
        const intake = new Intake(workspace, options, stash);
        const found = [...planIntake(intake), ...adoptGuards(intake), ...adoptProviders(intake, keepKey)];
        for (const id of [...found, ...workspace.hub.items.keys()]) known.add(id);
        addHubFiles(intake, user);
        return intake;
      }) ?? [],
  );
  const missing = errors.length === 0 ? options.items?.find((id) => !known.has(id)) : undefined;
  if (missing) throw unknownItem(`no tool holds ${missing}`, missing, [...known]);
  return { hubs, errors };
}

/** Only `--project` makes a project's hub, so a project that has none is pointed out. */
function projectHint(host: Host, { global, project, config, items }: AdoptOptions): Problem[] {
  const site = global || project || config || items || existingProject(host) ? undefined : possibleProject(host);
  const found = site && attempt([], site.dir, () => sightUnowned(new Workspace(host, site), []).sightings);
  if (!site?.root || !found?.length) return [];
  const message = `this project holds ${plural(new Set(found.map(({ id }) => id)).size, "item")} of its own, and has no hub`;
  return [{ path: site.root, message, hint: "`loadout adopt --project` makes one from them." }];
}

/** Carries out a plan or, in a dry run, only makes it. `adopted` is what came, or would come, into the hubs. */
export async function runAdoption<P extends { hubs: (HubWork & { adopted: Map<Task, Adopted> })[] }>(
  host: Host,
  makePlan: () => P,
  { dryRun }: AdoptOptions,
  progress?: Progress,
): Promise<{ plan: P; adopted: Adopted[]; errors: Problem[] }> {
  const adopted = new Map<Task, Adopted>();
  const remembering = () => {
    const plan = makePlan();
    for (const hub of plan.hubs) for (const [task, entry] of hub.adopted) adopted.set(task, entry);
    return plan;
  };
  const preview = dryRun ? remembering() : undefined;
  const { plan, done, errors } = preview
    ? { plan: preview, done: preview.hubs.flatMap(({ tasks }) => tasks), errors: [] }
    : await transact(host, "adopt", remembering, progress);
  return { plan, adopted: done.flatMap((task) => adopted.get(task) ?? []), errors };
}

export function adoptReport({
  plan,
  adopted,
  errors,
}: Awaited<ReturnType<typeof runAdoption<AdoptPlan>>>): AdoptReport {
  return {
    adopted,
    conflicts: plan.hubs.flatMap(({ conflicts }) => conflicts),
    errors: distinctProblems([...plan.errors, ...plan.hubs.flatMap((intake) => intake.errors), ...errors]),
    skipped: plan.hubs.flatMap(({ skipped }) => skipped),
    warnings: distinctProblems(plan.hubs.flatMap(({ warnings }) => warnings)),
  };
}

export async function adopt(host: Host, options: AdoptOptions, progress?: Progress): Promise<AdoptReport> {
  const keepKey = keyKeeper(host, options.dryRun);
  const report = adoptReport(await runAdoption(host, () => planAdopt(host, options, keepKey), options, progress));
  return { ...report, warnings: [...report.warnings, ...projectHint(host, options)] };
}
