import { type Command, Option } from "commander";
import { repeated } from "../arguments.ts";
import { commandNamed, type Definition, type Runs } from "./definition.ts";

function define(program: Command, runs: Runs): void {
  commandNamed(program, "mcp")
    .command("add <words...>")
    .usage("[options] NAME -- COMMAND [ARGS...] | [NAME] URL | [NAME] JSON")
    .description("add a server to the hub: a command, a URL, or JSON from a README (also @file, or - for stdin)")
    .option("-e, --env <name=value>", "a variable for a command; may be repeated", repeated)
    .option("-H, --header <name: value>", "a header for a URL; may be repeated", repeated)
    .addOption(new Option("--transport <kind>", "how it is reached").choices(["stdio", "http", "sse"]))
    .addOption(new Option("--expose <how>", "how the tools get it").choices(["direct", "gateway", "search", "skill"]))
    .addOption(new Option("--share <among>", "whom one process may serve").choices(["user", "project", "session"]))
    .option("--description <text>", "when to use it")
    .action(runs(async () => (await import("../commands/add-server.ts")).addServerCommand));
  const skill = program.command("skill").description("find, load and call the hub's skills");
  skill
    .command("search <text...>")
    .description("find the skills that are on, best first")
    .option("--target <tool>", "only those meant for this tool")
    .option("--unlisted", "only those that are `expose: search`")
    .action(runs(async () => (await import("../commands/skill.ts")).searchSkillsCommand));
  skill
    .command("show <name>")
    .description("print a skill's SKILL.md, and where its files are")
    .option("--target <tool>", "only if it is meant for this tool")
    .action(runs(async () => (await import("../commands/skill.ts")).showSkillCommand));
}

export const exposing: Definition = { define };
