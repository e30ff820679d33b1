import { type Command, InvalidArgumentError } from "commander";
import { type Definition, type Runs, targetsOption } from "./definition.ts";

function tokensArgument(text: string): number {
  const [, digits, thousands] = /^(\d+|\d{1,3}(?:[,_]\d{3})+)(k)?$/i.exec(text.trim()) ?? [];
  if (digits === undefined) throw new InvalidArgumentError("Give a number of tokens, such as 5000 or 5k.");
  return Number(digits.replace(/\D/g, "")) * (thousands ? 1000 : 1);
}

function define(program: Command, runs: Runs): void {
  program
    .command("cost")
    .description("show what each server, skill, subagent, command and rule adds to every request")
    .addOption(targetsOption("the tools to bill"))
    .option("--budget <tokens>", "exit 1 if any tool's total is above this", tokensArgument)
    .option("--model <id>", "bill for this model, in place of each tool's own")
    .option("--refresh", "ask the servers for their tools again")
    .action(runs(async () => (await import("../commands/cost.ts")).costCommand));
}

export const costing: Definition = { define, emptyJson: { cost: { targets: [], advice: [] } } };
