import { GATEWAY, usesGateway } from "../../hub/exposure.ts";
import { gatewayInstructions, metaTools, presentTools } from "../../mcp/present.ts";
import { GATEWAY_ID } from "../../sync/expose/generated.ts";
import type { Connected, Load } from "./clients/client.ts";
import type { Held, HeldEntry, HeldServer, Inventory } from "./types.ts";

const hasResources = ({ listing }: HeldServer) => listing?.capabilities.resources !== undefined;

export const isBehindGateway = (held: Held): held is HeldServer => held.kind === "mcp" && usesGateway(held.exposure);

function direct(held: HeldServer): Connected {
  const { id, name, plugin, listing, tools, isAlwaysLoaded = false } = held;
  return {
    item: id,
    name: plugin ? name.slice(plugin.length + 1) : name,
    plugin,
    instructions: listing?.instructions,
    hasResources: hasResources(held),
    isAlwaysLoaded,
    tools: tools.map((definition) => ({ item: id, tool: definition.name, definition })),
  };
}

function gateway(behind: HeldServer[], entry: HeldServer | undefined): Connected {
  const listed = behind.filter(({ exposure }) => exposure === "gateway");
  const searched = behind.filter(({ exposure }) => exposure === "search");
  // The filters have been applied already.
  const tools = listed.flatMap(({ id, name, tools: kept }) =>
    presentTools({ name, filters: [] }, { capabilities: {}, tools: kept }).map((definition, at) => ({
      item: id,
      tool: kept[at]!.name,
      definition,
    })),
  );
  const own = [...metaTools(searched), ...(entry?.tools ?? [])];
  return {
    item: GATEWAY_ID,
    name: GATEWAY,
    instructions: gatewayInstructions(behind.map((served) => ({ served, listing: served.listing }))),
    hasResources: behind.some(hasResources),
    isAlwaysLoaded: entry?.isAlwaysLoaded ?? false,
    tools: [...tools, ...own.map((definition) => ({ item: GATEWAY_ID, tool: definition.name, definition }))],
  };
}

function entryOf(held: Held): HeldEntry | [] {
  if (held.kind === "rule") return [];
  if (held.kind !== "mcp") return held;
  const { id, name, scope, origin, exposure, skill } = held;
  return exposure === "skill" && skill ? { ...skill, kind: "skill", id, name, scope, origin } : [];
}

/** Sorts an inventory into what the client sees: the gateway is one server, and a server may be a skill. */
export function loadOf({ items, model, behaviour }: Inventory): Load {
  const entries = items.flatMap(entryOf).filter(({ shows }) => shows !== "nothing");
  const servers = items.filter((held) => held.kind === "mcp");
  const behind = servers.filter(isBehindGateway);
  const entry = servers.find(({ isGateway }) => isGateway);
  const connected = servers.filter(
    ({ exposure, listing, isGateway }) => exposure === "direct" && listing && !isGateway,
  );
  return {
    ...behaviour,
    model,
    skills: entries.filter(({ kind, isSkill }) => kind === "skill" || isSkill),
    commands: entries.filter(({ kind, isSkill }) => kind === "command" && !isSkill),
    agents: entries.filter(({ kind }) => kind === "agent"),
    rules: items.filter((held) => held.kind === "rule"),
    servers: [...connected.map(direct), ...(behind.length > 0 || entry?.tools.length ? [gateway(behind, entry)] : [])],
  };
}
