import type { Command, Option } from "commander";
import type { Narrowing } from "../../hub/locate.ts";
import { expandHome, type Host } from "../../system/host.ts";
import { uniqueBy } from "../../system/values.ts";
import { type Candidate, valuesFor } from "./values.ts";

/** Where the words before the cursor have got to. */
interface Position {
  command: Command;
  arguments: number;
  /** A flag that still waits for its value. */
  pending?: Option;
  narrowing: Narrowing;
}

export interface Completion {
  candidates: Candidate[];
  /** The shell may offer files where there is no candidate. */
  takesFiles: boolean;
}

const PATHS = /^(?:dir|folder|file|path|source)s?$/;

function optionsOf(command: Command): Option[] {
  const help = command.createHelp();
  help.showGlobalOptions = true;
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
}

const optionNamed = (command: Command, flag: string) =>
  optionsOf(command).find(({ long, short }) => flag === long || flag === short);
const splitFlag = (word: string) => /^(--[^=]+)=(.*)$/s.exec(word)?.slice(1) ?? [word];

function follow(host: Host, program: Command, words: string[]): Position {
  const at: Position = { command: program, arguments: 0, narrowing: {} };
  const note = (option: Option, value: string | true) =>
    Object.assign(at.narrowing, { [option.attributeName()]: value === true || expandHome(host, value) });
  for (const word of words) {
    const { command, pending } = at;
    at.pending = undefined;
    if (pending) note(pending, word);
    else if (word.startsWith("-")) {
      const [flag = "", value] = splitFlag(word);
      const option = optionNamed(command, flag);
      if (option?.required && value === undefined) at.pending = option;
      else if (option) note(option, value ?? true);
    } else {
      const next = at.arguments === 0 && command.commands.find((one) => [one.name(), ...one.aliases()].includes(word));
      if (next) at.command = next;
      else if (word !== "help" || command.commands.length === 0) at.arguments += 1;
    }
  }
  return at;
}

function complete(
  host: Host,
  at: Position,
  placeholder: string,
  choices: string[] | undefined,
  typed: string,
): Completion {
  const known = choices?.map((value) => ({ value })) ?? valuesFor(host, at.narrowing, placeholder) ?? [];
  // `--targets` takes a list with commas.
  const head = placeholder === "tools" ? typed.slice(0, typed.lastIndexOf(",") + 1) : "";
  const fresh = known.filter(({ value }) => !head.split(",").includes(value));
  return { candidates: fresh.map((one) => ({ ...one, value: head + one.value })), takesFiles: PATHS.test(placeholder) };
}

function everyCandidate(host: Host, at: Position, typed: string): Completion {
  const { command } = at;
  const [flag = "", value] = at.pending ? [] : splitFlag(typed);
  const option = at.pending ?? (value === undefined ? undefined : optionNamed(command, flag));
  if (option) {
    const placeholder = /[<[](\w+)/.exec(option.flags)?.[1] ?? "";
    const { candidates, takesFiles } = complete(host, at, placeholder, option.argChoices, value ?? typed);
    const head = at.pending ? "" : `${flag}=`;
    return { candidates: candidates.map((one) => ({ ...one, value: head + one.value })), takesFiles };
  }
  if (typed.startsWith("-")) {
    const flags = optionsOf(command).flatMap(({ long, description }) => (long ? { value: long, description } : []));
    return { candidates: flags, takesFiles: false };
  }
  const inner = at.arguments === 0 ? command.createHelp().visibleCommands(command) : [];
  const commands = inner.map((one) => ({ value: one.name(), description: one.description() }));
  const argument = command.registeredArguments.find(({ variadic }, index) => variadic || index === at.arguments);
  if (!argument) return { candidates: commands, takesFiles: false };
  const placeholder = command.parent?.name() === "mcp" && argument.name() === "name" ? "server" : argument.name();
  const { candidates, takesFiles } = complete(host, at, placeholder, argument.argChoices, typed);
  return { candidates: [...commands, ...candidates], takesFiles };
}

/** What `typed` can become after `words`. It is read off the program's own definition, so it cannot drift from it. */
export function candidatesFor(host: Host, program: Command, words: string[], typed: string): Completion {
  const { candidates, takesFiles } = everyCandidate(host, follow(host, program, words), typed);
  const matching = candidates.filter(({ value }) => value.startsWith(typed) && !/\p{Cc}/u.test(value));
  return { candidates: uniqueBy(matching, ({ value }) => value), takesFiles };
}
