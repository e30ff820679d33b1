import type { Command } from "commander";

/** The commands of `--help`, by what they are for. */
const GROUPS = {
  "Sync your tools": "init adopt status diff sync undo eject targets ui",
  "Tend the items": "list search new enable disable use lint export",
  "Add and share": "add install update remove switch hub check",
  "Count tokens": "cost optimize usage tokens",
  "Servers and models": "mcp provider exec secret trust",
  "Run skills and agents": "skill prompt agent health",
  "The daemon": "start stop logs token worker",
  "This machine": "doctor completion",
};

const FIRST_STEPS = `
New here? \`loadout adopt\` gathers what your tools hold, \`loadout diff\` shows
what \`loadout sync\` would write, and \`loadout undo\` takes any run back.`;

/** What other programs call our commands. */
const OUR_WORDS: Record<string, string> = {
  version: "--version",
  ls: "list",
  rm: "remove ITEM",
  uninstall: "remove ITEM",
  import: "adopt",
  run: "agent run TASK",
  login: "mcp login NAME",
  "mcp list": "list mcp",
  "mcp remove": "remove mcp/NAME",
  "provider remove": "remove api/NAME",
  "skill add": "add SOURCE",
  "skill install": "add SOURCE",
  "skill remove": "remove skill/NAME",
};

/** Names alone leave room for a description on one line. */
export const HELP_STYLE = { showGlobalOptions: true, subcommandTerm: (command: Command) => command.name() };

/** Call it once all commands are defined. */
export function arrangeHelp(program: Command): void {
  const grouped = Object.entries(GROUPS).flatMap(([heading, names]) =>
    names
      .split(" ")
      .flatMap((name) => program.commands.find((one) => one.name() === name)?.helpGroup(`${heading}:`) ?? []),
  );
  const others = program.commands.filter((command) => !grouped.includes(command));
  // Commander lists groups and commands in the order of this array.
  Object.assign(program, { commands: [...grouped, ...others] });
  program.commandsGroup(grouped.at(-1)!.helpGroup()).helpCommand(true);
  program.addHelpText("after", FIRST_STEPS);
}

/** The commands that the first of these words name, the outermost first. */
export function commandsIn(parent: Command, [word, ...rest]: string[]): Command[] {
  const command = parent.commands.find((one) => one.name() === word);
  return command ? [command, ...commandsIn(command, rest)] : [];
}

/** Commander's `help` reads one word, so `help mcp add` would show the help of `mcp`. */
export function withHelpFlag(program: Command, argv: string[]): string[] {
  if (argv.length === 0) return ["--help"];
  const named = argv[0] === "help" ? commandsIn(program, argv.slice(1)) : [];
  return named.length > 1 ? [...named.map((command) => command.name()), "--help"] : argv;
}

/** The step that follows Commander's complaint about a line. */
export function usageHint(program: Command): string {
  const commands = commandsIn(program, program.args);
  const typed = program.args.slice(0, commands.length + 1).join(" ");
  if (Object.hasOwn(OUR_WORDS, typed)) return `Here that is \`loadout ${OUR_WORDS[typed]}\`.`;
  const name = [program, ...commands].map((command) => command.name()).join(" ");
  const hasCommands = (commands.at(-1) ?? program).commands.length > 0;
  return `\`${name} --help\` shows the ${hasCommands ? "commands" : "arguments"} and flags.`;
}
