import { type Command, InvalidArgumentError, Option } from "commander";
import { ALL_DIMENSIONS, dayOf, type Dimension, startOfDay } from "../../cost/spend/dimensions.ts";
import { type Definition, type Runs, targetsOption } from "./definition.ts";

export function tokensArgument(text: string): number {
  const [, plain, thousands] = /^(?:(\d+|\d{1,3}(?:[,_]\d{3})+)|(\d+(?:\.\d{1,3})?)k)$/i.exec(text.trim()) ?? [];
  if (thousands !== undefined) return Math.round(Number(thousands) * 1000);
  if (plain === undefined) throw new InvalidArgumentError("Give a number of tokens, such as 5000 or 5k.");
  return Number(plain.replace(/\D/g, ""));
}

function daysArgument(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text.trim())) throw new InvalidArgumentError("Give a number of days from 1 to 9999.");
  return Number(text);
}

function dayArgument(text: string): string {
  const day = text.trim();
  if (!/^\d{4}-/.test(day) || dayOf(startOfDay(day)) !== day)
    throw new InvalidArgumentError("Give a day as YYYY-MM-DD.");
  return day;
}

function dimensionsArgument(text: string, earlier: Dimension[] = []): Dimension[] {
  const named = text.split(",").map((word) => {
    const dimension = ALL_DIMENSIONS.find((known) => known === word.trim().toLowerCase().replace(/s$/, ""));
    if (!dimension) throw new InvalidArgumentError(`Use any of: ${ALL_DIMENSIONS.join(", ")}.`);
    return dimension;
  });
  return [...new Set([...earlier, ...named])];
}

const daysOption = () =>
  new Option("--days <count>", "count uses over this many days of transcripts (default: 30)").argParser(daysArgument);

function define(program: Command, runs: Runs): void {
  program
    .command("cost")
    .description("show what each server, skill, subagent, command and rule adds to every request")
    .addOption(targetsOption("the tools to bill"))
    .option("--budget <tokens>", "exit 1 if any tool's total is above this", tokensArgument)
    .option("--model <id>", "bill for this model, in place of each tool's own")
    .option("--refresh", "ask the servers for their tools again")
    .addOption(daysOption())
    .action(runs(async () => (await import("../commands/cost.ts")).costCommand));
  program
    .command("optimize [items...]")
    .description("apply the advice of `cost`: for these items or ids, as you choose, or with --yes what is recommended")
    .addOption(targetsOption("the tools to advise on and sync"))
    .option("--all", "also the advice that takes something away, the best for each item")
    .option("--dry-run", "show the bill that it would leave, and change nothing")
    .option("--model <id>", "bill for this model, in place of each tool's own")
    .addOption(daysOption())
    .action(runs(async () => (await import("../commands/optimize.ts")).optimizeCommand));
  program
    .command("usage")
    .description("show the requests, tokens and prices of every tool, from its transcripts and from the proxy")
    .option("--by <keys>", `group by any of ${ALL_DIMENSIONS.join(", ")}, with commas`, dimensionsArgument)
    .addOption(new Option("--days <count>", "this many days (default: 30)").argParser(daysArgument).conflicts("since"))
    .option("--since <day>", "the first day, as YYYY-MM-DD", dayArgument)
    .option("--until <day>", "the last day (default: today)", dayArgument)
    .addOption(targetsOption("only these tools"))
    .action(runs(async () => (await import("../commands/usage.ts")).usageCommand));
}

export const costing: Definition = {
  define,
  emptyJson: {
    cost: { targets: [], advice: [] },
    optimize: { targets: [], advice: [], applied: [], changes: [] },
    usage: { rows: [] },
  },
};
