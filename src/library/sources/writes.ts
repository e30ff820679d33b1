import type { FileWrite } from "../../sync/task.ts";
import { readTree } from "../../system/tree.ts";
import { byName, type Content, differs, type Piece } from "./content.ts";

/** All that a real folder holds, with its bytes. */
export function piecesIn(folder: string, isLeftOut?: (name: string) => boolean): { folders: string[]; files: Content } {
  const contents = new Map<string, Buffer>();
  const { files, folders } = readTree(folder, (exact, bytes) => contents.set(exact, bytes), isLeftOut);
  return { folders, files: files.map((file) => ({ ...file, bytes: contents.get(file.exact) ?? Buffer.alloc(0) })) };
}

export function fileWrite(target: string, piece: Piece, expected?: string): FileWrite {
  const { link, bytes, mode, exact } = piece;
  return { target, content: link === undefined ? { bytes } : { link }, mode, after: exact, expected };
}

/** What turns the files that are present into the wanted ones, removals first. */
export function writesBetween(present: Content, wanted: Content, targetOf: (name: string) => string): FileWrite[] {
  const [had, has] = [byName(present), byName(wanted)];
  return [
    ...present
      .filter(({ name }) => !has.has(name))
      .map(({ name, exact }) => ({ target: targetOf(name), expected: exact })),
    ...wanted
      .filter((piece) => differs(piece, had.get(piece.name)))
      .map((piece) => fileWrite(targetOf(piece.name), piece, had.get(piece.name)?.exact)),
  ];
}
