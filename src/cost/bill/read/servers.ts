import { dirname, sep } from "node:path";
import { GATEWAY, letsThrough, usesGateway } from "../../../hub/exposure.ts";
import { gatewayName } from "../../../hub/gateway-names.ts";
import { itemId } from "../../../hub/items.ts";
import { mapStrings } from "../../../hub/references.ts";
import type { Server } from "../../../hub/servers.ts";
import { isTrusted } from "../../../hub/trust.ts";
import { isAllowed } from "../../../mcp/present.ts";
import type { McpTool, Served, Source } from "../../../mcp/types.ts";
import { readValue } from "../../../sync/plan/render.ts";
import { attempt, type Problem } from "../../../system/errors.ts";
import { type Fields, groupBy, omit } from "../../../system/values.ts";
import type { HeldServer } from "../types.ts";
import { byPrecedence, entriesIn, type Spot, spotsOf } from "./places.ts";
import { type Plugin, pluginSpots } from "./plugins.ts";
import type { Settings } from "./settings.ts";

/** A server before it has been asked for its tools. */
export interface Unlisted {
  held: HeldServer;
  /** None where `held.unknown` says why, and for the gateway. */
  source?: Source;
  /** What the client tells it, where the client talks to it directly. */
  capabilities?: Fields;
  /** Whether one of its tools reaches the model. */
  keeps: (tool: string) => boolean;
}

/** One entry of a tool's config. */
export interface Configured {
  name: string;
  spot: Spot;
  entry: Fields;
}

const CONNECTION_KEYS = ["command", "url", "httpUrl", "serverUrl", "uri", "cmd"];
const connects = ({ entry }: Configured) => CONNECTION_KEYS.some((key) => key in entry);

const configuredAt = (spot: Spot): Configured[] =>
  entriesIn(spot).flatMap(({ name, entry }) => (spot.place.dialect?.skips?.(name, entry) ? [] : { name, spot, entry }));

function withPluginPaths(configured: Configured, { folder }: Plugin, cwd: string): Configured {
  const values: Record<string, string> = { "/": sep, pathSeparator: sep, workspacePath: cwd };
  const fill = (text: string) =>
    text.replace(
      /\$\{(\w*PLUGIN_ROOT|extensionPath|workspacePath|pathSeparator|\/)\}/g,
      (_all, name: string) => values[name] ?? folder,
    );
  return { ...configured, entry: mapStrings(configured.entry, fill) };
}

/** The entries that win their names. One that says nothing of how to connect only sets up the one below it. */
export function configuredIn(settings: Settings, plugins: Plugin[]): Configured[] {
  const { offKeys = [] } = settings.client;
  const own = byPrecedence(settings, "mcp", spotsOf(settings, "mcp")).flatMap(configuredAt);
  const ofPlugins = plugins.flatMap((plugin) =>
    pluginSpots(settings, plugin, "mcp")
      .flatMap(configuredAt)
      .map((one) => withPluginPaths(one, plugin, settings.host.cwd)),
  );
  return [...groupBy([...own, ...ofPlugins], ({ name, spot }) => `${spot.plugin}\0${name}`).values()].flatMap((all) => {
    const [first, base = first!] = [all[0], all.find(connects)];
    // What runs is never taken from two files, since only one of them may be trusted.
    const entry = {
      ...base.entry,
      ...omit(first!.entry, [
        "args",
        "env",
        "environment",
        "cwd",
        "headers",
        "http_headers",
        "env_http_headers",
        "env_vars",
        "type",
      ]),
    };
    const isOff = offKeys.some((key) => entry[key] === (key === "disabled"));
    return isOff ? [] : { ...base, entry };
  });
}

export function sourceOf(
  settings: Settings,
  { name, spot, entry }: Configured,
  problems: Problem[],
): Source | undefined {
  const { path } = spot.place;
  const { root } = spot.shelf.site;
  return attempt(problems, path, () => {
    const server = readValue(spot.place, entry, name).fields as Server;
    const isApproved = root === undefined || isTrusted(settings.host, root, name, server);
    return { name, server, file: path, hubDir: dirname(path), root, isTrusted: isApproved };
  });
}

