import { FOLDERS, itemId, type Kind, KINDS, splitId } from "../hub/items.ts";
import { didYouMean } from "../hub/schema.ts";
import { LoadoutError } from "../system/errors.ts";
import { nonEmpty } from "../system/values.ts";
import { BUILT_IN } from "../targets/catalogue.ts";

export function toolArgument(name: string): string {
  const id = BUILT_IN.resolve(name);
  if (id === undefined)
    throw new LoadoutError("usage", `unknown tool "${name}"`, { hint: didYouMean(name, BUILT_IN.ids) });
  return id;
}

export function toolsArgument(list: string, earlier: string[] = []): string[] {
  const names = list.split(",").filter((name) => name.trim() !== "");
  if (names.length === 0)
    throw new LoadoutError("usage", "--targets names no tool", { hint: "`loadout targets` lists them." });
  return [
    ...earlier,
    ...names.flatMap((name) => (name.trim().toLowerCase() === "all" ? BUILT_IN.ids : toolArgument(name))),
  ];
}

export function kindArgument(word: string): Kind {
  const typed = word.toLowerCase().replace(/^sub(?=agent)/, "");
  const kind = KINDS.find((known) => known === typed || FOLDERS[known] === typed);
  if (!kind) throw new LoadoutError("usage", `unknown kind "${word}"`, { hint: didYouMean(word, KINDS) });
  return kind;
}

export function itemArguments(words: string[]): string[] | undefined {
  return nonEmpty(
    words.map((word) => {
      const item = splitId(word);
      return item ? itemId(item.kind, item.name) : word;
    }),
  );
}
