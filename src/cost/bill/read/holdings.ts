import { itemId } from "../../../hub/items.ts";
import { isAllowed } from "../../../mcp/present.ts";
import { modelFacts } from "../../../models/prices.ts";
import { namesSwitchedOff } from "../../../targets/switches.ts";
import type { Held, HeldEntry, Inventory, ModelChoice } from "../types.ts";
import { entriesOf } from "./entries.ts";
import { folderListing } from "./folder-listing.ts";
import { everySpot } from "./places.ts";
import { rulesOf } from "./rules.ts";
import type { Served } from "../../../mcp/types.ts";
import { type Roster, serversOf, type Unlisted } from "./servers.ts";
import type { Settings } from "./settings.ts";

/** An inventory whose servers have yet to be asked. */
export interface Holdings extends Inventory {
  servers: Unlisted[];
}

function modelOf(settings: Settings): ModelChoice {
  const { client, ground } = settings;
  const [flag, configured] = [ground.options.model, client.configuredModel?.(settings)];
  const chosen: ModelChoice = flag
    ? { id: flag, source: "flag" }
    : configured
      ? { id: configured, source: "config" }
      : client.defaultModel;
  const { id = chosen.id, window } = client.knowsModel?.(chosen.id) ?? {};
  const facts = modelFacts(id);
  return { ...chosen, ...facts, id, window: window ?? facts.window };
}

/** Whether one of the catalogue's off switches names an item. */
function offSwitchesOf(settings: Settings): (held: Held) => boolean {
  const off = new Set(
    (settings.tool.offSwitches ?? []).flatMap((setting) =>
      namesSwitchedOff(setting, settings.inFile(setting.path, setting.key)).map((name) => itemId(setting.kind, name)),
    ),
  );
  return (held) =>
    off.has(held.id) || ("listedAs" in held && off.has(itemId(held.isSkill ? "skill" : held.kind, held.listedAs)));
}

function withOrigin<T extends Held>({ shelves }: Settings, held: T): T {
  // The user's hub may reach a project through a private file there, but never the other way.
  const shelf = shelves.findLast(
    (one) =>
      one.manages(held.id) &&
      (one.scope === "user"
        ? held.scope === "user" || one.workspace?.hub.settings.items.get(held.id)?.projects
        : held.scope === "project"),
  );
  if (!shelf || held.plugin) return held;
  return { ...held, origin: "hub", isPending: shelf.pending.has(held.id) || undefined };
}

function asServer(skill: HeldEntry, roster: Served[]): Unlisted | undefined {
  const source = roster.find(({ name }) => itemId("mcp", name) === skill.id);
  if (!source) return undefined;
  const { name, description } = source;
  const { scope, path } = skill;
  return {
    held: {
      kind: "mcp",
      id: itemId("mcp", name),
      name,
      scope,
      path,
      origin: "hub",
      exposure: "skill",
      description,
      tools: [],
      skill,
    },
    source,
    keeps: (tool) => isAllowed(source, tool),
  };
}

export function holdingsOf(settings: Settings, roster: Roster): Holdings {
  const { client, tool } = settings;
  const plugins = settings.ground.user.workspace ? (client.plugins?.(settings) ?? []) : [];
  const isOff = offSwitchesOf(settings);
  const found = [
    ...entriesOf(settings, plugins),
    ...rulesOf(settings, plugins),
    ...(client.inSettings?.(settings) ?? []),
  ];
  const adjusted = found.flatMap((held) =>
    isOff(held) ? [] : client.adjust ? (client.adjust(settings, held) ?? []) : held,
  );
  const served = roster.servers({ targets: [tool.id] });
  const servers = serversOf(settings, plugins, roster).filter(({ held }) => held.exposure !== "direct" || !isOff(held));
  const items = adjusted
    .map((held) => withOrigin(settings, held))
    .filter((held) => {
      const server = held.kind === "skill" && asServer(held, served);
      if (server) servers.push(server);
      return !server;
    });
  const model = modelOf(settings);
  return {
    target: tool.id,
    model,
    behaviour: { defers: false, options: {}, ...client.behaviour?.(settings, model) },
    skillFolders: Object.fromEntries(
      everySpot(settings, "skill")
        .toReversed()
        .map(({ shelf, place }) => [shelf.scope, place.path]),
    ),
    folderListing: folderListing(settings, [...items, ...servers.map(({ held }) => held)]),
    items,
    servers: servers.map((server) => ({
      ...server,
      held: withOrigin(settings, server.held),
      capabilities: server.held.exposure === "direct" ? client.capabilities : undefined,
    })),
  };
}
