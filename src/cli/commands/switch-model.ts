import type { Choice } from "../../hub/model-choice.ts";
import { switchModel } from "../../library/providers/switch.ts";
import { wakeProxy } from "../../server/control.ts";
import { resetting, usingModel } from "../../sync/switching/choose.ts";
import type { SwitchRun } from "../../sync/switching/run.ts";
import { showChanges } from "../show-changes.ts";
import { exitCodeOf, showLosses, showProblems } from "../show-problems.ts";
import { showRoutes } from "../show-routes.ts";
import type { Context } from "./context.ts";
import { planJson } from "./sync.ts";

type Flags = Omit<Choice, "default"> & { targets?: string[]; dryRun?: boolean; force?: boolean; keep?: boolean };

async function show({ host, terminal, flags }: Context<Flags>, run: SwitchRun, done: string): Promise<number> {
  const report = await switchModel(host, run, wakeProxy, flags.dryRun);
  terminal.json(planJson(report));
  showRoutes(terminal, report.routes);
  if (flags.dryRun || flags.verbose) showChanges(terminal, report.changes);
  showLosses(terminal, report.losses);
  showProblems(terminal, report);
  const isChanged = report.changes.length > 0 && !flags.dryRun;
  const closing = run.site.scope === "user" ? done : "The project's loadout.yaml has the change.";
  if (exitCodeOf(report) === 0) terminal.print([isChanged ? closing : "Nothing was changed."]);
  return exitCodeOf(report);
}

export function useModelCommand(context: Context<Flags>): Promise<number> {
  const { host, flags, args } = context;
  const { haiku, sonnet, opus, proxy } = flags;
  const run = usingModel(host, flags, { default: args[0]!, haiku, sonnet, opus, proxy });
  return show(context, run, "It holds for each new session. `loadout provider reset` takes it back.");
}

export const resetModelCommand = (context: Context<Flags>) =>
  show(context, resetting(context.host, context.flags), "It holds for each new session.");
