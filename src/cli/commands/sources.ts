import { TEAM } from "../../hub/team/pins.ts";
import { add, type AddOptions, type Dialogue } from "../../library/sources/add.ts";
import { install } from "../../library/sources/install.ts";
import { remove } from "../../library/sources/remove.ts";
import type { Accept, SourceReport } from "../../library/sources/session.ts";
import { switchSource } from "../../library/sources/switch.ts";
import { update } from "../../library/sources/update.ts";
import { extend, override } from "../../library/team/commands.ts";
import { LoadoutError } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import { unique } from "../../system/values.ts";
import { countByKind } from "../show-changes.ts";
import { exitCodeOf, nameSome, problemsJson, showProblems } from "../show-problems.ts";
import { reportJson, showAvailable, showPreview } from "../show-sources.ts";
import { hasTerminal, oneLine } from "../terminal.ts";
import type { Context } from "./context.ts";

type SourceContext<Flags = object> = Context<Flags & { dryRun?: boolean }>;

const prompts = () => import("../ask-sources.ts");

const optionsOf = <Flags>({ flags }: SourceContext<Flags>, items: string[]) => ({
  ...flags,
  items,
  hasTerminal: hasTerminal(),
});

/** Shows what is about to happen. With a question, that needs a yes. */
function previewing({ terminal, flags }: SourceContext, question?: string): Accept {
  return async (report) => {
    showPreview(terminal, report);
    if (question === undefined || flags.yes || flags.dryRun) return true;
    if (hasTerminal()) {
      showProblems(terminal, { warnings: report.warnings.splice(0) });
      if (await (await prompts()).goOn(question)) return true;
    }
    report.errors.push({
      path: "",
      message: "nothing was changed",
      hint: "Run the command again with --yes to accept the above.",
    });
    return false;
  };
}

function finish(
  { terminal, flags }: SourceContext,
  verb: string,
  report: SourceReport,
  idle: string,
  more = {},
): number {
  terminal.json({ ...reportJson(verb.toLowerCase(), report), ...more });
  showProblems(terminal, report, true);
  const { done, pending } = report;
  const ids = done.map(({ item }) => item);
  const counts = countByKind(ids) || plural(done.length, "plugin");
  const what = ids.includes(TEAM) ? "the team hub under" : `${counts} in`;
  const hubs = unique(done.map(({ scope }) => `the ${scope} hub`)).join(" and ");
  if (done.length > 0)
    terminal.print([`${verb} ${what} ${hubs}. Next: \`loadout sync\`. \`loadout undo\` takes it back.`]);
  else if (flags.dryRun && pending.length > 0) terminal.print(["This was a dry run; nothing was changed."]);
  else if (exitCodeOf(report) === 0 && idle) terminal.print([idle]);
  return exitCodeOf(report);
}

export async function addCommand(
  context: SourceContext<Pick<AddOptions, "all" | "list" | "as" | "onClash">>,
): Promise<number> {
  const { host, terminal, flags, args } = context;
  const [source = "", ...items] = args;
  const dialogue: Dialogue = { accept: previewing(context, "Add these?") };
  if (hasTerminal()) {
    dialogue.pick = async (available) => (await prompts()).pickItems(available);
    if (!flags.dryRun) dialogue.settle = async (clash) => (await prompts()).settleClash(terminal, clash);
  }
  const report = await add(host, source, optionsOf(context, items), dialogue);
  const { available, unchanged } = report;
  showAvailable(terminal, available ?? []);
  if (unchanged.length > 0) terminal.print([`Already in the hub: ${nameSome(terminal, unchanged)}.`]);
  return finish(context, "Added", report, "", { available, unchanged });
}

export async function installCommand(context: SourceContext): Promise<number> {
  const report = await install(context.host, optionsOf(context, context.args), previewing(context));
  return finish(context, "Installed", report, "Nothing to install: the hub has all that is pinned.");
}

export async function updateCommand(context: SourceContext): Promise<number> {
  const report = await update(
    context.host,
    optionsOf(context, context.args),
    previewing(context, "Make these changes?"),
  );
  return finish(context, "Updated", report, "Nothing is new in the sources.");
}

export async function extendCommand(context: SourceContext<{ none?: boolean }>): Promise<number> {
  const [source] = context.args;
  if ((source === undefined) !== Boolean(context.flags.none))
    throw new LoadoutError("usage", "name the team hub's repository or folder, or say --none");
  const report = await extend(context.host, source, optionsOf(context, []), previewing(context, "Make these changes?"));
  return finish(
    context,
    "Updated",
    report,
    source ? "The hub extends it already, as it is now." : "The hub extends none.",
  );
}

export async function overrideCommand({ host, terminal, flags, args }: Context): Promise<number> {
  const report = await override(host, args, flags);
  terminal.json({ changes: report.changes, ...problemsJson(report) });
  showProblems(terminal, report);
  terminal.print(report.changes.map(({ item, path }) => `${oneLine(item)} is your own now: ${terminal.path(path)}`));
  if (report.changes.length > 0)
    terminal.print(["It no longer follows the team's. `loadout remove ITEM` brings that back."]);
  return exitCodeOf(report);
}

export async function removeCommand(context: SourceContext): Promise<number> {
  const { host, terminal, args } = context;
  const report = await remove(host, optionsOf(context, args));
  const { done, pending, unmanaged, marketplaces } = report;
  if (!terminal.flags.json) showPreview(terminal, { ...report, pending: [...done, ...pending] });
  if (marketplaces.length > 0)
    terminal.print([`Marketplaces to search no longer: ${nameSome(terminal, marketplaces)}.`]);
  if (unmanaged.length > 0) terminal.print([`Unmanaged, and so left: ${nameSome(terminal, unmanaged, 10)}.`]);
  const idle = marketplaces.length > 0 ? "" : "Nothing in this hub was added from a source.";
  return finish(context, "Removed", report, idle, { unmanaged, marketplaces });
}

export async function switchCommand(context: SourceContext): Promise<number> {
  const [item = "", source] = context.args;
  const report = await switchSource(context.host, item, source, optionsOf(context, []), previewing(context));
  return finish(context, "Switched", report, "");
}
