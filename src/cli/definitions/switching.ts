import type { Command } from "commander";
import { commandNamed, type Definition, targetsOption } from "./definition.ts";

const withTiers = (command: Command) =>
  command
    .option("--haiku <model>", "for Claude Code's Haiku tier")
    .option("--sonnet <model>", "for its Sonnet tier")
    .option("--opus <model>", "for its Opus tier");

/** Without `--`, a flag that Loadout knows too, such as the `-p` of `claude -p`, would be taken from the command. */
function refuseTakenFlags(program: Command, exec: Command): void {
  const { rawArgs } = program as Command & { rawArgs: string[] };
  const last = rawArgs.slice(-exec.args.length);
  if (exec.args.some((word, index) => word !== last[index]))
    exec.error("error: put Loadout's flags first, then --, then the command with its own");
}

export const switching: Definition = {
  define(program, runs) {
    const provider = commandNamed(program, "provider");
    withTiers(provider.command("use <model>"))
      .description("point the tools at PROVIDER/MODEL or an alias")
      .addOption(targetsOption("only these tools"))
      .option("--proxy", "go through the proxy even where a tool could go direct")
      .option("--dry-run", "show what would change")
      .action(runs(async () => (await import("../commands/switch-model.ts")).useModelCommand));
    provider
      .command("reset")
      .description("give the tools their own providers back")
      .option("--keep", "keep even an address or key that was edited since the switch")
      .option("--force", "put back what was edited since the switch, too")
      .addOption(targetsOption("only these tools"))
      .option("--dry-run", "show what would change")
      .action(runs(async () => (await import("../commands/switch-model.ts")).resetModelCommand));
    // The tools run these two, from the configs that a switch writes.
    provider
      .command("key [name]", { hidden: true })
      .requiredOption("--url <address>")
      .action(runs(async () => (await import("../commands/model-key.ts")).keyCommand));
    provider
      .command("wake", { hidden: true })
      .requiredOption("--url <address>")
      .action(runs(async () => (await import("../commands/model-key.ts")).wakeCommand));
    withTiers(program.command("exec <command...>").option("--model <model>", "by default, the hub's"))
      .usage("[options] -- <command...>")
      .description("run a tool or a shell with a model of its own, and change no file")
      .hook("preAction", (exec) => refuseTakenFlags(program, exec))
      .action(runs(async () => (await import("../commands/exec-model.ts")).execModelCommand));
  },
};
