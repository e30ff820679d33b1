import type { ItemFilter } from "../../hub/listing.ts";
import { buildIndex } from "../../library/search/indexer.ts";
import { type Query, search } from "../../library/search/search.ts";
import { LoadoutError } from "../../system/errors.ts";
import { kindArgument } from "../arguments.ts";
import { defaultLimit, showFound } from "../show-found.ts";
import { cutTo } from "../show-items.ts";
import { exitCodeOf, showProblems } from "../show-problems.ts";
import { oneLine } from "../terminal.ts";
import type { Context } from "./context.ts";

interface SearchFlags extends Omit<ItemFilter, "kind"> {
  kind?: string;
  limit?: string;
  remote?: boolean;
}

async function searchElsewhere({ host, terminal, flags }: Context, { text, kind, limit }: Query): Promise<number> {
  const { searchRemote } = await import("../../library/remote/search.ts");
  const { hits: all, warnings } = await searchRemote(host, flags, text);
  const hits = all.filter((hit) => (kind ?? hit.kind) === hit.kind);
  const shown = hits.slice(0, limit);
  const { bold, dim } = terminal.color;
  terminal.json(shown.map((hit) => ({ ...hit, scope: "remote" })));
  terminal.print(
    shown.flatMap(({ kind: sort, name, description, add }) => [
      `${bold(oneLine(`${sort}/${name}`))}  ${dim(cutTo(terminal, description, sort.length + name.length + 3))}`,
      `  ${oneLine(add)}`,
    ]),
  );
  if (hits.length === 0) terminal.print(["Nothing matches."]);
  if (hits.length > shown.length)
    terminal.print([dim(`and ${hits.length - shown.length} more; --limit or --verbose shows them`)]);
  showProblems(terminal, { warnings });
  return 0;
}

export function searchCommand(context: Context<SearchFlags>): number | Promise<number> {
  const { host, terminal, flags, args } = context;
  const text = args.join(" ").trim();
  if (text === "")
    throw new LoadoutError("usage", "there is nothing to search for", { hint: "`loadout list` shows every item." });
  if (flags.limit !== undefined && !/^[1-9]\d*$/.test(flags.limit))
    throw new LoadoutError("usage", `"${flags.limit}" is not a number of results`);
  const limit = flags.limit === undefined ? defaultLimit(flags) : Number(flags.limit);
  const kind = flags.kind === undefined ? undefined : kindArgument(flags.kind);
  if (flags.remote) return searchElsewhere(context, { text, kind, limit });
  const found = search<never>(host, { ...flags, text, kind, limit }, buildIndex);
  showFound(terminal, found);
  showProblems(terminal, found);
  return exitCodeOf(found);
}
