import { pairedWordsOf, stem as plainStem } from "../../system/terms.ts";
import { glossed } from "./chinese.ts";
import { STOP_WORDS } from "./english.ts";

export const stem = (word: string) => (word === "news" ? word : plainStem(word));

/** `getHTMLPage` gives `get HTML Page`, and `URLs` stays. */
const unglued = (text: string) => text.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, " ");

/** The words that tell one text from another. A name such as `GitHub` counts both whole and in parts. */
export function tellingWords(text: string): string[] {
  const glued = (text.match(/[A-Za-z]+/g) ?? []).filter((word) => /[a-z][A-Z]/.test(word));
  const words = [...pairedWordsOf(unglued(text)), ...glued.map((word) => word.toLowerCase()), ...glossed(text)];
  return words.filter((word) => !STOP_WORDS.has(word));
}

const SHORTEST_PART = 3;
const LONGEST_COMPOUND = 30;

/** The two known words that a word such as `heapsnapshot` is made of. */
export function partsOf(word: string, isKnown: (word: string) => boolean): string[] {
  if (word.length > LONGEST_COMPOUND) return [];
  for (let at = word.length - SHORTEST_PART; at >= SHORTEST_PART; at -= 1) {
    const parts = [word.slice(0, at), word.slice(at)];
    if (parts.every(isKnown)) return parts;
  }
  return [];
}
