import { heldExposures } from "../hub/exposed.ts";
import { exposureOf, matchesStars, type ToolFilter } from "../hub/exposure.ts";
import type { Defined } from "../hub/items.ts";
import { type Hub, loadHub } from "../hub/load.ts";
import { locateHubs, type Narrowing, type Site } from "../hub/locate.ts";
import { loadPermissions, type Rule } from "../hub/permissions.ts";
import type { Server } from "../hub/servers.ts";
import type { Switches } from "../hub/settings.ts";
import { isOn, whyWithheld } from "../hub/switches.ts";
import { serverRefusal } from "../hub/team/policy.ts";
import { ANY_TOOL, type ToolNames, withAnyOther } from "../hub/tool-rows.ts";
import { isTrusted } from "../hub/trust.ts";
import { Disk } from "../system/disk.ts";
import { attempt, type Problem, toProblem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { TreeCache } from "../system/tree-cache.ts";
import { append, unique } from "../system/values.ts";
import type { Served, Source } from "./types.ts";

export interface RosterOptions extends Narrowing {
  /** The tools that the caller may be. It gets the servers of any, less the tools that any is refused. */
  targets?: string[];
  /** The catalogue, without which a tool's alias in a hub is not understood. */
  names?: ToolNames;
}

export interface Roster {
  /** The user's first, in the order of their files. */
  servers: Served[];
  /** For each server of a hub that this caller does not get, why. */
  withheld: Map<string, string>;
  /** Those of all the hubs. None if one of them cannot be read, and nothing is then served. */
  denies?: Rule[];
  problems: Problem[];
}

interface Opened {
  site: Site;
  hub: Hub;
  denies: Rule[];
}

export function sourceOf(host: Host, { dir, root }: Site, { name, fields, serving, file }: Defined): Source {
  const isApproved = root === undefined || attempt([], file, () => isTrusted(host, root, name, fields)) === true;
  return { name, server: fields, serving, file, hubDir: dir, root, isTrusted: isApproved };
}

function open(site: Site, names: ToolNames, problems: Problem[]): Opened | undefined {
  const reader = { disk: new Disk(site.root), trees: new TreeCache("") };
  const hub = attempt(problems, site.dir, () => {
    const servers = loadHub(site, reader, names, ["mcp"]);
    append(problems, servers.errors);
    // A skill can switch on a server that it needs. Reading every skill is slow, and changes nothing otherwise.
    const hasOff = [...servers.items.keys()].some((id) => !isOn(servers, id));
    return hasOff ? loadHub(site, reader, names, ["mcp", "skill"]) : servers;
  });
  const permissions = hub && loadPermissions(site, reader.disk, names, problems);
  return hub && permissions && { site, hub, denies: permissions.deny };
}

/** What a hub's rules, such as `mcp__github__delete_*`, deny of one server. */
export function deniedBy(rules: Rule[], server: string): string[] {
  const spellings = [server, server.replace(/[^\w-]/g, "_")].map((name) => `mcp__${name}`.toLowerCase());
  return rules.flatMap(({ tool, pattern }) => {
    const rule = tool.toLowerCase();
    if (pattern !== undefined || !rule.startsWith("mcp__")) return [];
    const prefixes = spellings.filter((spelling) => rule.startsWith(`${spelling}__`));
    if (prefixes.length > 0) return rule.slice(prefixes[0]!.length + 2);
    const [, servers = rule, tools = "*"] = /^(mcp__.*?)__(.*)$/.exec(rule) ?? [];
    return spellings.some((spelling) => matchesStars(servers, spelling)) ? tools : [];
  });
}

function filtersOf(item: Defined, layers: Switches[], denies: Rule[], targets: string[]): ToolFilter[] {
  const stated = layers.flatMap(({ tools }) =>
    tools ? [tools, ...targets.flatMap((id) => tools.for?.[id] ?? [])] : [],
  );
  return [(item.fields as Server).tools ?? {}, ...stated, { deny: deniedBy(denies, item.name) }];
}

/** The servers that are on for a caller in the working folder, whatever their exposure. It starts nothing. */
export function rosterOf(host: Host, options: RosterOptions): Roster {
  const { names: known = ANY_TOOL, targets = [] } = options;
  const names = { ...withAnyOther(known), ids: unique([...known.ids, ...targets]) };
  const roster: Roster = { servers: [], withheld: new Map(), problems: [] };
  const sites = locateHubs(host, options);
  const hubs = sites.flatMap((site) => open(site, names, roster.problems) ?? []);
  // What cannot be read may hold a deny.
  if (hubs.length < sites.length) return roster;

  const denies = (roster.denies = hubs.flatMap((opened) => opened.denies));
  const policies = hubs.flatMap(({ hub }) => hub.settings.policies);
  for (const [at, { site, hub }] of hubs.entries()) {
    const above = hubs.slice(at + 1);
    const held = attempt(roster.problems, site.dir, () => heldExposures(host, site));
    if (!held) continue;
    for (const item of hub.items.values()) {
      if (item.kind !== "mcp" || above.some((over) => over.hub.items.has(item.id) || over.hub.broken.has(item.id)))
        continue;
      const layers = hubs
        .slice(at)
        .map((layer) => ({ ...layer, switches: layer.hub.settings.items.get(item.id) ?? {} }));
      const reason = layers.map((layer) => whyWithheld(host, layer.site, layer.switches, targets)).find(Boolean);
      const refusal = serverRefusal(policies, item);
      if (refusal && !reason) roster.problems.push(toProblem(refusal, item.file));
      const why = refusal ? `is not allowed by policy.servers in ${refusal.details.path}` : reason;
      if (why) {
        roster.withheld.set(item.name, why);
        continue;
      }
      const source = sourceOf(host, site, item);
      roster.servers.push({
        ...source,
        isTrusted: source.isTrusted || options.config !== undefined,
        description: item.description,
        exposure: held.get(item.name) ?? exposureOf(hub, item),
        filters: filtersOf(
          item,
          layers.map(({ switches }) => switches),
          denies,
          targets,
        ),
      });
    }
  }
  return roster;
}
