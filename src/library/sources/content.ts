import { posix } from "node:path";
import { maskData, maskText } from "../../hub/tokens.ts";
import type { Comparison } from "../../sync/report.ts";
import { renamePage } from "../../system/edit/frontmatter.ts";
import { stringifyYaml } from "../../system/edit/yaml.ts";
import { exactHash, fingerprint, valueHash } from "../../system/hash.ts";
import { decode, withLineEnd } from "../../system/text.ts";
import { linkFingerprint, type TreeFile } from "../../system/tree.ts";
import { type Fields, unique } from "../../system/values.ts";
import type { Part } from "./lock.ts";

const LARGEST_SHOWN = 512 * 1024;

export interface Piece extends TreeFile {
  bytes: Buffer;
  /** For a server or a hook: its entry. */
  data?: Fields;
}

/** An item as the hub holds it. A folder has a piece for each file; any other item has one piece, named "". */
export type Content = Piece[];

export const isFolderKind = (kind: Part) => kind === "skill" || kind === "plugin";
export const isSkillFile = (name: string) => /^skill\.md$/i.test(name);
export const isExecutable = ({ mode, link }: Piece) => link === undefined && (mode & 0o100) !== 0;
export const isText = ({ bytes, link }: Piece) => link === undefined && !bytes.includes(0);

export function pieceOf(name: string, bytes: Buffer, mode = 0o644, link?: string): Piece {
  return { name, bytes, mode, link, ...(link === undefined ? fingerprint(bytes) : linkFingerprint(link)) };
}

export const textContent = (text: string): Content => [pieceOf("", Buffer.from(text))];

/** Layout and the order of keys do not count in an entry. */
export function entryContent(data: Fields): Content {
  const hash = valueHash(data);
  return [{ name: "", bytes: Buffer.from(stringifyYaml(data)), mode: 0o644, data, hash, exact: hash }];
}

export const byName = (content: Content = []) => new Map(content.map((piece) => [piece.name, piece]));

/** The piece with the item's frontmatter or entry. */
export const mainPiece = (content: Content) => content.find(({ name }) => name === "" || isSkillFile(name));

/** Tools go by the name in the frontmatter, so an item that gets another name has that one word changed. */
export function renamed(kind: Part, content: Content, from: string, to: string): Content {
  const main = from !== to && (kind === "skill" || kind === "agent") ? mainPiece(content) : undefined;
  if (!main) return content;
  const text = renamePage(decode(main.bytes), from, to);
  return content.map((piece) => (piece === main ? pieceOf(main.name, Buffer.from(text), main.mode) : piece));
}

function shown(piece: Piece | undefined): string {
  if (!piece) return "";
  const { bytes, link, data } = piece;
  if (link !== undefined) return `(a link to ${link})\n`;
  if (data) return stringifyYaml(maskData(data));
  if (!isText(piece) || bytes.length > LARGEST_SHOWN)
    return `(${bytes.length} bytes, ${exactHash(bytes).slice(0, 8)})\n`;
  return maskText(withLineEnd(bytes.toString(), "\n"));
}

export const differs = (a: Piece | undefined, b: Piece | undefined) =>
  !a || !b || a.hash !== b.hash || isExecutable(a) !== isExecutable(b);

const differingNames = (left: Map<string, Piece>, right: Map<string, Piece>) =>
  unique([...left.keys(), ...right.keys()]).filter((name) => differs(left.get(name), right.get(name)));

export const isAlike = (a: Content, b: Content) => differingNames(byName(a), byName(b)).length === 0;

/** The files that differ, with secrets masked. */
export function compare(from: string, before: Content, to: string, after: Content): Comparison[] {
  const [left, right] = [byName(before), byName(after)];
  return differingNames(left, right).map((name) => ({
    from: name ? posix.join(from, name) : from,
    to: name ? `${to}/${name}` : to,
    before: shown(left.get(name)),
    after: shown(right.get(name)),
  }));
}
