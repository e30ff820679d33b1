import { heldExposures } from "../../hub/exposed.ts";
import { allOf, type Exposure, exposureOf, GATEWAY, letsThrough, type ToolFilter } from "../../hub/exposure.ts";
import { type Defined, type Item, itemId } from "../../hub/items.ts";
import { EFFECTS, parseRule, type Permissions } from "../../hub/permissions.ts";
import { isOn } from "../../hub/switches.ts";
import type { Listing } from "../../mcp/types.ts";
import { attempt } from "../../system/errors.ts";
import { asText, cached, defined, isFields, nonEmpty, sameValue, unique, uniqueBy } from "../../system/values.ts";
import { namesIn, properName } from "../../targets/dialects/access.ts";
import type { Workspace } from "../workspace.ts";
import { gatewayNames, HUB_NAMING, matcherThrough, visibleName } from "./names.ts";
import { readSnapshot } from "./snapshot.ts";

// The hub's files say `mcp__SERVER__TOOL` whatever the server's `expose`. Here they get the names that a tool will see.

export const HIDDEN_ALLOW = "the tool no longer sees this name, and allowing what it does see would allow every tool";

const held = new WeakMap<Workspace, Map<string, Exposure>>();
const indirect = new WeakMap<Workspace, Defined[]>();

/** Sets how the servers whose `expose` a plan refuses are to stay. Until then, the last sync's word counts. */
export function hold(workspace: Workspace, exposures: Map<string, Exposure>): void {
  held.set(workspace, exposures);
  indirect.delete(workspace);
}

export function exposureNow(workspace: Workspace, item: Item): Exposure {
  const { host, site, hub } = workspace;
  const read = () => attempt([], "", () => heldExposures(host, site)) ?? new Map<string, Exposure>();
  return (item.kind === "mcp" && cached(held, workspace, read).get(item.name)) || exposureOf(hub, item);
}

/** The hub's servers that any of these tools gets in one of these ways. */
export function serversAs(workspace: Workspace, tools: string[], ...ways: Exposure[]): string[] {
  const { hub } = workspace;
  const servers = cached(indirect, workspace, () =>
    [...hub.items.values()].flatMap((item) =>
      item.kind === "mcp" && isOn(hub, item.id) && exposureNow(workspace, item) !== "direct" ? item : [],
    ),
  );
  const reaches = ({ id }: Item) => hub.settings.items.get(id)?.targets?.some((tool) => tools.includes(tool)) ?? true;
  return servers.filter((item) => reaches(item) && ways.includes(exposureNow(workspace, item))).map(({ name }) => name);
}

/** A server's own filter, and those under `items` that hold for these tools. */
export function filterOf({ hub }: Workspace, item: Defined, tools: string[] = []): ToolFilter {
  const more = hub.settings.items.get(item.id)?.tools;
  return allOf([item.fields.tools as ToolFilter | undefined, more, ...tools.map((tool) => more?.for?.[tool])]);
}

/** The servers that a subagent starts for itself, whose tools keep their names there. */
export const ownServersOf = ({ fields: { mcpServers } }: Pick<Defined, "fields">) =>
  [mcpServers].flat().flatMap((entry) => (isFields(entry) ? Object.keys(entry) : []));

const planned = new WeakMap<Workspace, Map<string, Listing | undefined>>();

/** Has subagents follow the list of tools that this plan is about to store. */
export function useListing(workspace: Workspace, server: string, listing: Listing | undefined): void {
  cached(planned, workspace, () => new Map()).set(server, listing);
}

export const isWholeServer = (name: string, server: string) =>
  [`mcp__${server}__`, HUB_NAMING.prefix(server)].includes(`${properName(name)}__`);

/** In a subagent's list, most tools have no pattern for one server behind the gateway, so each of its tools is named. */
function toolsOfWhole(workspace: Workspace, name: string, servers: string[]): string[] | undefined {
  const server = servers.find((one) => isWholeServer(name, one));
  if (server === undefined) return undefined;
  const item = workspace.hub.items.get(itemId("mcp", server)) as Defined;
  const stored = () => attempt([], "", () => readSnapshot(workspace, item))?.listing;
  const listing = cached(
    cached(planned, workspace, () => new Map<string, Listing | undefined>()),
    server,
    stored,
  );
  const filter = filterOf(workspace, item);
  return listing?.tools.flatMap((tool) =>
    letsThrough(filter, tool.name) ? visibleName(HUB_NAMING, "gateway", server, tool.name) : [],
  );
}

