import { type Command, InvalidArgumentError } from "commander";
import { repeated, wholeNumber } from "../arguments.ts";
import { commandNamed, type Definition, type Runs } from "./definition.ts";
import { withRunFlags } from "./running.ts";

const count = wholeNumber(1, 2 ** 31 - 1);

function dollars(typed: string): number {
  if (/^\$?\d*\.?\d+$/.test(typed) && Number(typed.replace("$", "")) > 0) return Number(typed.replace("$", ""));
  throw new InvalidArgumentError("It should be US dollars above 0, such as 0.50.");
}

const withAgentFlags = (command: Command) =>
  withRunFlags(
    command
      .option("--model <model>", "PROVIDER/MODEL or an alias; default: the one in loadout.yaml")
      .option("--allow <rule>", "such as write_file, 'bash(git *)', mcp__SERVER or team", repeated)
      .option("--deny <rule>", "such as 'read_file(.env)'", repeated)
      .option("--resume <id>", "go on with a saved run, or with `last`")
      .option("--max-turns <n>", "stop an agent after this many replies (default: 1000)", count)
      .option("--max-tokens <n>", "stop before the run passes this many tokens", count)
      .option("--max-cost <dollars>", "stop once the run has cost this much", dollars)
      .option("--window <tokens>", "the model's context window", count)
      .option("--tasks <name>", "work on a list of tasks that this project's runs share")
      .option("--idle-timeout <ms>", "after which an idle teammate leaves (default: 60000)", count)
      .option("--show-prompt", "print the prompt's sections with their tokens, and run nothing"),
  );

function define(program: Command, runs: Runs): void {
  const agent = program
    .command("agent")
    .description("run an agent on the hub's providers, servers, skills and subagents");
  withAgentFlags(agent.command("run [task...]"))
    .description("work on one task, or with - on the one from stdin")
    .option("--skill <name>", "run this callable skill instead, with an account of its model calls")
    .option("--input <json>", "the skill's input: JSON, @FILE or -")
    .action(runs(async () => (await import("../commands/agent.ts")).runAgentCommand));
  withAgentFlags(agent.command("chat"))
    .description("talk with the agent; Ctrl-C interrupts it, and Ctrl-D leaves")
    .action(runs(async () => (await import("../commands/agent.ts")).chatCommand));
  agent
    .command("list")
    .description("list this project's saved runs, the newest first")
    .option("--all", "those of every project")
    .option("--limit <n>", "at most this many (default: 20)", count)
    .action(runs(async () => (await import("../commands/agent-runs.ts")).listRunsCommand));
  agent
    .command("show [id]")
    .description("print a saved run's conversation and tasks; default: the last")
    .action(runs(async () => (await import("../commands/agent-runs.ts")).showRunCommand));

  commandNamed(program, "skill")
    .command("eval <name>")
    .description("ask the model with a skill's trigger phrases and with others, and report hits and misses")
    .option("--model <model>", "PROVIDER/MODEL or an alias; default: the one in loadout.yaml")
    .option("--phrase <text>", "one more phrase that should trigger it", repeated)
    .option("--not <text>", "a phrase that should not; default: other skills' triggers, and small talk", repeated)
    .action(runs(async () => (await import("../commands/eval-skill.ts")).evalSkillCommand));
}

export const agents: Definition = { define, emptyJson: { "agent run": { result: null, stop_reason: "error" } } };
