import type { ItemFilter } from "../../hub/listing.ts";
import { buildIndex } from "../../library/search/indexer.ts";
import { search } from "../../library/search/search.ts";
import { LoadoutError } from "../../system/errors.ts";
import { kindArgument } from "../arguments.ts";
import { defaultLimit, showFound } from "../show-found.ts";
import { exitCodeOf, showProblems } from "../show-problems.ts";
import type { Context } from "./context.ts";

interface SearchFlags extends Omit<ItemFilter, "kind"> {
  kind?: string;
  limit?: string;
  remote?: boolean;
}

export function searchCommand({ host, terminal, flags, args }: Context<SearchFlags>): number {
  const text = args.join(" ").trim();
  if (text === "")
    throw new LoadoutError("usage", "there is nothing to search for", { hint: "`loadout list` shows every item." });
  if (flags.limit !== undefined && !/^[1-9]\d*$/.test(flags.limit))
    throw new LoadoutError("usage", `"${flags.limit}" is not a number of results`);
  const limit = flags.limit === undefined ? defaultLimit(flags) : Number(flags.limit);
  const kind = flags.kind === undefined ? undefined : kindArgument(flags.kind);
  const found = search<never>(host, { ...flags, text, kind, limit }, (site) => buildIndex(host, site));
  showFound(terminal, found);
  showProblems(terminal, found);
  return exitCodeOf(found);
}
