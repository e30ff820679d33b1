import { advise } from "../../cost/advice/advise.ts";
import { adviceNamed, compatible, refuseAlternatives } from "../../cost/advice/choose.ts";
import { optimize } from "../../cost/advice/optimize.ts";
import type { Totals } from "../../cost/advice/totals.ts";
import type { Advice } from "../../cost/advice/types.ts";
import { billOf } from "../../cost/bill/bill.ts";
import { adviceJson } from "../../cost/json.ts";
import { isNameOf } from "../../hub/items.ts";
import { LoadoutError } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import { toolName } from "../../targets/catalogue.ts";
import { count } from "../figures.ts";
import { adviceLines } from "../show-advice.ts";
import { showWait, unknownLines } from "../show-bill.ts";
import { showCommands } from "../show-changes.ts";
import { exitCodeOf, nameSome, problemsJson, showLosses, showProblems } from "../show-problems.ts";
import { table, type Terminal } from "../terminal.ts";
import type { Context } from "./context.ts";

const MOST_SHOWN = 30;

type OptimizeContext = Context<{ targets?: string[]; dryRun?: boolean; all?: boolean; days?: number; model?: string }>;

function totalsLines(terminal: Terminal, totals: Totals[], heading: string): string[] {
  const { bold, dim, green, yellow } = terminal.color;
  const rows = totals.flatMap(({ id, before, after }) => {
    const share = before > 0 ? `${Math.floor((100 * Math.abs(before - after)) / before) || "<1"}% ` : "";
    const change = after < before ? green(`${share}less`) : after > before ? yellow(`${share}more`) : "";
    return before + after > 0 ? [[toolName(id), count(before).padStart(7), count(after).padStart(7), change]] : [];
  });
  const header = ["", " BEFORE", "  AFTER", ""].map((cell) => cell && dim(cell));
  return ["", bold(heading), ...table([header, ...rows]).map((line) => `  ${line}`)];
}

/** What is named is applied without a question. Otherwise it takes `--yes`, or a choice on a terminal. */
async function choose({ terminal, flags, args }: OptimizeContext, advice: Advice[]) {
  const isDry = flags.dryRun === true;
  if (args.length > 0) return { chosen: adviceNamed(advice, args), isDry };
  const preferred = compatible(
    advice.filter((one) => one.isRecommended || (flags.all && !one.isOnlyByName && !one.doubt)),
  );
  const possible = advice.filter(({ byHand }) => !byHand);
  if (flags.yes && !isDry) return { chosen: preferred, isDry };
  terminal.print(adviceLines(terminal, advice, MOST_SHOWN));
  if (isDry || flags.json || !process.stdin.isTTY || possible.length === 0)
    return { chosen: preferred, isDry: true, isShown: true };
  const { pickAdvice } = await import("../ask-advice.ts");
  return { chosen: refuseAlternatives(await pickAdvice(possible, preferred)), isDry, isShown: true };
}

function closingLine({ flags, args }: OptimizeContext, advice: Advice[], chosen: Advice[]): string {
  if (advice.length === 0) return "There is no advice: nothing large is known to be idle.";
  const named = "`loadout optimize ID` applies one piece";
  if (chosen.length === 0) return `Nothing was changed.${advice.some(({ byHand }) => !byHand) ? ` ${named}.` : ""}`;
  if (args.length > 0) return "Nothing was changed. Leave out --dry-run to apply it.";
  return `Nothing was changed. \`loadout optimize${flags.all ? " --all" : ""} --yes\` applies that, and ${named}.`;
}

export async function optimizeCommand(context: OptimizeContext): Promise<number> {
  const { host, terminal, flags, args } = context;
  if (flags.all && args.length > 0) throw new LoadoutError("usage", "--all does not go with named advice");
  const bill = await billOf(host, { ...flags, onWait: showWait(terminal) });
  const named = (item: string) => args.some((word) => isNameOf(word.replace(/^off:/i, ""), item));
  const counsel = await advise(host, bill.targets, { ...flags, named });
  const { advice } = counsel;
  terminal.message(unknownLines(terminal, bill.targets));
  const { chosen: wanted, isDry, isShown } = await choose(context, advice);
  const report = await optimize(bill, counsel, wanted, { ...flags, dryRun: isDry }, terminal.progress("Optimizing"));
  const { isDone, chosen, applied, adopted, totals, changes, losses } = report;
  terminal.json({
    advice: advice.map(adviceJson),
    chosen: chosen.map(({ id }) => id),
    applied: applied.map(({ id }) => id),
    adopted,
    targets: totals,
    changes,
    losses,
    ...problemsJson(report),
  });

  if (!isShown) terminal.print(adviceLines(terminal, isDone ? applied : args.length > 0 ? chosen : advice, MOST_SHOWN));
  if (adopted.length > 0)
    terminal.print([`${isDone ? "Adopted" : "It first adopts"} ${nameSome(terminal, adopted, 5)} into the hub.`]);
  showCommands(terminal, changes);
  showLosses(terminal, losses);
  showProblems(terminal, report);
  const basis = args.length > 0 ? "this" : flags.all ? "the best advice for each item" : "what is recommended";
  const heading = isDone ? "Tokens on every request" : `Tokens on every request, with ${basis}`;
  if (chosen.length > 0) terminal.print(totalsLines(terminal, totals, heading));
  const left = advice.filter((piece) => !chosen.includes(piece) && !piece.insteadOf).length;
  const more = left > 0 ? ` \`loadout optimize\` has ${left} more.` : "";
  const isChanged = isDone && changes.length + adopted.length > 0;
  terminal.print([
    isChanged
      ? `Applied ${plural(applied.length, "piece")} of advice; \`loadout undo\` takes it all back.${more}`
      : closingLine(context, advice, isDone ? [] : chosen),
  ]);
  return exitCodeOf(report);
}
