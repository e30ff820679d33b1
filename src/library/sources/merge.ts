import { diff3Merge } from "node-diff3";
import { lineEndOf, withLineEnd } from "../../system/text.ts";
import { defined, type Fields, isFields, sameValue, unique, valueAt } from "../../system/values.ts";
import { byName, type Content, entryContent, isExecutable, isText, type Piece, pieceOf } from "./content.ts";
import { SOURCE_LIMITS } from "./limits.ts";

export interface Merged {
  /** Where both sides changed the same thing, it has the local side. */
  content: Content;
  conflicts: string[];
  /** The files in which it differs from the source. */
  kept: string[];
}

/** `isWhole` tells of a value, by its path and its base, that must not be made of both sides' keys. */
export function mergeData(
  [base, local, remote]: unknown[],
  onConflict: () => void,
  isWhole?: (path: string[], base: unknown) => boolean,
  path: string[] = [],
): unknown {
  if (sameValue(local, base)) return remote;
  if (sameValue(remote, base) || sameValue(remote, local)) return local;
  if (!isFields(local) || !isFields(remote) || isWhole?.(path, base)) return (onConflict(), local);
  const merged = unique([...Object.keys(local), ...Object.keys(remote)]).map((key) => {
    const sides = [base, local, remote].map((side) => valueAt(side, [key]));
    return [key, mergeData(sides, onConflict, isWhole, [...path, key])];
  });
  return defined(Object.fromEntries(merged));
}

/**
 * Latin-1 maps each byte to itself, so text in any encoding comes back as it was. With `keepsBoth`, lines that both
 * sides put in at one place are no conflict.
 */
export function mergeText(base: Piece, local: Piece, remote: Piece, onConflict: () => void, keepsBoth = false): Piece {
  const linesOf = ({ bytes }: Piece) => withLineEnd(bytes.toString("latin1"), "\n").split("\n");
  const sides = [linesOf(local), linesOf(base), linesOf(remote)] as const;
  if (sides.some(({ length }) => length > SOURCE_LIMITS.mergedLines)) return (onConflict(), local);
  const lines = diff3Merge(...sides).flatMap(({ ok = [], conflict }) => {
    if (!conflict) return ok;
    return keepsBoth && conflict.o.length === 0 ? [...conflict.a, ...conflict.b] : (onConflict(), conflict.a);
  });
  return pieceOf(local.name, Buffer.from(lines.join(lineEndOf(local.bytes.toString("latin1"))), "latin1"), local.mode);
}

function mergePiece(
  base: Piece | undefined,
  local: Piece | undefined,
  remote: Piece | undefined,
  onConflict: () => void,
) {
  // A missing file is far more often damage than a wish, so it comes back.
  if (!local || local.hash === remote?.hash) return local ?? remote;
  if (local.hash === base?.hash) return remote;
  if (remote?.hash === base?.hash) return local;
  if (base?.data && local.data && remote?.data)
    return entryContent(mergeData([base.data, local.data, remote.data], onConflict) as Fields)[0];
  if (base && remote && [base, local, remote].every(isText)) return mergeText(base, local, remote, onConflict);
  onConflict();
  return local;
}

/** A three-way merge, file by file. Without a base, any file that the two sides have differently is a conflict. */
export function merge(base: Content | undefined, local: Content, remote: Content): Merged {
  const sides = [byName(base), byName(local), byName(remote)] as const;
  const conflicts = new Set<string>();
  const content = unique([...sides[1].keys(), ...sides[2].keys()]).flatMap((name) => {
    const [was, ours, theirs] = sides.map((side) => side.get(name));
    const piece = mergePiece(was, ours, theirs, () => conflicts.add(name));
    const isModeNew = was && theirs && isExecutable(was) !== isExecutable(theirs);
    const keepsMode = piece && ours && piece.link === undefined && ours.link === undefined;
    return keepsMode ? { ...piece, mode: isModeNew ? theirs.mode : ours.mode } : (piece ?? []);
  });
  const kept = content.filter(({ name, hash }) => sides[2].get(name)?.hash !== hash).map(({ name }) => name);
  return { content, conflicts: [...conflicts], kept };
}
