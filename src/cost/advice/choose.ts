import { isNameOf } from "../../hub/items.ts";
import { didYouMean } from "../../hub/schema.ts";
import { LoadoutError } from "../../system/errors.ts";
import { isSameWord } from "../../system/text.ts";
import { unique, uniqueBy } from "../../system/values.ts";
import type { Advice } from "./types.ts";

/** The earlier piece and the item, where two would change the same item. */
function clashOf(piece: Advice, taken: Map<string, Advice>): [Advice, string] | undefined {
  const item = piece.subjects.find(({ id }) => taken.has(id))?.id;
  return item === undefined ? undefined : [taken.get(item)!, item];
}

/** As many pieces as go together, the earlier first. Alternatives for one item never do. */
export function compatible(advice: Advice[]): Advice[] {
  const taken = new Map<string, Advice>();
  return advice.filter((piece) => {
    if (piece.byHand || clashOf(piece, taken)) return false;
    for (const { id } of piece.subjects) taken.set(id, piece);
    return true;
  });
}

export function refuseAlternatives(chosen: Advice[]): Advice[] {
  const taken = new Map<string, Advice>();
  for (const piece of chosen) {
    const [other, item] = clashOf(piece, taken) ?? [];
    if (other)
      throw new LoadoutError("usage", `${other.id} and ${piece.id} both change ${item}`, { hint: "Choose one." });
    for (const { id } of piece.subjects) taken.set(id, piece);
  }
  return chosen;
}

/** A word is the id of a piece of advice, or an item, which stands for its best advice. */
export function adviceNamed(advice: Advice[], words: string[]): Advice[] {
  const pieces = words.map((word) => {
    const exact = advice.find(({ id }) => id === word) ?? advice.find(({ id }) => isSameWord(id, word));
    const own = advice.filter(({ group, subjects }) => !group && isNameOf(word, subjects[0]!.id));
    const best = uniqueBy(own.toReversed(), ({ subjects }) => subjects[0]);
    if (exact || best.length === 1) return exact ?? best[0]!;
    const ids = (best.length > 0 ? best : advice).map(({ id }) => id);
    if (best.length > 1) throw new LoadoutError("usage", `"${word}" could be ${ids.join(" or ")}`);
    const hint = didYouMean(word, ids, "`loadout optimize --dry-run` shows the advice, with its ids.");
    throw new LoadoutError("usage", `there is no advice for ${word}`, { hint });
  });
  return refuseAlternatives(unique(pieces));
}
