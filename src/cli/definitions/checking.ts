import type { Command } from "commander";
import { type Definition, type Runs, targetsOption } from "./definition.ts";

const STRICT = ["--strict", "exit 1 for a warning too"] as const;

function define(program: Command, runs: Runs): void {
  program
    .command("lint [items...]")
    .description("check the hub's items, by themselves and for each tool")
    .option("--fix", "mend a BOM, loose YAML and a name unlike its folder")
    .addOption(targetsOption("check for these tools"))
    .option(...STRICT)
    .action(runs(async () => (await import("../commands/lint.ts")).lintCommand));
}

export const checking: Definition = { define };