function withNewNames(workspace: Workspace, item: Defined, tools: string[]): Defined["fields"] {
  const own = ownServersOf(item);
  const serversAre = (...ways: Exposure[]) =>
    serversAs(workspace, tools, ...ways).filter((name) => !own.includes(name));
  if (serversAre("gateway", "search", "skill").length === 0) return item.fields;
  const servers = serversAre("gateway");
  const renamed = (value: unknown, keepsOld: boolean) => {
    const names = namesIn(value) ?? [];
    const next = names.flatMap((name) => {
      const through = gatewayNames(name, servers);
      // A star before the tool's own name may stand for other servers too.
      return through.length === 0 || keepsOld || !/^mcp__[^*]+?(?:__|$)/.test(name) ? [name, ...through] : through;
    });
    return sameValue(names, next) ? value : typeof value === "string" ? unique(next).join(", ") : unique(next);
  };
  const { tools: allowed, disallowedTools, mcpServers, "allowed-tools": granted } = item.fields;
  if (item.kind === "command") return defined({ ...item.fields, "allowed-tools": renamed(granted, false) });
  const listed = namesIn(allowed)?.flatMap((name) => toolsOfWhole(workspace, name, servers) ?? name);
  const named = (entry: unknown) =>
    serversAre("gateway", "search").includes(entry as string)
      ? GATEWAY
      : serversAre("skill").includes(entry as string)
        ? []
        : entry;
  return defined({
    ...item.fields,
    tools: renamed(listed, false),
    disallowedTools: renamed(disallowedTools, true),
    mcpServers: Array.isArray(mcpServers) ? nonEmpty(unique(mcpServers.flatMap(named))) : mcpServers,
  });
}

/** An item as these tools have to be told it. It is the very same object if that makes no difference. */
export function asDelivered(workspace: Workspace, item: Defined, tools: string[]): Defined {
  let { fields } = item;
  if (item.kind === "agent" || item.kind === "command") fields = withNewNames(workspace, item, tools);
  else if (item.kind === "hook" && typeof fields.matcher === "string")
    fields = { ...fields, matcher: matcherThrough(fields.matcher, serversAs(workspace, tools, "gateway")) };
  else if (item.kind === "mcp" && (fields.expose || workspace.hub.settings.items.get(item.id)?.tools))
    fields = defined({ ...fields, expose: undefined, tools: nonEmpty(filterOf(workspace, item, tools)) });
  return sameValue(fields, item.fields) ? item : { ...item, fields };
}

/** A subagent's list as the hub words it, for one that was edited in a tool. */
export function withOwnNames(workspace: Workspace, list: unknown): unknown {
  const servers = serversAs(workspace, workspace.catalogue.ids, "gateway");
  const ownName = (name: string) => {
    const own = name.replace(`mcp__${GATEWAY}__`, "mcp__").replace(/__\*$/, "");
    return gatewayNames(own, servers).includes(name) ? own : name;
  };
  return Array.isArray(list) && servers.length > 0 ? unique(list.map((name) => ownName(asText(name)))) : list;
}

/** Each rule, and beside it the same for the names that the gateway gives to these servers' tools. */
export function permissionsThrough(permissions: Permissions, servers: string[]): Permissions {
  if (servers.length === 0) return permissions;
  const lists = EFFECTS.map((effect) => {
    const rules = permissions[effect].flatMap((rule) => {
      const names = rule.pattern === undefined || effect !== "allow" ? gatewayNames(rule.tool, servers) : [];
      return [rule, ...names.map((name) => parseRule(name))];
    });
    return [effect, uniqueBy(rules, ({ text }) => text)];
  });
  return { ...permissions, ...Object.fromEntries(lists) };
}
