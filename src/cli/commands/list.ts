import { listPrompts } from "../../context/prompts/listing.ts";
import { locateHubs } from "../../hub/locate.ts";
import { listItems, listTargets } from "../../sync/inventory.ts";
import { kindArgument } from "../arguments.ts";
import { itemLines } from "../show-items.ts";
import { exitCodeOf, showProblems } from "../show-problems.ts";
import { table } from "../terminal.ts";
import type { Context } from "./context.ts";

export function listCommand({
  host,
  terminal,
  flags,
  args: [word],
}: Context<{ tag?: string; target?: string }>): number {
  const filter = { ...flags, kind: word === undefined ? undefined : kindArgument(word) };
  const { errors, ...found } = listItems(host, filter);
  const prompts = listPrompts(locateHubs(host, flags), filter);
  const items = [...found.items, ...prompts.items];
  terminal.json(items);
  const lines = itemLines(terminal, items);
  terminal.print(
    lines.length + errors.length > 0 ? lines : ["No items. `loadout adopt` takes in what your tools hold."],
  );
  // As in a sync, a fault in what only the runtime reads fails nothing.
  showProblems(terminal, { errors, warnings: [...found.warnings, ...prompts.errors] });
  return exitCodeOf({ errors });
}

export function targetsCommand({ host, terminal, flags }: Context): number {
  const targets = listTargets(host, flags);
  const { bold, green, dim } = terminal.color;
  terminal.json(targets);
  const rows = targets.map(({ id, name, detected, kinds, verified, custom }) => [
    id,
    name,
    detected ? green("yes") : dim("no"),
    kinds.join(" "),
    custom ? "from your loadout.yaml" : verified ? "verified with the real client" : "from its documentation",
  ]);
  terminal.print(table([["ID", "NAME", "FOUND", "KINDS", "CHECKED"].map(bold), ...rows]));
  return 0;
}
