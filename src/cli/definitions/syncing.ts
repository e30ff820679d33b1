import { type Command, Option } from "commander";
import { type Definition, type Runs, targetsOption } from "./definition.ts";

const allProjectsOption = () => new Option("--all-projects", "also every project that was synced before");

function define(program: Command, runs: Runs): void {
  program
    .command("init")
    .description("start the user hub and, in a git repository, the project's")
    .addOption(targetsOption("the tools to list in loadout.yaml"))
    .action(runs(async () => (await import("../commands/hub.ts")).initCommand));
  program
    .command("adopt [items...]")
    .description("take what the tools hold, or a hand edit, into the hub")
    .option(
      "--from <tool>",
      "only this tool's copies, also where others differ; or the store of rulesync, ruler, skills or cc-switch",
    )
    .option("--dry-run", "show what would be adopted")
    .action(runs(async () => (await import("../commands/adopt.ts")).adoptCommand));
  const sync = program
    .command("sync [items...]")
    .description("write the hub to the tools")
    .addOption(targetsOption("only these tools"))
    .option("--dry-run", "show what would change")
    .option("--check", "change nothing, and exit 1 if anything is pending")
    .option("--force", "replace hand edits, and other files of the same name")
    .addOption(allProjectsOption())
    .addOption(new Option("--watch", "sync again whenever a hub changes").conflicts(["dryRun", "check", "force"]));
  sync.action(
    runs(async () =>
      sync.opts().watch
        ? (await import("../commands/watch.ts")).watchCommand
        : (await import("../commands/sync.ts")).syncCommand,
    ),
  );
  program
    .command("status")
    .description("show what each tool has, and what is pending or unmanaged")
    .addOption(targetsOption("only these tools"))
    .addOption(allProjectsOption())
    .action(runs(async () => (await import("../commands/status.ts")).statusCommand));
  program
    .command("diff [items...]")
    .description("show pending changes and conflicts line by line")
    .addOption(targetsOption("only these tools"))
    .addOption(allProjectsOption())
    .action(runs(async () => (await import("../commands/sync.ts")).diffCommand));
  program
    .command("undo [runs]")
    .description("take back the last run, or that many")
    .option("--all", "take back every run")
    .option("--list", "show the runs that can be taken back")
    .addOption(new Option("--keep", "leave what changed since as it is, and go on").conflicts("force"))
    .option("--force", "overwrite what changed since, after saving a copy")
    .action(runs(async () => (await import("../commands/undo.ts")).undoCommand));
  program
    .command("eject")
    .description("stop managing, and leave the tools' files working")
    .action(runs(async () => (await import("../commands/hub.ts")).ejectCommand));
  program
    .command("list [kind]")
    .description("list the items, or one kind: skill, mcp, rule, agent, command, hook, api, prompt")
    .option("--tag <tag>", "only those with this tag")
    .option("--target <tool>", "only those meant for this tool")
    .action(runs(async () => (await import("../commands/list.ts")).listCommand));
  program
    .command("targets")
    .description("list the tools that Loadout can sync to")
    .action(runs(async () => (await import("../commands/list.ts")).targetsCommand));
  program
    .command("mcp")
    .description("work with MCP servers")
    .command("exec <name>")
    .description("start one server with its references resolved")
    .action(runs(async () => (await import("../commands/exec.ts")).execCommand));
  program
    .command("trust")
    .description("let Loadout use this project's servers, providers, skills, hooks and allows, as they now stand")
    .action(runs(async () => (await import("../commands/approvals.ts")).trustCommand));
  program
    .command("secret")
    .description("work with Loadout's secret store")
    .command("set <name>")
    .description("store a secret, read from a prompt or from stdin")
    .action(runs(async () => (await import("../commands/secret.ts")).setSecretCommand));
}

const PLAN = { changes: [], conflicts: [], losses: [] };

export const syncing: Definition = {
  define,
  emptyJson: {
    sync: PLAN,
    diff: PLAN,
    status: PLAN,
    adopt: { adopted: [], conflicts: [] },
    undo: { undone: [], changes: [], conflicts: [] },
  },
};
