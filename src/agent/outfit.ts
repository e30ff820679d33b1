import { join } from "node:path";
import { exposureOf } from "../hub/exposure.ts";
import { hooksKey, permissionsApproval } from "../hub/guard-approvals.ts";
import type { Defined, Item, Skill } from "../hub/items.ts";
import { hookFault, type Hub, loadHub } from "../hub/load.ts";
import type { Site } from "../hub/locate.ts";
import { loadPermissions } from "../hub/permissions.ts";
import type { StatedPrice } from "../hub/stated-prices.ts";
import { whyWithheld } from "../hub/switches.ts";
import { ANY_TOOL, withAnyOther } from "../hub/tool-rows.ts";
import { isApproved, wasApproved } from "../hub/trust.ts";
import type { Setting } from "../runtime/types.ts";
import { hubStateFolder } from "../sync/hub-state.ts";
import { Disk } from "../system/disk.ts";
import type { Problem } from "../system/errors.ts";
import { RunError } from "../system/run-errors.ts";
import { type Run, warn } from "../system/run.ts";
import { TreeCache } from "../system/tree-cache.ts";
import type { Layer } from "./gates/gate.ts";

export interface HubHook {
  item: Defined;
  /** The project whose trust it needs. */
  root?: string;
}

/** What the hubs give an agent, besides servers and callable skills. It is read once for a run. */
export interface Outfit {
  skills: (Skill & { isListed: boolean })[];
  rules: Defined[];
  subagents: Defined[];
  hooks: HubHook[];
  /** The project's first. */
  layers: Layer[];
  /** Of each hub, the user's first. */
  prices: Map<string, StatedPrice>[];
}

type Opened = { site: Site; hub: Hub };

const describe = ({ path, line, message }: Problem) => `${path}${line ? `:${line}` : ""}: ${message}`;

function unreadableGuard({ message, hint, ...place }: Problem): RunError {
  const why = "The agent does not run without it, since it may forbid something.";
  return new RunError("ConfigError", message, { ...place, hint: hint ? `${hint} ${why}` : why });
}

function hooksOf({ host, narrowing }: Setting, { site, hub }: Opened, run: Run): HubHook[] {
  const fault = hookFault(site, hub);
  const root = narrowing.config === undefined ? site.root : undefined;
  // Hooks that were never trusted guard nothing.
  if (fault && (root === undefined || wasApproved(host, hooksKey(root)))) throw unreadableGuard(fault);
  // Only its own hub switches a hook, and both hubs' hooks run, so that a project cannot take the user's guard away.
  return [...hub.items.values()].flatMap((item) => {
    if (item.kind !== "hook" || whyWithheld(host, site, hub.settings.items.get(item.id) ?? {}, [])) return [];
    // One whose trust has lapsed stays in the list, so that a guard blocks instead of being gone.
    if (root === undefined || wasApproved(host, [...hooksKey(root), item.name])) return { item, root };
    warn(run, `${item.id} comes from this project, and is not run until \`loadout trust\``);
    return [];
  });
}

function layerOf({ host, narrowing }: Setting, site: Site, run: Run): Layer {
  const faults: Problem[] = [];
  const permissions = loadPermissions(site, new Disk(site.root), ANY_TOOL, faults);
  if (!permissions) throw unreadableGuard(faults[0]!);
  const { root, scope } = site;
  const isTrusted =
    root === undefined || narrowing.config !== undefined || isApproved(host, permissionsApproval(root, permissions));
  const allow = permissions.targets ? [] : permissions.allow;
  if (!isTrusted && allow.length > 0) warn(run, "this project's allow rules do not count until `loadout trust`");
  return { ...permissions, scope, allow: isTrusted ? allow : [] };
}

export function loadOutfit(setting: Setting, run: Run): Outfit {
  const { host, sites, names: known } = setting;
  const names = withAnyOther(known);
  const hubs = sites.map((site): Opened => {
    const reader = { disk: new Disk(site.root), trees: new TreeCache(join(hubStateFolder(host, site), "cache.json")) };
    return { site, hub: loadHub(site, reader, names, ["skill", "rule", "agent", "hook"]) };
  });
  const hooks = hubs.flatMap((opened) => hooksOf(setting, opened, run));
  const items = new Map<string, { item: Item; hub: Hub }>();
  for (const [at, { hub }] of hubs.entries()) {
    for (const problem of hub.errors) warn(run, `left out: ${describe(problem)}`);
    for (const id of hub.broken) items.delete(id);
    for (const [id, item] of hub.items) {
      const isOff = hubs
        .slice(at)
        .some((layer) => whyWithheld(host, layer.site, layer.hub.settings.items.get(id) ?? {}, []));
      if (isOff) items.delete(id);
      else items.set(id, { item, hub });
    }
  }
  const all = [...items.values()];
  const ofKind = (kind: Defined["kind"]) => all.flatMap(({ item }) => (item.kind === kind ? item : []));
  return {
    skills: all.flatMap(({ item, hub }) =>
      item.kind === "skill" && !item.isManual ? { ...item, isListed: exposureOf(hub, item) !== "search" } : [],
    ),
    rules: ofKind("rule"),
    subagents: ofKind("agent"),
    hooks,
    layers: sites.map((site) => layerOf(setting, site, run)).reverse(),
    prices: hubs.map(({ hub }) => hub.settings.prices),
  };
}
