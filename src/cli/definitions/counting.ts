import type { Command } from "commander";
import type { Definition, Runs } from "./definition.ts";

function define(program: Command, runs: Runs): void {
  program
    .command("tokens [text]")
    .description("count the tokens of text, a JSON list of messages or a whole request; also as @FILE or -")
    .option("--model <model>", "provider/model, an alias or a model's own name (default: an estimate for any)")
    .option("--messages <json>", "a list of messages; also as @FILE or -")
    .option("--tools <json>", "a list of tools; also as @FILE or -")
    .action(runs(async () => (await import("../commands/tokens.ts")).tokensCommand));
}

export const counting: Definition = { define };
