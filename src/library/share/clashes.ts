import { editConfig } from "../../system/edit/config.ts";
import { attempt } from "../../system/errors.ts";
import { decode } from "../../system/text.ts";
import { sameValue } from "../../system/values.ts";
import { type Content, type Piece, pieceOf } from "../sources/content.ts";
import { parentsOf } from "../sources/tree.ts";
import { entriesIn } from "../team/hub-changes.ts";

// Two files can each be in order, and not fit in one hub.

const pathsOf = ({ name }: Piece) => [name, ...parentsOf(name)];
const folded = (path: string) => path.normalize().toLowerCase();

/**
 * Tells a file that has no room beside `held`: one is a file where the other has a folder, or macOS and Windows would
 * take two names for one. Names that `together` has both of are known to get along.
 */
export function inTheWayOf(held: Content, together: Content = []): (piece: Piece) => boolean {
  const names = new Set(held.map(({ name }) => name));
  const folders = new Set([...names].flatMap(parentsOf));
  const [paths, known] = [new Set([...names, ...folders]), new Set(together.flatMap(pathsOf))];
  const spelled = new Set([...paths].filter((path) => !known.has(path)).map(folded));
  return (piece) =>
    folders.has(piece.name) ||
    parentsOf(piece.name).some((folder) => names.has(folder)) ||
    pathsOf(piece).some((path) => !paths.has(path) && spelled.has(folded(path)));
}

/** The servers, hooks and providers of these files, by id. */
export const definitionsIn = (files: Content) =>
  new Map(files.flatMap((piece) => (entriesIn(piece) ?? []).map((one) => [one.id, { ...one, file: piece.name }])));

/** A file less the entries that `winners` have in another file, or none if that was all of it. */
export function withoutTwins(piece: Piece, winners: ReturnType<typeof definitionsIn>) {
  const entries = entriesIn(piece) ?? [];
  const twins = entries.filter(({ id }) => winners.has(id) && winners.get(id)!.file !== piece.name);
  if (twins.length === 0) return { rest: piece, isContested: false };
  const edits = twins.map(({ at }) => ({ path: at, value: undefined }));
  const text = twins.length < entries.length && attempt([], "", () => editConfig("yaml", decode(piece.bytes), edits));
  return {
    rest: text ? pieceOf(piece.name, Buffer.from(text), piece.mode) : undefined,
    isContested: text === undefined || twins.some(({ id, data }) => !sameValue(data, winners.get(id)!.data)),
  };
}
