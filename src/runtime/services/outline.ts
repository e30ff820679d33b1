import { nameKey } from "../../hub/callables/types.ts";
import { dependencyId } from "../../hub/dependencies.ts";
import { serverDependencies } from "../../hub/dependency-graph.ts";
import { providerNames } from "../../hub/load-providers.ts";
import { attempt } from "../../system/errors.ts";
import { unique } from "../../system/values.ts";
import type { Runtime } from "../runtime.ts";

/** A `capability` stands for its servers, of which one has to be up. What is `missing` is only depended on. */
export const ROLES = ["item", "capability", "missing"] as const;

interface GraphNode {
  item: string;
  role: (typeof ROLES)[number];
  dependencies: string[];
}

/** What depends on what, with each name as its hub spells it. It starts nothing. */
export function graphOutline({ apis, servers, skills }: Runtime): GraphNode[] {
  const callable = skills.list();
  const stated = [
    ...callable.skills.map(({ name, dependencies }) => ({ item: `skill/${name}`, below: dependencies })),
    ...[...callable.broken.keys()].map((name) => ({ item: `skill/${name}`, below: [] })),
    ...servers.gateway.members.map(({ served: { name, serving } }) => ({
      item: `mcp/${name}`,
      below: attempt([], "", () => serverDependencies(name, serving)) ?? [],
    })),
    ...providerNames(apis.roster()).map((name) => ({ item: `api/${name}`, below: [] })),
  ];
  const ids = new Set(stated.map(({ item }) => item));
  const spellings = new Map(stated.map(({ item }) => [nameKey(item), item]));
  const others: GraphNode[] = [];
  const nodes = stated.map(({ item, below }): GraphNode => {
    const dependencies = below.map((dependency) => {
      const id = dependencyId(dependency);
      const known = ids.has(id) ? id : spellings.get(nameKey(id));
      if (known) return known;
      const members = dependency.kind === "mcp" ? servers.named(dependency.name).map((name) => `mcp/${name}`) : [];
      others.push({ item: id, role: members.length > 0 ? "capability" : "missing", dependencies: members });
      spellings.set(nameKey(id), id);
      return id;
    });
    return { item, role: "item", dependencies: unique(dependencies) };
  });
  return [...nodes, ...others];
}
