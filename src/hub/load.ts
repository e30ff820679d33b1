import { join } from "node:path";
import { type Problem, toProblem } from "../system/errors.ts";
import { isWithin } from "../system/paths.ts";
import { shellWord } from "../system/shell-words.ts";
import { append } from "../system/values.ts";
import { FOLDERS, type Kind, KINDS } from "./items.ts";
import { type Items, loadKind, noItems } from "./load-items.ts";
import { loadProviders, noProviders, type Providers } from "./load-providers.ts";
import { loadSettings } from "./load-settings.ts";
import type { Site } from "./locate.ts";
import { unsettledConflicts } from "./conflicts.ts";
import { shadowedSettings } from "./settings-file.ts";
import type { Settings } from "./settings.ts";
import type { SkillReader } from "./skills.ts";
import { deriveSwitches } from "./switches.ts";
import { layersOf, rootOf, teamOf } from "./team/layers.ts";
import { serverRefusal } from "./team/policy.ts";
import { type ToolNames, withAnyOther, withRows } from "./tool-rows.ts";

/** A hub's own items, over those of its team hubs. */
const MEND_AT_SOURCE = "This is a copy. Have it mended in the team hub, and then run `loadout update team`.";

export interface Hub extends Items {
  /** False for a folder that is absent or has nothing in it at all, such as an unmounted disk's. */
  exists: boolean;
  settings: Settings;
  /** The servers that a policy does not allow, which are off whatever their switches say. */
  refused: Map<string, Problem>;
  /** Model providers. They are not synced as items are, and their faults are among the hub's. */
  api: Providers;
}

export const isBroken = ({ broken }: Items, id: string) => broken.has(id) || broken.has(id.split("/")[0] ?? "");

/** Why some of a hub's hooks, which may be guards, cannot be known. */
export const hookFault = (site: Site, { errors }: Hub): Problem | undefined =>
  teamOf(site).fault ?? errors.find(({ path }) => isWithin(join(rootOf(site, path), FOLDERS.hook), path));

/** Throws only when `loadout.yaml` cannot be read, since nothing can be decided without it. */
export function loadHub(site: Site, reader: SkillReader, tools: ToolNames, kinds: readonly Kind[] = KINDS): Hub {
  const exists = reader.disk.list(site.dir).length > 0;
  const settings = loadSettings(site, reader, tools);
  const api = kinds === KINDS ? loadProviders(site, reader.disk) : noProviders();
  const names = withRows(tools, settings.tools);
  const team = teamOf(site, reader.disk);
  const hub: Hub = {
    ...noItems(),
    exists,
    settings,
    refused: new Map(),
    api,
    errors: [...api.errors],
    warnings: [
      ...settings.ignored,
      ...shadowedSettings(site, reader.disk),
      ...api.warnings,
      ...unsettledConflicts(site, reader.disk),
    ],
  };
  for (const layer of layersOf(site, reader.disk)) {
    // A team may use tools that are not known here.
    const loading = { ...reader, site: layer, tools: layer.team ? withAnyOther(names) : names, hub: noItems() };
    for (const kind of kinds) loadKind(loading, kind);
    if (loading.site.team) for (const error of loading.hub.errors) error.hint = MEND_AT_SOURCE;
    layOver(hub, loading.hub);
  }
  if (team.fault) hub.errors.unshift(team.fault);
  for (const kind of team.fault ? KINDS : []) hub.broken.add(kind);
  for (const { id, kind } of team.hidesRules ? hub.items.values() : []) if (kind === "mcp") hub.items.delete(id);
  deriveSwitches(hub, names);
  holdToPolicy(hub);
  return hub;
}

function layOver(hub: Hub, layer: Items): void {
  // What cannot be read may be meant to stand in for a team's item.
  for (const id of hub.items.keys()) if (layer.items.has(id) || isBroken(layer, id)) hub.items.delete(id);
  for (const [id, item] of layer.items) {
    hub.items.set(id, item);
    hub.broken.delete(id);
    hub.offInFile.delete(id);
  }
  for (const id of layer.broken) hub.broken.add(id);
  for (const id of layer.offInFile) hub.offInFile.add(id);
  append(hub.errors, layer.errors);
  append(hub.warnings, layer.warnings);
}

/** A server that is not allowed is switched off, so that its copies go too. One that is off anyway is no error. */
function holdToPolicy({ items, settings, refused, errors }: Hub): void {
  for (const item of settings.policies.length > 0 ? items.values() : []) {
    const advice = `It is not written or started. \`loadout disable ${shellWord(item.id)}\` settles this.`;
    const refusal = item.kind === "mcp" && serverRefusal(settings.policies, item, advice);
    if (!refusal) continue;
    const [problem, switches] = [toProblem(refusal, item.file), settings.items.get(item.id)];
    refused.set(item.id, problem);
    if (switches?.enabled !== false) errors.push(problem);
    settings.items.set(item.id, { ...switches, enabled: false });
  }
}
