import type { Command } from "commander";
import { drainOption, repeated, wholeNumber } from "../arguments.ts";
import { commandNamed, type Definition, type Runs } from "./definition.ts";

export const withRunFlags = (command: Command) =>
  command
    .option(
      "--inject-failure <kind:value>",
      "summarize:RATE, mcp:RATE, api:RATE, token_limit:RATE or context_window:TOKENS",
      repeated,
    )
    .option("--seed <number>", "for injected failures and for samples", wholeNumber(0, 2 ** 32 - 1))
    .option("--caller <id>", "who is asking; a canary gives one caller one version");

function define(program: Command, runs: Runs): void {
  const skill = commandNamed(program, "skill");
  withRunFlags(skill.command("call <name> [arguments...]"))
    .description("run a callable skill, with --input or with --KEY VALUE; it stays warm for the next call")
    .option("--input <json>", "its input: JSON, @FILE or -")
    .allowUnknownOption()
    .action(runs(async () => (await import("../commands/call-skill.ts")).callSkillCommand));
  skill
    .command("list")
    .description("list the callable skills, with each version's error rate")
    .action(runs(async () => (await import("../commands/runnables.ts")).listSkillsCommand));
  skill
    .command("test [names...]")
    .description("run skills' examples while their servers, APIs and prompts fail")
    .option("--input <json>", "in place of the examples: JSON, @FILE or -")
    .action(runs(async () => (await import("../commands/test-skill.ts")).testSkillCommand));

  program
    .command("worker")
    .description("take skill and agent runs from the queue in Redis")
    .option("--concurrency <count>", "how many runs at once (default: 4)", wholeNumber(1, 1000))
    .option(
      "--lease <ms>",
      "how long it may be silent before another worker gets its runs (default: 10000)",
      wholeNumber(200, 3600_000),
    )
    .addOption(drainOption())
    .action(runs(async () => (await import("../commands/worker.ts")).workerCommand));

  const prompt = program.command("prompt").description("render the hub's prompts");
  withRunFlags(prompt.command("render <name>"))
    .description("render a prompt so that it fits its window")
    .option("--data <json>", "its parameters: JSON, @FILE or -")
    .option("--model <model>", "count and fit for this model")
    .option("--window <tokens>", "fit into this many tokens", wholeNumber(1, 2 ** 31 - 1))
    .action(runs(async () => (await import("../commands/render-prompt.ts")).renderPromptCommand));
  prompt
    .command("list")
    .description("list the prompts, with each version's error rate")
    .action(runs(async () => (await import("../commands/runnables.ts")).listPromptsCommand));

  program
    .command("health")
    .description("start and check every API, server, callable skill and prompt")
    .action(runs(async () => (await import("../commands/health.ts")).healthCommand));
}

export const running: Definition = { define };
