import { Command, CommanderError, Option } from "commander";
import { description, version } from "../../package.json";
import type { Host } from "../system/host.ts";
import { resolveTools } from "./arguments.ts";
import type { GlobalFlags } from "./commands/context.ts";
import type { Runs } from "./definitions/definition.ts";
import { DEFINITIONS } from "./definitions/index.ts";
import { arrangeHelp, HELP_STYLE, usageHint, withHelpFlag } from "./help.ts";
import { problemJson, showFailure, showProblem } from "./show-failure.ts";
import { Terminal } from "./terminal.ts";

/** Every command and flag, ready to parse `argv`. */
export function defineProgram(argv: string[], runs: Runs): Command {
  const program = new Command("loadout").description(description);
  // After a skill's name, `--version` is a field of its input.
  if (!argv.some((word, at) => word === "skill" && argv[at + 1] === "call")) program.version(version);
  program
    .addOption(new Option("-g, --global", "act on the user hub only").conflicts(["project", "config"]))
    .addOption(new Option("-p, --project", "act on the project's hub only").conflicts("config"))
    .option("--config <dir>", "use this folder as the only hub")
    .option("-y, --yes", "answer yes to any question")
    .option("--json", "print one JSON document")
    .option("-v, --verbose", "shorten nothing")
    .configureHelp(HELP_STYLE)
    .exitOverride();
  for (const { define } of DEFINITIONS) define(program, runs);
  arrangeHelp(program);
  return program;
}

/** Not where the command ends that daemon or says so itself, nor where it is run by a program and not by a person. */
async function warnOfOtherRedis(host: Host, terminal: Terminal, command: Command): Promise<void> {
  const isListed = command.createHelp().visibleCommands(command.parent!).includes(command);
  if (!isListed || ["start", "stop", "doctor"].includes(command.name())) return;
  const { otherRedisWarnings } = await import("../system/redis/other-redis.ts");
  for (const warning of otherRedisWarnings(host))
    terminal.message(showProblem(terminal, terminal.color.yellow("warning"), warning));
}

/** Returns the exit code: 0 all done, 1 something failed or needs a decision, 2 wrong usage. */
export async function run(host: Host, argv: string[]): Promise<number> {
  let code = 0;
  const runs: Runs =
    (load) =>
    async (...given) => {
      const command = given.at(-1) as Command;
      const flags = command.optsWithGlobals<GlobalFlags & { targets?: string[]; target?: string }>();
      if (flags.targets) flags.targets = await resolveTools(host, flags, flags.targets);
      if (flags.target) [flags.target] = await resolveTools(host, flags, [flags.target]);
      const handler = await load();
      const terminal = new Terminal(host, flags);
      if (host.env.LOADOUT_REDIS_URL) await warnOfOtherRedis(host, terminal, command);
      code = await handler({ host, flags, args: command.args, terminal });
    };
  const program = defineProgram(argv, runs);

  try {
    await program.parseAsync(withHelpFlag(program, argv), { from: "user" });
    return code;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    const terminal = new Terminal(host, { json: argv.includes("--json") });
    const names = [program.args.slice(0, 2).join(" "), program.args[0] ?? ""];
    const empty = names.flatMap((name) => DEFINITIONS.map(({ emptyJson }) => emptyJson?.[name])).find(Boolean);
    if (!(error instanceof CommanderError)) return showFailure(terminal, error, empty);
    // Commander has printed its own complaint, or the help where a command was left out.
    if (error.code !== "commander.help") terminal.message([usageHint(program)]);
    terminal.json({ ...empty, errors: [problemJson({ path: "", message: error.message })] });
    return 2;
  }
}
