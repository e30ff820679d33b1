import { lineEndOf } from "../text.ts";

export interface Span {
  start: number;
  end: number;
}

export interface Splice extends Span {
  text: string;
}

export const insert = (at: number, text: string): Splice => ({ start: at, end: at, text });
export const cut = (start: number, end: number): Splice => ({ start, end, text: "" });

/** Offsets refer to `text` as given. Insertions at one offset keep their order, and cuts may overlap. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  let result = "";
  let done = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(done, splice.start) + splice.text;
    done = Math.max(done, splice.end);
  }
  return result + text.slice(done);
}

/** What a sticky pattern matches at `offset`. */
export function matchAt(pattern: RegExp, text: string, offset: number): string | undefined {
  pattern.lastIndex = offset;
  return pattern.exec(text)?.[0];
}

export const skipSpaces = (text: string, offset: number) => offset + (matchAt(/[ \t]*/y, text, offset) ?? "").length;

export function skipSpacesBack(text: string, offset: number): number {
  while (text[offset - 1] === " " || text[offset - 1] === "\t") offset--;
  return offset;
}

export const lineStart = (text: string, offset: number) => (offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1);
export const nextLine = (text: string, offset: number) => text.indexOf("\n", offset) + 1 || text.length;
export const startsLine = (text: string, offset: number) => (text[skipSpacesBack(text, offset) - 1] ?? "\n") === "\n";
export const endsLine = (text: string, offset: number) => matchAt(/[ \t]*\r?\n/y, text, offset) !== undefined;

/** The indentation of the line that holds `offset`. */
export const indentAt = (text: string, offset: number) => matchAt(/[ \t]*/y, text, lineStart(text, offset)) ?? "";

export const asLines = (lines: readonly string[], eol: string) => lines.map((line) => line + eol).join("");

/** Cuts the lines of a statement that starts its line. A comment after it stays. */
export function cutStatement(text: string, { start, end }: Span): Splice {
  return endsLine(text, end) ? cut(lineStart(text, start), nextLine(text, end)) : cut(start, skipSpaces(text, end));
}

/** `$(cat file)` leaves a CRLF file with a last CR. It stays last, since a line end after it would take it in. */
export function beforeLastReturns(text: string, edit: (text: string) => string): string {
  let end = text.length;
  while (text[end - 1] === "\r") end--;
  return edit(text.slice(0, end)) + text.slice(end);
}

/** Lets `edit` count on every line having an end, while a file without a final newline stays without one. */
export const withFinalNewline = (whole: string, edit: (text: string) => string) =>
  beforeLastReturns(whole, (text) =>
    text === "" || text.endsWith("\n") ? edit(text) : edit(text + lineEndOf(text)).replace(/\r?\n$/, ""),
  );
