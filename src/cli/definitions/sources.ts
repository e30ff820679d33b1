import { type Command, Option } from "commander";
import type { Definition, Runs } from "./definition.ts";

const commands = () => import("../commands/sources.ts");

function define(program: Command, runs: Runs): void {
  program
    .command("add <source> [items...]")
    .description("take items from a folder, repository, archive, marketplace or site")
    .option("--all", "take every item")
    .option("--list", "only show what the source has")
    .option("--dry-run", "only show what would come in")
    .option("--as <name>", "give the one item another name")
    .addOption(
      new Option("--on-clash <choice>", "what to do where the hub has another item of the name").choices([
        "keep",
        "replace",
        "both",
        "higher",
      ]),
    )
    .addHelpText(
      "after",
      "\nSources: ./folder, OWNER/REPO[/PATH][@REF], a git URL, a .zip, .skill or .tar.gz, https://site, mcp:NAME, builtin",
    )
    .action(runs(async () => (await commands()).addCommand));
  program
    .command("install [items...]")
    .description("restore exactly what loadout.lock pins")
    .option("--frozen", "never change the lock, and fail where the hub differs from it")
    .option("--force", "replace local edits")
    .option("--dry-run", "only show what would be restored")
    .action(runs(async () => (await commands()).installCommand));
  program
    .command("update [items...]")
    .description("take what is new in the sources, and keep local edits")
    .addOption(new Option("--keep", "where both sides changed the same lines, keep yours").conflicts("force"))
    .option("--force", "replace local edits")
    .option("--dry-run", "only show what would change")
    .action(runs(async () => (await commands()).updateCommand));
  program
    .command("remove [items...]")
    .description("take items out of the hub")
    .option("--all", "every item that was added from a source")
    .option("--dry-run", "only show what would go")
    .action(runs(async () => (await commands()).removeCommand));
  program
    .command("switch <item> [source]")
    .description("change to another source's item of the same name")
    .option("--dry-run", "only show what would change")
    .action(runs(async () => (await commands()).switchCommand));
}

/** What every command that reviews a source prints. */
export const REVIEWED = { pending: [], review: [], conflicts: [] };

export const sources: Definition = {
  define,
  emptyJson: {
    add: { added: [], ...REVIEWED },
    install: { installed: [], ...REVIEWED },
    update: { updated: [], ...REVIEWED },
    remove: { removed: [], ...REVIEWED },
    switch: { switched: [], ...REVIEWED },
  },
};
