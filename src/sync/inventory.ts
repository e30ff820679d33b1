import { exposureOf } from "../hub/exposure.ts";
import { ALL_KINDS, API, type Item, itemId, type Kind, KINDS, type Scope } from "../hub/items.ts";
import { type ItemFilter, type Listed, type Listing, passes, type Reach } from "../hub/listing.ts";
import { locateHubs, type Narrowing } from "../hub/locate.ts";
import type { Problem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { append, groupBy, unique } from "../system/values.ts";
import { BUILT_IN } from "../targets/catalogue.ts";
import { installedTools } from "../targets/detect.ts";
import { GUARDED } from "../targets/guards/tools.ts";
import type { Tool } from "../targets/tool.ts";
import { sightUnowned } from "./adopt/plan.ts";
import { callablesOf, switchablesOf } from "./callables.ts";
import { catalogueHere } from "./hub-catalogue.ts";
import { openHubs } from "./sync.ts";
import { Workspace } from "./workspace.ts";

const hasPlace = (tool: Tool, scope: Scope, kind: Kind) =>
  kind === "hook" ? GUARDED.some(({ id }) => id === tool.id) : tool[scope][kind] !== undefined;

/** A skill also reaches a tool that has only rules. */
const takes = (tool: Tool, scope: Scope, kind: Kind) =>
  hasPlace(tool, scope, kind) || (kind === "skill" && hasPlace(tool, scope, "rule"));

export function reachOf({ catalogue, hub, site }: Workspace, targets = hub.settings.targets): Reach {
  const tools = catalogue.tools.filter(({ id }) => targets?.includes(id) ?? true);
  return Object.fromEntries(
    KINDS.map((kind) => [kind, tools.flatMap((tool) => (takes(tool, site.scope, kind) ? tool.id : []))]),
  );
}

export function listingOf({ hub, site }: Workspace, item: Item): Listing {
  const { id, kind, name, description, tags, file, team } = item;
  const how = exposureOf(hub, item);
  const expose = how === "direct" ? undefined : how;
  const { enabled = true, targets } = hub.settings.items.get(id) ?? {};
  return { listed: { kind, name, scope: site.scope, description, tags, enabled, expose, team, path: file }, targets };
}

/** The items and then the providers, each in the hub's order. */
export function listingsOf(workspace: Workspace): Listing[] {
  const { hub, site } = workspace;
  const providers = [...hub.api.providers.values()].map(({ name, description, tags, file, team }): Listing => {
    return { listed: { kind: API, name, scope: site.scope, description, tags, enabled: true, team, path: file } };
  });
  return [...[...hub.items.values()].map((item) => listingOf(workspace, item)), ...providers];
}

/** The same, with the callable skills marked, and those added that are nothing else. */
export function withCallableListings(workspace: Workspace, warnings: Problem[]): Listing[] {
  const { hub, site } = workspace;
  const { skills, broken } = callablesOf(workspace);
  const { settings } = switchablesOf(workspace);
  append(
    warnings,
    unique([...broken].flatMap(([name, problem]) => (hub.items.has(itemId("skill", name)) ? [] : problem))),
  );
  const listings = listingsOf(workspace);
  for (const { listed } of listings) if (listed.kind === "skill" && skills.has(listed.name)) listed.callable = true;
  for (const { id, name, description, tags, team, file: path } of skills.values()) {
    const { enabled = true, targets } = settings.items.get(id) ?? {};
    const listed = {
      kind: "skill",
      name,
      scope: site.scope,
      description,
      tags,
      enabled,
      callable: true,
      team,
      path,
    } as const;
    if (!hub.items.has(id)) listings.push({ listed, targets });
  }
  return listings;
}

/** A project's item stands in for the user's of the same name. */
export function listItems(
  host: Host,
  filter: Narrowing & ItemFilter,
): { items: Listed[]; errors: Problem[]; warnings: Problem[] } {
  const [errors, warnings]: [Problem[], Problem[]] = [[], []];
  const items = new Map<string, Listed>();
  for (const workspace of openHubs(host, locateHubs(host, filter), filter, errors).workspaces) {
    append(errors, workspace.hub.errors);
    const reach = reachOf(workspace);
    for (const listing of withCallableListings(workspace, warnings)) {
      const { listed } = listing;
      if (passes(listing, reach, filter)) items.set(`${listed.kind}/${listed.name}`, listed);
    }
  }
  const sorted = [...items.values()].sort(
    (a, b) => ALL_KINDS.indexOf(a.kind) - ALL_KINDS.indexOf(b.kind) || (a.name < b.name ? -1 : 1),
  );
  return { items: sorted, errors, warnings };
}

export function listTargets(host: Host, narrowing: Narrowing) {
  const { tools } = catalogueHere(host, narrowing);
  const installed = installedTools(host, tools);
  return tools.map((tool) => {
    const { id, name, verified } = tool;
    const kinds = KINDS.filter((kind) => hasPlace(tool, "user", kind) || hasPlace(tool, "project", kind));
    return {
      id,
      name,
      detected: installed.includes(id),
      kinds,
      verified,
      custom: BUILT_IN.byId(id) !== tool || undefined,
    };
  });
}

/** What the tools hold that no hub does. */
export function unmanagedIn({ host, hub, site }: Workspace): { item: string; scope: Scope; paths: string[] }[] {
  // A plan looks at its targets alone.
  const workspace = new Workspace(host, site);
  const sightings = sightUnowned(workspace, []).sightings.filter(({ id, skip }) => !hub.items.has(id) && !skip);
  return [...groupBy(sightings, ({ id }) => id)].map(([item, copies]) => ({
    item,
    scope: site.scope,
    paths: copies.map(({ path }) => path),
  }));
}
