import { cached, unique } from "../system/values.ts";
import { matchesStars } from "./exposure.ts";
import { type Item, itemId, type Skill } from "./items.ts";
import type { Settings } from "./settings.ts";

interface Switchable {
  settings: Settings;
  items: Map<string, Item>;
  offInFile: Set<string>;
}

export const isOn = ({ settings }: Switchable, id: string) => settings.items.get(id)?.enabled !== false;

export const isMeantFor = ({ settings }: Switchable, id: string, tool: string) =>
  settings.items.get(id)?.targets?.includes(tool) ?? true;

/** For each item that is in a profile, the names of its profiles. */
export function profilesByItem({ settings, items }: Switchable): Map<string, string[]> {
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
export function defaultSwitches(hub: Switchable): Map<string, boolean> {
  const isInUse = (name: string) => hub.settings.profilesInUse.includes(name);
  const byProfile = [...profilesByItem(hub)].map(([id, profiles]) => [id, profiles.some(isInUse)] as const);
  return new Map([...[...hub.offInFile].map((id) => [id, false] as const), ...byProfile]);
}

/**
 * An item's own switch wins over its profiles, and over a pattern such as `skill/*`. A server that is off comes on for
 * the tools whose skills need it.
 */
export function deriveSwitches(hub: Switchable): void {
  const switches = hub.settings.items;
  for (const [pattern, { expose }] of [...hub.settings.stated].reverse()) {
    for (const id of expose && pattern.includes("*") ? hub.items.keys() : []) {
      if (matchesStars(pattern, id)) switches.set(id, { expose, ...switches.get(id) });
    }
  }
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
