import { resolve } from "node:path";
import { Disk } from "../system/disk.ts";
import { attempt } from "../system/errors.ts";
import { expandHome, type Host } from "../system/host.ts";
import { isWithin } from "../system/paths.ts";
import { cached, defined, unique } from "../system/values.ts";
import { matchesStars } from "./exposure.ts";
import { type Item, itemId, type Skill } from "./items.ts";
import type { Site } from "./locate.ts";
import type { Settings, Switches } from "./settings.ts";
import type { ToolNames } from "./tool-rows.ts";

export type Member = Pick<Item, "id" | "name" | "tags" | "team">;

export interface Switchable<T = Item> {
  settings: Settings;
  items: Map<string, T>;
  offInFile: Set<string>;
}

export const isOn = ({ settings }: Switchable<Member>, id: string) => settings.items.get(id)?.enabled !== false;

export const isMeantFor = ({ settings }: Switchable, id: string, tool: string) =>
  settings.items.get(id)?.targets?.includes(tool) ?? true;

/** Why a caller in the working folder, who may be any of `targets`, does not get an item. */
export function whyWithheld(host: Host, site: Site, switches: Switches, targets: string[]): string | undefined {
  if (switches.enabled === false) return site.scope === "user" ? "is switched off" : "is switched off in this project";
  if (targets.length > 0 && switches.targets && !targets.some((target) => switches.targets!.includes(target)))
    return `is not meant for ${targets.join(" or ")}`;
  const real = (path: string) => attempt([], path, () => new Disk().real(path)) ?? path;
  const isHere = (project: string) => isWithin(real(resolve(host.home, expandHome(host, project))), real(host.cwd));
  return site.scope === "user" && switches.projects?.some(isHere) === false ? "is for other projects" : undefined;
}

/** For each item that is in a profile, the names of its profiles. */
export function profilesByItem({ settings, items }: Switchable<Member>): Map<string, string[]> {
  const byMember = new Map<string, string[]>();
  for (const [name, members] of settings.profiles) {
    for (const member of members) cached(byMember, member, () => []).push(name);
  }
  const byItem = new Map<string, string[]>();
  for (const { id, tags } of byMember.size > 0 ? items.values() : []) {
    const names = [id, ...tags.map((tag) => `tag:${tag.toLowerCase()}`)].flatMap((key) => byMember.get(key) ?? []);
    if (names.length > 0) byItem.set(id, unique(names));
  }
  return byItem;
}

/** For each server that a skill needs, those of the skills that are on. */
export function skillsByServer(hub: Switchable): Map<string, Skill[]> {
  const byServer = new Map<string, Skill[]>();
  for (const item of hub.items.values()) {
    if (item.kind !== "skill" || !isOn(hub, item.id)) continue;
    for (const name of item.needs.mcp) cached(byServer, itemId("mcp", name), () => []).push(item);
  }
  return byServer;
}

/** For each item that is not simply on: whether it is on while `items` has no switch for it. */
export function defaultSwitches(hub: Switchable<Member>): Map<string, boolean> {
  const isInUse = (name: string) => hub.settings.profilesInUse.includes(name);
  const byProfile = [...profilesByItem(hub)].map(([id, profiles]) => [id, profiles.some(isInUse)] as const);
  const byTeam = [...hub.settings.inherited].flatMap(([id, { enabled }]) =>
    enabled !== undefined && hub.items.get(id)?.team ? [[id, enabled] as const] : [],
  );
  return new Map([...[...hub.offInFile].map((id) => [id, false] as const), ...byProfile, ...byTeam]);
}

/** Lays a hub's switches over those that its team hubs have for their own items. */
function inheritSwitches({ settings, items }: Switchable, tools: ToolNames): void {
  const idsOf = (names?: string[]) => names?.flatMap((name) => tools.resolve(name) ?? []);
  for (const [key, theirs] of settings.inherited) {
    for (const id of key.includes("*") ? [...items.keys()].filter((one) => matchesStars(key, one)) : [key]) {
      if (!items.get(id)?.team) continue;
      const {
        expose,
        mode,
        tools: filters,
        targets,
        except,
      } = id === key ? theirs : ({ expose: theirs.expose } as Switches);
      const own = defined({ ...settings.items.get(id), targets: settings.stated.get(id)?.targets });
      const all = { ...defined({ expose, mode, tools: filters, targets: idsOf(targets) }), ...own };
      const left = own.except ?? (own.targets ? undefined : idsOf(except));
      settings.items.set(
        id,
        left ? { ...all, targets: (all.targets ?? tools.ids).filter((tool) => !left.includes(tool)) } : all,
      );
    }
  }
}

/**
 * An item's own switch wins over its profiles, and over a pattern such as `skill/*`. A server that is off comes on for
 * the tools whose skills need it.
 */
export function deriveSwitches(hub: Switchable, tools: ToolNames): void {
  const switches = hub.settings.items;
  for (const [pattern, { expose }] of [...hub.settings.stated].reverse()) {
    for (const id of expose && pattern.includes("*") ? hub.items.keys() : []) {
      if (matchesStars(pattern, id)) switches.set(id, { expose, ...switches.get(id) });
    }
  }
  inheritSwitches(hub, tools);
  for (const [id, enabled] of defaultSwitches(hub)) switches.set(id, { enabled, ...switches.get(id) });
  for (const [id, skills] of skillsByServer(hub)) {
    const own = switches.get(id);
    if (own?.enabled !== false || !hub.items.has(id)) continue;
    const lists = skills.map((skill) => switches.get(skill.id)?.targets);
    const needed = lists.every((list) => list !== undefined) ? unique(lists.flat()) : undefined;
    const targets = needed?.filter((tool) => own.targets?.includes(tool) ?? true) ?? own.targets;
    switches.set(id, { ...own, enabled: true, targets });
  }
}
