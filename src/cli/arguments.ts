import { InvalidArgumentError, Option } from "commander";
import { ALL_KINDS, type AnyKind, apiId, apiNameIn, FOLDERS, itemId, splitId } from "../hub/items.ts";
import type { Narrowing } from "../hub/locate.ts";
import { didYouMean } from "../hub/schema.ts";
import { LoadoutError } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { nonEmpty } from "../system/values.ts";
import { BUILT_IN } from "../targets/catalogue.ts";
import { toolArgument } from "../targets/tool-argument.ts";

export const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

export const wholeNumber = (least: number, most: number) => (typed: string) => {
  if (/^\d+$/.test(typed) && Number(typed) >= least && Number(typed) <= most) return Number(typed);
  throw new InvalidArgumentError(`It should be a whole number from ${least} to ${most}.`);
};

export const drainOption = () =>
  new Option("--drain-timeout <ms>", "after SIGTERM, how long running work may go on")
    .argParser(wholeNumber(0, 2 ** 30))
    .default(30_000);

/** The names as they were typed. `resolveTools` turns them into ids. */
export function toolsArgument(list: string, earlier: string[] = []): string[] {
  const names = list.split(",").filter((name) => name.trim() !== "");
  if (names.length === 0)
    throw new LoadoutError("usage", "--targets names no tool", { hint: "`loadout targets` lists them." });
  return [...earlier, ...names];
}

/** The ids for names as they were typed. A hub can add tools, so the hubs are read when a name is not built in. */
export async function resolveTools(host: Host, narrowing: Narrowing, names: string[]): Promise<string[]> {
  if (names.every((name) => BUILT_IN.resolve(name))) return names.map((name) => toolArgument(name));
  const { toolIds } = await import("../sync/hub-catalogue.ts");
  return toolIds(host, narrowing, names);
}

export function kindArgument(word: string): AnyKind {
  const typed = word
    .toLowerCase()
    .replace(/^sub(?=agent)/, "")
    .replace(/^providers?$/, "api");
  const kind = ALL_KINDS.find((known) => known === typed || FOLDERS[known] === typed);
  if (!kind) throw new LoadoutError("usage", `unknown kind "${word}"`, { hint: didYouMean(word, ALL_KINDS) });
  return kind;
}

export function itemArguments(words: string[]): string[] | undefined {
  return nonEmpty(
    words.map((word) => {
      const item = splitId(word);
      const provider = apiNameIn(word);
      return item ? itemId(item.kind, item.name) : provider ? apiId(provider) : word;
    }),
  );
}
