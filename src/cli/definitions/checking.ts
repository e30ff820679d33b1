import { Argument, type Command, Option } from "commander";
import { type Definition, type Runs, targetsOption } from "./definition.ts";

const STRICT = ["--strict", "exit 1 for a warning too"] as const;

function define(program: Command, runs: Runs): void {
  program
    .command("new <kind> <name>")
    .description("start a skill, mcp, rule, agent, command, hook, api or prompt")
    .option("--description <text>", "what it does, when to use it and when not")
    .addOption(new Option("--callable <type>", "a skill: code for Loadout to run").choices(["python", "node"]))
    .option("--globs <globs>", "a rule: the files that it loads for, with commas")
    .option("--tools <names>", "a subagent: the only tools that it may use, with commas")
    .option("--command <line>", "a server or a hook: what it runs")
    .addOption(new Option("--url <url>", "a server or a provider: its address").conflicts("command"))
    .option("--event <event>", "a hook: when it runs; PreToolUse by default")
    .option("--matcher <pattern>", "a hook: the tool calls that it runs for, such as Edit|Write")
    .action(runs(async () => (await import("../commands/new.ts")).newCommand));
  program
    .command("lint [items...]")
    .description("check the hub's items, by themselves and for each tool")
    .option("--fix", "mend a BOM, loose YAML and a name unlike its folder")
    .addOption(targetsOption("check for these tools"))
    .option(...STRICT)
    .action(runs(async () => (await import("../commands/lint.ts")).lintCommand));
  program
    .command("doctor")
    .description("check this machine: commands, variables, keys in configs, items seen twice")
    .option(...STRICT)
    .action(runs(async () => (await import("../commands/doctor.ts")).doctorCommand));
  program
    .command("completion")
    .description("print the script that completes Loadout's commands in a shell")
    .addArgument(new Argument("<shell>").choices(["bash", "zsh", "fish"]))
    .action(runs(async () => (await import("../commands/completion.ts")).completionCommand));
  program
    .command("__complete <line> [replaced]", { hidden: true })
    .action(runs(async () => (await import("../commands/completion.ts")).completeCommand(program)));
}

export const checking: Definition = { define };
