import type { Kind } from "../../hub/items.ts";
import { isNarrowed, narrowedTo, type Narrowing, sitesAround } from "../../hub/locate.ts";
import { attempt, LoadoutError, type Problem } from "../../system/errors.ts";
import { valueHash } from "../../system/hash.ts";
import type { Host } from "../../system/host.ts";
import { cached, groupBy, unique } from "../../system/values.ts";
import { toolsServedBy } from "../../targets/places.ts";
import { asOneStep } from "../run/transaction.ts";
import { checkShown, comparisonsOf, tasksId } from "../shown.ts";
import { openHubs } from "../sync.ts";
import { adopt, type AdoptReport, adoptReport, planAdopt, runAdoption } from "./adopt.ts";
import type { Selection } from "./intake.ts";
import { sightUnowned } from "./plan.ts";
import { ownedSightings } from "./scan.ts";

/** For each tool that is installed: how many items it reads, by kind, and how many of them no hub has. */
export function holdingsOfTools(host: Host, hubs: Narrowing) {
  const errors: Problem[] = [];
  const { workspaces } = openHubs(host, sitesAround(host, hubs), hubs, errors);
  const held = new Map<string, Map<string, { kind: Kind; isManaged: boolean }>>();
  for (const workspace of workspaces) {
    const { hub, site } = workspace;
    const sight = () => [...ownedSightings(workspace), ...sightUnowned(workspace, []).sightings];
    for (const { id, kind, place, claims } of attempt(errors, site.dir, sight) ?? []) {
      const item = { kind, isManaged: claims.length > 0 || hub.items.has(id) };
      for (const tool of toolsServedBy(place)) cached(held, tool, () => new Map()).set(`${site.scope} ${id}`, item);
    }
  }
  const tools = (workspaces[0]?.installed ?? []).map((id) => {
    const items = [...(held.get(id)?.values() ?? [])];
    const kinds = [...groupBy(items, ({ kind }) => kind)].map(([kind, { length }]) => ({ kind, count: length }));
    return { id, kinds, unmanaged: items.filter(({ isManaged }) => !isManaged).length };
  });
  return { tools, errors };
}

async function previewHub(host: Host, hubs: Narrowing) {
  const keys: string[] = [];
  const noteKey = (_workspace: unknown, name: string) => (keys.push(name), []);
  const done = await runAdoption(host, () => planAdopt(host, hubs, noteKey), { dryRun: true });
  const report = adoptReport(done);
  const conflicts = report.conflicts.map((conflict) => ({ ...conflict, comparisons: comparisonsOf(conflict) }));
  const id = valueHash([
    tasksId(done.plan.hubs.flatMap(({ tasks }) => tasks)),
    conflicts.map((one) => one.comparisons),
  ]);
  const secrets = unique([...done.plan.hubs.flatMap((intake) => [...intake.secrets.keys()]), ...keys]);
  return { ...report, id, conflicts, secrets };
}

const eachHub = (host: Host, hubs: Narrowing) =>
  sitesAround(host, hubs).map(({ scope, dir }) => ({
    scope,
    dir,
    narrowing: isNarrowed(hubs) ? hubs : narrowedTo(scope, hubs),
  }));

/** What `adopt` would do for each hub. `secrets` are the names under which tokens would be stored. */
export const previewAdoption = (host: Host, hubs: Narrowing) =>
  Promise.all(
    eachHub(host, hubs).map(async ({ narrowing, ...site }) => ({ ...site, ...(await previewHub(host, narrowing)) })),
  );

export interface AdoptionWish extends Pick<Selection, "picks"> {
  /** The hubs to adopt into, each with the id of its preview if one was shown. */
  hubs: { scope: string; id?: string }[];
}

/** One `undo` takes all of it back. */
export async function adoptAsShown(host: Host, hubs: Narrowing, wish: AdoptionWish): Promise<AdoptReport> {
  const possible = eachHub(host, hubs);
  const chosen = wish.hubs.map(({ scope, id }) => {
    const hub = possible.find((one) => one.scope === scope);
    if (!hub) throw new LoadoutError("usage", `there is no ${scope} hub to adopt into here`);
    return { ...hub, id };
  });
  for (const { id, narrowing } of chosen.filter((hub) => hub.id !== undefined)) {
    const now = await previewHub(host, narrowing);
    checkShown("what the tools hold", id, () => now.id);
  }
  const step = asOneStep(host, "adopt");
  const reports: AdoptReport[] = [];
  // A new project hub takes its list of tools from the user's, so that comes first.
  for (const { narrowing } of possible.filter(({ scope }) => chosen.some((hub) => hub.scope === scope)))
    reports.push(await adopt(step, { ...narrowing, picks: wish.picks }));
  return {
    adopted: reports.flatMap(({ adopted }) => adopted),
    conflicts: reports.flatMap(({ conflicts }) => conflicts),
    skipped: reports.flatMap(({ skipped }) => skipped),
    errors: reports.flatMap(({ errors }) => errors),
    warnings: reports.flatMap(({ warnings }) => warnings),
  };
}
