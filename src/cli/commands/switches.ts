import type { SwitchReport } from "../../library/switches/settings-edit.ts";
import { switchItems } from "../../library/switches/switch-items.ts";
import { listProfiles, switchProfiles } from "../../library/switches/use.ts";
import { wakeProxy } from "../../server/control.ts";
import { LoadoutError, type Problem } from "../../system/errors.ts";
import { itemArguments } from "../arguments.ts";
import { countByKind } from "../show-changes.ts";
import { exitCodeOf, problemsJson, showProblems } from "../show-problems.ts";
import { showRoutes } from "../show-routes.ts";
import { oneLine, table, type Terminal } from "../terminal.ts";
import type { Context } from "./context.ts";

const MOST_SHOWN = 30;

const listed = (words: string, tools?: string[]) => (tools ? ` ${words} ${tools.join(", ")}` : "");

function show(terminal: Terminal, report: SwitchReport & { warnings: Problem[] }, more: object = {}): number {
  const { switched } = report;
  const { green, dim } = terminal.color;
  terminal.json({ ...more, switched, ...problemsJson(report) });
  const rows = switched.map(({ item, scope, enabled, targets, except }) => [
    oneLine(item),
    scope,
    enabled && targets?.length !== 0 ? green(`on${listed("for", targets)}${listed("except for", except)}`) : dim("off"),
  ]);
  terminal.print(terminal.some(table(rows), MOST_SHOWN, String));
  showProblems(terminal, report);
  if (exitCodeOf(report) === 0)
    terminal.print([switched.length > 0 ? "Next: `loadout sync`." : "No item was switched."]);
  return exitCodeOf(report);
}

const switching =
  (turnsOn: boolean) =>
  async ({ host, terminal, flags, args }: Context<{ targets?: string[] }>) =>
    show(terminal, await switchItems(host, turnsOn, { ...flags, items: itemArguments(args) ?? [] }));

export const enableCommand = switching(true);
export const disableCommand = switching(false);

export async function useCommand({ host, terminal, flags, args }: Context<{ none?: boolean }>): Promise<number> {
  if (flags.none && args.length > 0) throw new LoadoutError("usage", "--none does not go with a profile's name");
  if (flags.none || args.length > 0) {
    const names = args.flatMap((word) => word.split(",")).filter(Boolean);
    const report = await switchProfiles(host, flags, names, wakeProxy);
    const { profiles, routes } = report;
    showRoutes(terminal, routes);
    return show(terminal, report, { profiles, routes });
  }
  const profiles = listProfiles(host, flags);
  terminal.json({ profiles, switched: [], errors: [], warnings: [] });
  const rows = profiles.map(({ name, scope, inUse, items }) => [
    oneLine(name),
    scope,
    inUse ? terminal.color.green("in use") : "",
    countByKind(items) || "empty",
  ]);
  terminal.print(rows.length > 0 ? table(rows) : ["No profiles. Define them under `profiles` in loadout.yaml."]);
  return 0;
}
