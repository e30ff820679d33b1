import { type Command, Option } from "commander";
import { toolsArgument } from "../arguments.ts";
import type { Context } from "../commands/context.ts";

type Handler = (context: Context) => number | Promise<number>;

/** Makes a command's action. Its code is loaded when it is run, so that no command pays for the others. */
export type Runs = (load: () => Promise<Handler>) => (...args: unknown[]) => Promise<void>;

/** A group of related commands. */
export interface Definition {
  define: (program: Command, runs: Runs) => void;
  /** By command: the keys that scripts look for, which are printed even when it fails outright. */
  emptyJson?: Record<string, object>;
}

export const targetsOption = (purpose: string) =>
  new Option("--targets <tools>", `${purpose}: ids with commas, or "all"`).argParser(toolsArgument);

/** A command that an earlier definition has made, to add to. */
export const commandNamed = (program: Command, name: string) => program.commands.find((one) => one.name() === name)!;
