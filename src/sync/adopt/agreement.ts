import type { Defined } from "../../hub/items.ts";
import { valueHash } from "../../system/hash.ts";
import { defined, nonEmpty, sameValue } from "../../system/values.ts";
import type { Reading } from "../../targets/dialects/dialect.ts";
import { fieldHashes } from "../bases.ts";
import { asDelivered } from "../expose/delivered.ts";
import { showValue } from "../plan/preview.ts";
import { isUntranslated, readValue, type Rendering, renderItem } from "../plan/render.ts";
import type { DefinedCopy } from "./found.ts";
import type { Claiming, Intake } from "./intake.ts";

/** How a copy stands to an item. */
export interface Agreement {
  rendering: Rendering;
  /** What a copy that Loadout wrote there would mean. */
  wanted: Reading;
  /** Sync would leave the copy as it is. */
  isEqual: boolean;
}

export function agreement(
  { workspace }: Intake,
  stated: Defined,
  { place, slot, reading, value }: DefinedCopy,
): Agreement {
  const readers = place.readers.map(({ tool }) => tool.id);
  const item = asDelivered(workspace, stated, readers);
  const rendering = renderItem(workspace, item, place, slot, item.kind === "mcp" ? reading : undefined);
  const wanted = rendering.value === undefined ? rendering.view : readValue(place, rendering.value, item.name);
  return {
    rendering,
    wanted,
    isEqual: sameValue(reading, wanted) || sameValue(reading, rendering.view) || isUntranslated(item, place, value),
  };
}

/** The rendered form is claimed too, which lets any machine tell later that the hub has not changed since. */
export function claimFor(intake: Intake, item: Defined, copy: DefinedCopy): Claiming {
  const { rendering, isEqual } = agreement(intake, item, copy);
  const values = isEqual && rendering.value !== undefined ? [copy.value, rendering.value] : [copy.value];
  const hashes = values.map(valueHash);
  for (const hash of copy.place.dialect ? hashes : []) intake.bases.set(hash, () => fieldHashes(copy.reading));
  return { copy, hashes };
}

/** In the hub's vocabulary, so that two dialects can be compared, and with tokens masked. */
export function showReading({ fields, own, body }: Reading): string {
  return showValue(nonEmpty(defined({ ...fields, ...own }))) + (body && showValue(body));
}
