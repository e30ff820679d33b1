import { listItems, listTargets } from "../../sync/inventory.ts";
import { kindArgument } from "../arguments.ts";
import { exitCodeOf, showProblems } from "../show-problems.ts";
import { oneLine, table } from "../terminal.ts";
import type { Context } from "./context.ts";

const SHORTEST_DESCRIPTION = 20;

export function listCommand({
  host,
  terminal,
  flags,
  args: [word],
}: Context<{ tag?: string; target?: string }>): number {
  const { items, errors } = listItems(host, { ...flags, kind: word === undefined ? undefined : kindArgument(word) });
  terminal.json(items);
  const names = table(
    items.map(({ kind, name, scope, enabled }) => [oneLine(`${kind}/${name}`), enabled ? scope : `${scope}, off`]),
  );
  const used = names.reduce((widest, name) => Math.max(widest, name.length), 0) + 2;
  const room = flags.verbose ? Infinity : Math.max(SHORTEST_DESCRIPTION, terminal.width - used);
  const lines = items.map(({ description }, index) => {
    const letters = Array.from(oneLine(description));
    const shown = letters.length > room ? `${letters.slice(0, room - 1).join("")}…` : letters.join("");
    return shown ? names[index]!.padEnd(used) + terminal.color.dim(shown) : names[index]!;
  });
  terminal.print(
    lines.length + errors.length > 0 ? lines : ["No items. `loadout adopt` takes in what your tools hold."],
  );
  showProblems(terminal, { errors });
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
