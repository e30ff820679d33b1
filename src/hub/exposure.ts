import type * as v from "valibot";
import { defined, nonEmpty, unique } from "../system/values.ts";
import type { Item } from "./items.ts";
import { list, mapOf, oneOf, ours } from "./schema.ts";

export const EXPOSURES = ["direct", "gateway", "search", "skill"] as const;
/** How a tool gets a server. A skill is `direct` or `search`. */
export type Exposure = (typeof EXPOSURES)[number];
export const exposure = oneOf(EXPOSURES);

/** The name of the gateway's entry in every tool's config. */
export const GATEWAY = "loadout";

export const usesGateway = (how: Exposure) => how === "gateway" || how === "search";

/** Names of a server's tools, where `*` stands for any text. A deny wins, and no `allow` allows everything. */
export interface ToolFilter {
  allow?: string[];
  deny?: string[];
}

/** `for` narrows it further, by target. */
export type ToolFilters = ToolFilter & { for?: Record<string, ToolFilter> };

const sides = { allow: list, deny: list };
export const toolFilter = ours(sides);
export const toolFilters: v.GenericSchema<unknown, ToolFilters> = ours({ ...sides, for: mapOf(toolFilter) });

/** In the one form that entries are compared in. None if it stops nothing. */
export const plainFilter = ({ allow, deny }: ToolFilter = {}) =>
  nonEmpty(defined({ allow: allow?.includes("*") ? undefined : allow, deny: nonEmpty(deny) }));

/** A switch under `items` wins over a server's own entry. */
export function exposureOf(hub: { settings: { items: Map<string, { expose?: Exposure }> } }, item: Item): Exposure {
  // A search would hand the model what only the user may start, and take it out of the user's menu.
  if (item.kind === "skill" && item.isManual) return "direct";
  const own = item.kind === "mcp" ? (item.fields.expose as Exposure | undefined) : undefined;
  return hub.settings.items.get(item.id)?.expose ?? own ?? "direct";
}

/** No regular expression: one made from many stars takes time that grows with a power of the name's length. */
export function matchesStars(pattern: string, name: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return pattern === name;
  let at = name.startsWith(first) ? first.length : -1;
  for (const part of rest) {
    const found = at < 0 ? -1 : name.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && at + last.length <= name.length && name.endsWith(last);
}

export function letsThrough({ allow, deny = [] }: ToolFilter, tool: string): boolean {
  // A deny in another letter case must not be a guard that only looks installed.
  const denies = (name: string) => deny.some((pattern) => matchesStars(pattern.toLowerCase(), name.toLowerCase()));
  // Nor must one in a client's spelling, where `files.delete` is `files_delete`.
  if (denies(tool) || denies(tool.replace(/[^\w*-]/g, "_"))) return false;
  return allow?.some((pattern) => matchesStars(pattern.toLowerCase(), tool.toLowerCase())) ?? true;
}

/** One filter that lets through nothing that any of these stops. */
export function allOf(filters: (ToolFilter | undefined)[]): ToolFilter {
  const lists = filters.flatMap((filter) => (filter?.allow ? [filter.allow] : []));
  const allow = unique(lists.flat()).filter((name) => lists.every((names) => letsThrough({ allow: names }, name)));
  const deny = unique(filters.flatMap((filter) => filter?.deny ?? []));
  return defined({ allow: lists.length > 0 ? allow : undefined, deny: nonEmpty(deny) });
}
