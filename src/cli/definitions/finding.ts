import { type Command, Option } from "commander";
import { type Definition, type Runs, targetsOption } from "./definition.ts";

function define(program: Command, runs: Runs): void {
  program
    .command("search <text...>")
    .description("search the hub's items by name, description, triggers, tags and body")
    .option("--kind <kind>", "only items of this kind")
    .option("--tag <tag>", "only those with this tag")
    .option("--target <tool>", "only those meant for this tool")
    .option("--limit <count>", "at most this many")
    .addOption(
      new Option("--remote", "search the MCP registry, known collections and your marketplaces").conflicts([
        "tag",
        "target",
      ]),
    )
    .action(runs(async () => (await import("../commands/search.ts")).searchCommand));
  program
    .command("enable <items...>")
    .description("switch items on: KIND/NAME, or tag:NAME")
    .addOption(targetsOption("only for these tools"))
    .action(runs(async () => (await import("../commands/switches.ts")).enableCommand));
  program
    .command("disable <items...>")
    .description("switch items off: KIND/NAME, or tag:NAME")
    .addOption(targetsOption("only for these tools"))
    .action(runs(async () => (await import("../commands/switches.ts")).disableCommand));
  program
    .command("use [profiles...]")
    .description("put profiles in use, or list them")
    .option("--none", "use no profile")
    .action(runs(async () => (await import("../commands/switches.ts")).useCommand));
}

const NOTHING = { switched: [] };

export const finding: Definition = { define, emptyJson: { enable: NOTHING, disable: NOTHING, use: NOTHING } };
