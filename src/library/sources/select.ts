import { posix } from "node:path";
import { KINDS } from "../../hub/items.ts";
import { didYouMean } from "../../hub/schema.ts";
import { LoadoutError } from "../../system/errors.ts";
import { isSameWord } from "../../system/text.ts";
import { unique } from "../../system/values.ts";
import { idOf, type Listed } from "./find/survey.ts";

export const namesPlugin = (word: string, plugin: string) =>
  isSameWord(word, plugin) || isSameWord(word, `plugin/${plugin}`);

/** An item goes by its id, by its bare name, and by its path or its file's name in the source. */
export function matching(listing: Listed[], word: string): Listed[] {
  const kind = KINDS.find((one) => isSameWord(word, `${one}/*`));
  if (kind) return listing.filter(({ offer }) => offer.kind === kind);
  const goesBy = (names: (listed: Listed) => string[]) =>
    listing.filter((listed) =>
      names(listed).some((name) => isSameWord(word, name) || isSameWord(word, `${listed.offer.kind}/${name}`)),
    );
  const exact = listing.filter((listed) => idOf(listed) === word);
  const named = exact.length > 0 ? exact : goesBy(({ name }) => [name]);
  const members = listing.filter(({ offer }) => offer.plugins.some((plugin) => namesPlugin(word, plugin)));
  const stemOf = (path: string) =>
    posix.basename(path).replace(/(?:\.(?:agent|prompt|instructions))?\.(?:mdc?|toml)$/i, "");
  const items = named.length > 0 || members.length > 0 ? named : goesBy(({ offer: { path } }) => [path, stemOf(path)]);
  const meanings = items.map(idOf);
  if (members.some((member) => !items.includes(member))) meanings.push(`plugin/${word}`);
  if (meanings.length > 1)
    throw new LoadoutError("usage", `${word} could mean ${meanings.join(" or ")}`, { hint: "Write one of those." });
  return items.length > 0 ? items : members;
}

export function select(listing: Listed[], words: string[]): Listed[] {
  return unique(
    words.flatMap((word) => {
      const found = matching(listing, word);
      if (found.length > 0) return found;
      const names = listing.map(word.includes("/") ? idOf : ({ name }) => name);
      const hint = didYouMean(word, names, "--list shows what it has.");
      throw new LoadoutError("usage", `the source has no ${word}`, { hint });
    }),
  );
}
