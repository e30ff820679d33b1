import { LoadoutError } from "../system/errors.ts";

const FLAG = /^--([^=]+)(?:=(.*))?$/s;
const PAIR = /^([^\s={["'@-][^\s=]*)=(.*)$/s;

/** The words after a skill's name: `--KEY VALUE`, `--KEY=VALUE` or `KEY=VALUE`. A flag with no value is true. */
export function pairsIn(words: string[]): [key: string, text: string][] {
  const pairs: [string, string][] = [];
  for (let at = 0; at < words.length; at++) {
    const [, key, value] = FLAG.exec(words[at]!) ?? PAIR.exec(words[at]!) ?? [];
    if (key === undefined)
      throw new LoadoutError("usage", "each value after the skill's name needs a key", {
        hint: "Write --KEY VALUE, or give the whole input with --input JSON.",
      });
    const next = words[at + 1];
    pairs.push([key, value ?? (next === undefined || FLAG.test(next) ? "true" : words[++at]!)]);
  }
  return pairs;
}
