import { LoadoutError } from "./errors.ts";

export const BOM = "\uFEFF";

const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Keeps a BOM, so that writing the text back gives the same bytes. */
export function decode(bytes: Uint8Array): string {
  try {
    return decoder.decode(bytes);
  } catch (cause) {
    throw new LoadoutError("invalid", "this is not UTF-8 text", { hint: "Save the file as UTF-8.", cause });
  }
}

export function splitBom(text: string): [bom: string, rest: string] {
  return text.startsWith(BOM) ? [BOM, text.slice(1)] : ["", text];
}

/** The line end that text added to this file should use. */
export const lineEndOf = (text: string) => (text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n");

export const withLineEnd = (text: string, end: string) => text.replace(/\r?\n/g, end);

export const lineAt = (text: string, offset: number) => text.slice(0, offset).split("\n").length;

/** Prose without what differs between editors: BOM, CRLF, and blank space around it. */
export function tidy(text: string): string {
  const lines = withLineEnd(splitBom(text)[1], "\n").trimEnd();
  const firstLetter = lines.length - lines.trimStart().length;
  return lines.slice(lines.lastIndexOf("\n", firstLetter) + 1);
}

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** In any letter case. */
export const isSameWord = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

/** A name as it is compared where letter case, spaces, `_` and `-` do not count. */
export const squashed = (name: string) => name.toLowerCase().replace(/[\s_-]/g, "");

export const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** The first of `name`, `name-2` and so on that is free. */
export function freeName(name: string, isTaken: (name: string) => boolean): string {
  for (let count = 1; ; count += 1) {
    const candidate = count === 1 ? name : `${name}-${count}`;
    if (!isTaken(candidate)) return candidate;
  }
}

/** At most `room` characters, of which the last is an ellipsis if it was cut. No surrogate pair is parted. */
export const clip = (text: string, room: number) =>
  text.length > room ? `${text.slice(0, room - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
