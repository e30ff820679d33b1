import { isSameWord } from "../system/text.ts";
import type { Exposure } from "./exposure.ts";
import type { AnyKind, Scope } from "./items.ts";

/** An item as `list` and `search` show it. */
export interface Listed {
  kind: AnyKind;
  name: string;
  scope: Scope;
  description: string;
  tags: string[];
  enabled: boolean;
  /** Unless it is direct. */
  expose?: Exposure;
  /** For a skill that Loadout can run. */
  callable?: true;
  /** The team hub that it comes from. */
  team?: string;
  path: string;
}

export interface Listing {
  listed: Listed;
  /** The item's own list of tools. */
  targets?: string[];
}

/** For each kind, the tools that a hub's items of that kind can reach. */
export type Reach = Partial<Record<AnyKind, string[]>>;

export interface ItemFilter {
  kind?: AnyKind;
  tag?: string;
  target?: string;
  /** Only what is switched on. */
  isOn?: boolean;
  /** Only what is `expose: search`. */
  unlisted?: boolean;
}

export const hasTag = (tags: string[], tag: string) => tags.some((own) => isSameWord(own, tag));

export function passes({ listed, targets }: Listing, reach: Reach, filter: ItemFilter): boolean {
  const { kind, tag, target, isOn, unlisted } = filter;
  if ((isOn && !listed.enabled) || (unlisted && listed.expose !== "search")) return false;
  const reaches = (tool: string) =>
    listed.enabled && reach[listed.kind]?.includes(tool) && (targets?.includes(tool) ?? true);
  return (
    (kind ?? listed.kind) === listed.kind && (!tag || hasTag(listed.tags, tag)) && (!target || Boolean(reaches(target)))
  );
}
