import { type Command, InvalidArgumentError, Option } from "commander";
import type { Definition, Runs } from "./definition.ts";

function screenArgument(text: string): string {
  if (!/^[\w-]+(?:\/[\w-]+)*$/.test(text)) throw new InvalidArgumentError("Name a screen, such as library or cost.");
  return text;
}

const OPENING = ["browser", "screen", "tray"];

function define(program: Command, runs: Runs): void {
  program
    .command("ui")
    .description("open the app: in its own window if that is installed, else in the browser")
    .option("--browser", "open it in the browser")
    .option("--screen <name>", "start at this screen, such as library or cost", screenArgument)
    .addOption(new Option("--tray", "stay in the tray when the window is closed").conflicts("browser"))
    .addOption(new Option("--install", "install the window and the tray, and add a launcher").conflicts(OPENING))
    .addOption(new Option("--uninstall", "remove them again").conflicts([...OPENING, "install"]))
    .action(runs(async () => (await import("../commands/ui.ts")).uiCommand));
}

export const desktop: Definition = { define };
