import { isFields, mapValues, unique } from "../system/values.ts";

/** A string of the hub's, in pieces. */
export type Piece =
  | { kind: "text"; text: string }
  | { kind: "env"; name: string; fallback?: string }
  | { kind: "secret"; name: string }
  | { kind: "file"; path: string };

/** Variables that only an editor can fill in. To the hub they are text. */
export const EDITOR_VARIABLE =
  /\$\{(?:(?:input|config|command):[^{}]+|workspaceFolder(?:Basename|:[^{}]+)?|userHome|pathSeparator|\/)\}/;

const BODY = String.raw`secret:([\w.-]+)|file://([^{}]+)|(?:env:)?([A-Za-z_]\w*)(?::-([^{}]*))?`;
const REFERENCE = new RegExp(String.raw`(\$?)(?!${EDITOR_VARIABLE.source})\$\{(?:${BODY})\}`, "g");

/** Cuts `text` at each match of `pattern`, which `toPiece` reads. */
export function cutPieces(text: string, pattern: RegExp, toPiece: (match: RegExpExecArray) => Piece): Piece[] {
  const pieces: Piece[] = [];
  const add = (piece: Piece) => {
    const last = pieces.at(-1);
    if (piece.kind === "text" && last?.kind === "text") last.text += piece.text;
    else if (piece.kind !== "text" || piece.text !== "") pieces.push(piece);
  };
  let done = 0;
  for (const match of text.matchAll(pattern)) {
    add({ kind: "text", text: text.slice(done, match.index) });
    add(toPiece(match));
    done = match.index + match[0].length;
  }
  add({ kind: "text", text: text.slice(done) });
  return pieces;
}

/** `$${NAME}` is the text `${NAME}`. */
export function parseReferences(text: string): Piece[] {
  return cutPieces(text, REFERENCE, ([whole, escape, secret, path, name = "", fallback]) => {
    if (escape) return { kind: "text", text: whole.slice(1) };
    if (secret !== undefined) return { kind: "secret", name: secret };
    return path === undefined ? { kind: "env", name, fallback } : { kind: "file", path };
  });
}

export function writeReferences(pieces: Piece[]): string {
  return pieces.map(writePiece).join("");
}

function writePiece(piece: Piece): string {
  if (piece.kind === "text") return piece.text.replace(REFERENCE, "$$$&");
  if (piece.kind === "secret") return `\${secret:${piece.name}}`;
  if (piece.kind === "file") return `\${file://${piece.path}}`;
  return `\${${piece.name}${piece.fallback === undefined ? "" : `:-${piece.fallback}`}}`;
}

export type StringPath = (string | number)[];

/** A string's place as people name it, such as `env.API_KEY` or `args`. */
export const fieldName = (path: StringPath) => path.filter((part) => typeof part === "string").join(".");

/** Rebuilds data with each string in it changed. */
export function mapStrings<T>(value: T, change: (text: string, path: StringPath) => string, path: StringPath = []): T {
  if (typeof value === "string") return change(value, path) as T;
  if (Array.isArray(value)) return value.map((entry, index) => mapStrings(entry, change, [...path, index])) as T;
  return isFields(value) ? (mapValues(value, (entry, key) => mapStrings(entry, change, [...path, key])) as T) : value;
}

export function referencesIn(value: unknown): Piece[] {
  const found: Piece[] = [];
  mapStrings(value, (text) => {
    for (const piece of parseReferences(text)) if (piece.kind !== "text") found.push(piece);
    return text;
  });
  return found;
}

export const variablesIn = (value: unknown) =>
  unique(referencesIn(value).flatMap((piece) => (piece.kind === "env" ? piece.name : [])));

export function stringAt(root: unknown, path: StringPath): string | undefined {
  let value = root;
  for (const key of path) value = typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined;
  return typeof value === "string" ? value : undefined;
}

/** The nearest that a tool which is no editor has: every client starts a server in the folder it was launched from. */
export const withoutEditorPaths = (text: string) =>
  text.replaceAll("${workspaceFolder}", ".").replaceAll("${userHome}", () => "${HOME}");

export const withHome = (text: string, home: string) => text.replace(/^~(?=\/|$)/, () => home);