/** What follows `loadout mcp` in an entry that runs Loadout. */
export function loadoutArguments({ command, args = [] }: Server): string[] | undefined {
  const words = [command, ...args];
  const at = words.findIndex(
    (word, index) => /(?:^|[\\/])loadout(?:\.c(?:js|md))?$/.test(word ?? "") && words[index + 1] === "mcp",
  );
  return at < 0 ? undefined : args.slice(at + 1);
}

const flagIn = (args: string[], flag: string) => (args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined);

export interface Roster {
  servers(options: { targets?: string[]; config?: string }): Served[];
  /** Those of the callable skills, as the gateway lists them. */
  skillTools(targets: string[]): McpTool[];
}

function throughGateway(entry: Unlisted, served: Served[], tools: McpTool[]): Unlisted[] {
  const gateway = {
    ...entry,
    source: undefined,
    held: { ...entry.held, origin: "hub" as const, isGateway: true, tools },
  };
  const servers = served.filter(({ exposure }) => usesGateway(exposure));
  return [
    gateway,
    ...servers.map((source) => {
      const { name, exposure, description, root } = source;
      const scope = root === undefined ? ("user" as const) : ("project" as const);
      return {
        held: { ...entry.held, id: itemId("mcp", name), name, exposure, description, scope, origin: "hub" as const },
        source,
        keeps: (tool: string) =>
          isAllowed(source, tool) && (exposure === "search" || entry.keeps(gatewayName(name, tool))),
      };
    }),
  ];
}

function unlistedOf(settings: Settings, configured: Configured, roster: Roster): Unlisted[] {
  const { client, tool } = settings;
  const { spot, entry } = configured;
  const { plugin, shelf } = spot;
  const problems: Problem[] = [];
  const native = sourceOf(settings, configured, problems);
  const name = plugin ? `${plugin}:${configured.name}` : configured.name;
  const id = itemId("mcp", name);
  const found: HeldServer = {
    kind: "mcp",
    id,
    name,
    scope: shelf.scope,
    path: spot.place.path,
    origin: plugin ? "plugin" : "unmanaged",
    plugin,
    exposure: "direct",
    description: "",
    tools: [],
    unknown: problems[0],
    isAlwaysLoaded: client.isAlwaysLoaded?.(entry),
  };
  const held = client.adjust ? client.adjust(settings, found) : found;
  if (!held) return [];
  const keeps = (one: string) =>
    letsThrough(native?.server.tools ?? {}, one) && !client.denies?.(settings, { name: configured.name, plugin }, one);
  const [verb, ...args] = (native && loadoutArguments(native.server)) ?? [];
  // A project may name only its own hub and the user's, which is what no `--config` means.
  const config = shelf.scope === "user" && verb === "exec" ? flagIn(args, "--config") : undefined;
  if (verb === "serve") {
    const targets = flagIn(args, "--target")?.split(",") ?? [tool.id];
    const tools = roster.skillTools(targets).filter((one) => keeps(one.name));
    return throughGateway({ held: { ...held, id: itemId("mcp", GATEWAY) }, keeps }, roster.servers({ targets }), tools);
  }
  const hubName = verb === "exec" ? args[0] : shelf.manages(id) ? name : undefined;
  if (hubName === undefined) return [{ held, source: native, keeps }];
  const source = roster
    .servers({ config })
    .find((served) => served.name === hubName && (verb || served.root === shelf.site.root));
  const unknown = {
    path: held.path,
    message: `it starts ${hubName} through Loadout, but no hub here has that server switched on`,
  };
  if (!source) return [verb ? { held: { ...held, unknown }, keeps } : { held, source: native, keeps }];
  return [{ held: { ...held, id: itemId("mcp", hubName), description: source.description }, source, keeps }];
}

export const serversOf = (settings: Settings, plugins: Plugin[], roster: Roster) =>
  configuredIn(settings, plugins).flatMap((configured) => unlistedOf(settings, configured, roster));
