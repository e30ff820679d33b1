import { join } from "node:path";
import { type AnyKind, FOLDERS, type Scope } from "../../hub/items.ts";
import { type Listed, passes } from "../../hub/listing.ts";
import { type Narrowing, type Site, sitesThere, userSite } from "../../hub/locate.ts";
import { isOn, profilesByItem } from "../../hub/switches.ts";
import { switchablesOf } from "../../sync/callables.ts";
import { reachOf, withCallableListings } from "../../sync/inventory.ts";
import { chooseTargets } from "../../sync/plan/targets.ts";
import { defaultTargets } from "../../sync/sync.ts";
import { Workspace } from "../../sync/workspace.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { isWithin } from "../../system/paths.ts";
import { groupBy, unique } from "../../system/values.ts";
import { everyItem, type Filter, keyOf, matchingItems, type Named, promptsOf } from "./matches.ts";
import { withSomeSkills } from "./some-skills.ts";

export interface Row extends Listed {
  /** For each of its hub's tools that takes this kind: whether it is to get the item. */
  tools: Record<string, boolean>;
  profiles: string[];
  /** Why it cannot be read. */
  problem?: string;
  /** The project has an item of the same name. */
  overruled?: boolean;
}

export interface Browsing extends Filter {
  kind?: AnyKind;
  /** Only this `kind/name`, of either hub. */
  id?: string;
  offset: number;
  limit: number;
}

function open(host: Host, site: Site, shown: Named[]): Workspace {
  const namesOf = (wanted: AnyKind) => shown.flatMap(({ kind, name }) => (kind === wanted ? name : []));
  const workspace = withSomeSkills(host, site, namesOf("skill"));
  // Any skill may be holding on a server that is switched off.
  return namesOf("mcp").every((name) => isOn(workspace.hub, `mcp/${name}`)) ? workspace : new Workspace(host, site);
}

function unreadable({ hub, site }: Workspace, named: Named, problems: Problem[]): Row {
  const path = join(site.dir, FOLDERS[named.kind], named.name);
  const isItsOwn = (problem: Problem) =>
    isWithin(path, problem.path) || problem.path.toLowerCase() === `${path}.md`.toLowerCase();
  const inItsFolder = hub.errors.filter((problem) => isWithin(join(site.dir, FOLDERS[named.kind]), problem.path));
  const problem =
    [...hub.errors, ...problems, ...hub.warnings].find(isItsOwn) ??
    (named.kind === "skill"
      ? undefined
      : (inItsFolder.find(({ message }) => message.includes(named.name)) ?? inItsFolder[0]));
  const nothing = { description: "", tags: [], enabled: false, tools: {}, profiles: [] };
  return { ...named, ...nothing, path: problem?.path ?? path, problem: problem?.message ?? "it is no item by itself" };
}

function rowsOf(workspace: Workspace, targets: string[], shown: Named[]): Row[] {
  const problems: Problem[] = [];
  const listings = [...withCallableListings(workspace, problems), ...promptsOf(workspace.site)];
  const byKey = new Map(listings.map((listing) => [keyOf(listing.listed), listing]));
  const profiles = profilesByItem(switchablesOf(workspace));
  const reach = reachOf(workspace, targets);
  return shown.map((named) => {
    const listing = byKey.get(keyOf(named));
    if (!listing) return unreadable(workspace, named, problems);
    const tools = (reach[named.kind] ?? []).map((target) => [target, passes(listing, reach, { target })] as const);
    return {
      ...listing.listed,
      tools: Object.fromEntries(tools),
      profiles: profiles.get(`${named.kind}/${named.name}`) ?? [],
    };
  });
}

/** One page of the library. Only its own skills are read, so a page of a large hub costs what that of a small one does. */
export function browse(host: Host, hubs: Narrowing, { kind, id, offset, limit, ...filter }: Browsing) {
  const errors: Problem[] = [];
  const sites = sitesThere(host, hubs);
  const isFiltered = Object.values(filter).some((value) => value !== undefined && value !== "");
  // Settings that cannot be read leave nothing to go by.
  const found = attempt(errors, "", () => (isFiltered ? matchingItems(host, hubs, filter) : everyItem(host, sites)));
  const matches = (found ?? []).filter(
    (named) => (kind ?? named.kind) === named.kind && (id === undefined || id === `${named.kind}/${named.name}`),
  );
  const page = matches.slice(offset, offset + limit);

  const rows = new Map<string, Row>();
  const targets: Partial<Record<Scope, string[]>> = {};
  for (const site of found ? sites : []) {
    const shown = page.filter(({ scope }) => scope === site.scope);
    const workspace = open(host, site, shown);
    const user = () => attempt([], "", () => withSomeSkills(host, userSite(host), []));
    const { active } = chooseTargets(workspace, () =>
      defaultTargets(workspace, site.scope === "user" ? undefined : user()),
    );
    targets[site.scope] = [...active];
    for (const row of rowsOf(workspace, [...active], shown)) rows.set(keyOf(row), row);
  }
  const inProject = new Set(found?.flatMap((named) => (named.scope === "project" ? keyOf(named) : [])));
  const isOverruled = (named: Named) => named.scope === "user" && inProject.has(keyOf({ ...named, scope: "project" }));
  return {
    total: matches.length,
    kinds: Object.fromEntries([...groupBy(found ?? [], (named) => named.kind)].map(([one, all]) => [one, all.length])),
    tools: unique(Object.values(targets).flat()),
    targets,
    items: page.map((named) => ({ ...rows.get(keyOf(named))!, overruled: isOverruled(named) || undefined })),
    errors,
  };
}
