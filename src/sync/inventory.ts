import { type Kind, KINDS, type Scope } from "../hub/items.ts";
import { locateHubs, type Narrowing } from "../hub/locate.ts";
import type { Problem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { append, groupBy } from "../system/values.ts";
import { BUILT_IN } from "../targets/catalogue.ts";
import { installedTools } from "../targets/detect.ts";
import { sightUnowned } from "./adopt/plan.ts";
import { catalogueOfAll } from "./hub-catalogue.ts";
import { openHubs } from "./sync.ts";
import { Workspace } from "./workspace.ts";

export interface Listed {
  kind: Kind;
  name: string;
  scope: Scope;
  description: string;
  tags: string[];
  enabled: boolean;
  path: string;
}

export interface ListFilter extends Narrowing {
  kind?: Kind;
  tag?: string;
  target?: string;
}

/** A project's item stands in for the user's of the same name. */
export function listItems(host: Host, filter: ListFilter): { items: Listed[]; errors: Problem[] } {
  const errors: Problem[] = [];
  const items = new Map<string, Listed>();
  for (const { hub, site, catalogue } of openHubs(host, locateHubs(host, filter), filter, errors).workspaces) {
    append(errors, hub.errors);
    for (const { id, kind, name, description, tags, file } of hub.items.values()) {
      const { enabled = true, targets } = hub.settings.items.get(id) ?? {};
      const reaches = (tool: string) =>
        enabled &&
        catalogue.byId(tool)[site.scope][kind] &&
        [targets, hub.settings.targets].every((list) => list?.includes(tool) ?? true);
      const hasTag = (tag: string) => tags.some((own) => own.toLowerCase() === tag.toLowerCase());
      const isShown =
        (filter.kind ?? kind) === kind &&
        (!filter.tag || hasTag(filter.tag)) &&
        (!filter.target || reaches(filter.target));
      if (isShown) items.set(id, { kind, name, scope: site.scope, description, tags, enabled, path: file });
    }
  }
  const sorted = [...items.values()].sort(
    (a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || (a.name < b.name ? -1 : 1),
  );
  return { items: sorted, errors };
}

export function listTargets(host: Host, narrowing: Narrowing) {
  const { tools } = catalogueOfAll(host, locateHubs(host, narrowing));
  const installed = installedTools(host, tools);
  return tools.map((tool) => {
    const { id, name, verified, user, project } = tool;
    const kinds = KINDS.filter((kind) => user[kind] ?? project[kind]);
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
