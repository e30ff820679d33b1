import type { Kind, Skill } from "../../hub/items.ts";
import type { Slot } from "../../system/edit/parts.ts";
import type { Reading } from "../../targets/dialects/dialect.ts";
import { isGoodFor, ownersOf, type Place, toolsServedBy } from "../../targets/places.ts";
import type { Claim } from "../ledger.ts";

/** Somewhere that a tool holds an item. */
export interface Sighting {
  id: string;
  kind: Kind;
  name: string;
  place: Place;
  /** The file, or a skill's folder. */
  path: string;
  slot: Slot;
  /** None unless Loadout owns the copy. */
  claims: Claim[];
  /** Why it is adopted only when named. */
  skip?: string;
}

export interface SkillCopy extends Sighting {
  skill: Skill;
}

export interface DefinedCopy extends Sighting {
  /** The file's text, the block's body or the entry's data. */
  value: unknown;
  reading: Reading;
}

export interface Skipped {
  item: string;
  path: string;
  reason: string;
}

/** The tools whose copy this is: those that own the place or, for a shared one, all that read it. */
export function toolsOf({ place }: Sighting): string[] {
  const owners = ownersOf(place);
  return owners.length > 0 ? owners : toolsServedBy(place);
}

/** The copy that `--from TOOL` means: the tool's own before one that it borrows. */
export function choiceOf<T extends Sighting>(tool: string, copies: T[]): T | undefined {
  const rankOf = ({ place }: T) =>
    Math.min(
      ...place.readers.filter((by) => by.tool.id === tool && isGoodFor(by)).map((by) => by.rank + (by.role ? 100 : 0)),
    );
  return copies.filter((copy) => rankOf(copy) < Infinity).sort((a, b) => rankOf(a) - rankOf(b))[0];
}
