import { apiNameIn, promptNameIn } from "../../hub/items.ts";
import { newItem } from "../../library/new/new.ts";
import type { Details } from "../../library/new/templates.ts";
import { kindArgument } from "../arguments.ts";
import { exitCodeOf, problemsJson, showProblems } from "../show-problems.ts";
import type { Context } from "./context.ts";

export async function newCommand({
  host,
  terminal,
  flags,
  args: [kind = "", name = ""],
}: Context<Details>): Promise<number> {
  const report = await newItem(host, kindArgument(kind), name, flags);
  const { item, scope, path, enabled } = report;
  terminal.json({ ...report, ...problemsJson(report) });
  showProblems(terminal, report);
  if (exitCodeOf(report) !== 0) return 1;
  const test = `${scope === "project" && flags.config === undefined ? "trust && loadout " : ""}skill test ${name}`;
  const then = apiNameIn(item)
    ? `provider test ${name}`
    : promptNameIn(item)
      ? `prompt render ${name} --data '{"text": "..."}'`
      : flags.callable
        ? test
        : "sync";
  terminal.print([
    `Made ${item} in the ${scope} hub: ${terminal.path(path)}`,
    enabled
      ? `Next: edit it, check it with \`loadout lint ${item}\`, and run \`loadout ${then}\`.`
      : `It is switched off, since it has nothing to run yet. Fill in its command, then run \`loadout enable ${item}\`.`,
  ]);
  return 0;
}
