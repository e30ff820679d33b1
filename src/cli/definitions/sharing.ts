import { type Command, Option } from "commander";
import { STEPS } from "../../check/steps.ts";
import { tokensArgument } from "./costing.ts";
import { type Definition, type Runs, targetsOption } from "./definition.ts";
import { REVIEWED } from "./sources.ts";

const commands = () => import("../commands/share.ts");
const ofSources = () => import("../commands/sources.ts");

const REMOTES = "\nA remote is a git URL, OWNER/REPO or a bare repository's folder. REMOTE@BRANCH names a branch.";

function define(program: Command, runs: Runs): void {
  const hub = program.command("hub").description("keep the user hub in a git remote; build on a team's hub");
  hub
    .command("init [remote]")
    .description("name the git remote that keeps the user hub")
    .addHelpText("after", REMOTES)
    .action(runs(async () => (await commands()).hubInitCommand));
  hub
    .command("clone <remote>")
    .description("take the hub that a remote keeps, and keep what this machine has")
    .option("--dry-run", "only show what would come in")
    .addHelpText("after", REMOTES)
    .action(runs(async () => (await commands()).hubCloneCommand));
  hub
    .command("push")
    .description("send the hub to its remote, without its secrets")
    .option("-m, --message <text>", "the commit's message")
    .option("--allow <files...>", "what looks like a token in these files is none")
    .option("--dry-run", "only show what would go")
    .action(runs(async () => (await commands()).hubPushCommand));
  hub
    .command("pull")
    .description("merge what other machines have pushed")
    .option("--dry-run", "only show what would come in")
    .action(runs(async () => (await commands()).hubPullCommand));
  hub
    .command("status")
    .description("what a pull and a push would change, and the open conflicts")
    .action(runs(async () => (await commands()).hubStatusCommand));
  hub
    .command("resolve [files...]")
    .description("settle a pull's conflicts, in these files or in all")
    .addOption(new Option("--mine", "keep the hub's file as it is now").conflicts("theirs"))
    .option("--theirs", "take the other machine's")
    .action(runs(async () => (await commands()).hubResolveCommand));
  hub
    .command("extend [source]")
    .description("lay the hub over a team's, and pin that in the lock")
    .option("--none", "stop extending one")
    .option("--dry-run", "only show what would change")
    .action(runs(async () => (await ofSources()).extendCommand));
  hub
    .command("override <items...>")
    .description("copy a team's items into your own hub, to edit them")
    .action(runs(async () => (await ofSources()).overrideCommand));
  program
    .command("check")
    .description("lint, sync --check, the lock, policy and budget in one step")
    .addOption(targetsOption("check for these tools"))
    .addOption(new Option("--skip <steps...>", "leave these out").choices(STEPS))
    .option("--budget <tokens>", "fail if any tool's bill is above this, or above the policy's", tokensArgument)
    .option("--strict", "exit 1 for a warning of lint's too")
    .action(runs(async () => (await import("../commands/check.ts")).checkCommand));
}

const BROUGHT = { pulled: [], ...REVIEWED, needs: [] };

export const sharing: Definition = {
  define,
  emptyJson: {
    "hub clone": BROUGHT,
    "hub pull": BROUGHT,
    "hub push": { pushed: [], left: [], conflicts: [] },
    "hub status": { incoming: [], outgoing: [], left: [], conflicts: [] },
    "hub resolve": { resolved: [], review: [], conflicts: [] },
    "hub extend": { updated: [], ...REVIEWED },
    "hub override": { changes: [] },
    check: { ok: false, checks: [] },
  },
};
