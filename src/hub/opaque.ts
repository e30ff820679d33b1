import { mapStrings } from "./references.ts";
import { MASK, maskData } from "./tokens.ts";

// A key may stand under any name. What merely looks like one is too doubtful to be moved to the secret store or warned
// of, but it is kept out of what is shown of a server or a provider.

/** No part of a file's path, a pinned version or a reference's name, but a reference's default is one. */
const ALONE = /(?:(?<![\w./\\~@#:{+-])|(?<=:-))[\w+][\w.+/-]{15,2000}/;
const IN_ADDRESS = /(?<=:\/\/[^\s"']{1,300}\/)[\w-]{16,2000}(?![\w.-])/;
const WORD = new RegExp(`${ALONE.source}|${IN_ADDRESS.source}`, "g");
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

const isOpaque = (word: string) =>
  UUID.test(word) || word.split(/[^a-z\d]/i).some((run) => run.length >= 12 && /\d[a-z]+\d/i.test(run));

export const opaqueWords = (text: string): string[] => (text.match(WORD) ?? []).filter(isOpaque);

export function opaqueValues(data: unknown): string[] {
  const words: string[] = [];
  mapStrings(data, (text) => (words.push(...opaqueWords(text)), text));
  return words;
}

/** As `maskData`, and without what may be a key too. */
export const maskAllKeys = <T>(data: T): T =>
  mapStrings(maskData(data), (text) => text.replace(WORD, (word) => (isOpaque(word) ? MASK : word)));
