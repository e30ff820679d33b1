import { isIP } from "node:net";
import { type Command, InvalidArgumentError, Option } from "commander";
import { drainOption, toolsArgument, wholeNumber } from "../arguments.ts";
import { commandNamed, type Definition, type Runs } from "./definition.ts";

/** Its value goes where that of `--targets` does, since several tools may read the file that names them. */
function targetOption(): Option {
  const option = new Option("--target <tool>", "with the filters for this tool").argParser(toolsArgument);
  option.attributeName = () => "targets";
  return option;
}

function addressArgument(typed: string): string {
  const address = typed
    .trim()
    .toLowerCase()
    .replace(/^\[(.*)\]$/, "$1");
  if (address === "localhost") return "127.0.0.1";
  if (isIP(address)) return address;
  throw new InvalidArgumentError(
    "Give an IP address of this machine, or 0.0.0.0 or :: for all. A name goes in --allow-host.",
  );
}

function namesArgument(list: string, earlier: string[] = []): string[] {
  const names = list.split(",").map((name) => name.trim().toLowerCase());
  if (names.every((name) => /^[a-z\d_][\w.-]*$/.test(name))) return [...earlier, ...names];
  throw new InvalidArgumentError("Give a name such as loadout.example.com, without a scheme or a port.");
}

function define(program: Command, runs: Runs): void {
  const mcp = commandNamed(program, "mcp");
  mcp
    .command("tools [server] [tool]")
    .description("list the servers' tools, or show one with its schema")
    .option("--refresh", "start the server anew, in its newest version")
    .addOption(targetOption())
    .action(runs(async () => (await import("../commands/tools.ts")).toolsCommand));
  mcp
    .command("search <text...>")
    .description("find tools by what they do")
    .option("--limit <count>", "how many to show", wholeNumber(1, 1000), 5)
    .addOption(targetOption())
    .action(runs(async () => (await import("../commands/tools.ts")).searchToolsCommand));
  mcp
    .command("call <server> <tool> [arguments...]")
    .description("call a tool with JSON, @FILE, - or KEY=VALUE; the server stays up for the next call")
    .option("--timeout <ms>", "give up after this long without progress", wholeNumber(1, 2 ** 31 - 1))
    .addOption(targetOption())
    .action(runs(async () => (await import("../commands/call.ts")).callCommand));
  mcp
    .command("serve [server]")
    .description("the gateway on stdio, for the working folder; or one server under its own names")
    .addOption(targetOption())
    .action(runs(async () => (await import("../commands/exec.ts")).serveCommand));
  program
    .command("start")
    .description("run the daemon in the foreground; it otherwise starts when it is needed")
    .option("--port <port>", "or 0 for any; without --host, a free one if it is taken", wholeNumber(0, 65_535))
    .option(
      "--host <address>",
      "also serve a team at this IP address, to tokens from `loadout token create`",
      addressArgument,
    )
    .option("--allow-host <names>", "the DNS names by which the team reaches it, with commas", namesArgument)
    .addOption(drainOption())
    .option("--no-health", "do not start and check the APIs, servers, skills and prompts")
    .addOption(new Option("--on-demand").hideHelp())
    .action(runs(async () => (await import("../commands/daemon.ts")).startCommand));
  program
    .command("hub-worker", { hidden: true })
    .action(runs(async () => (await import("../commands/hub-worker.ts")).hubWorkerCommand));
  program
    .command("stop")
    .description("stop the daemon and its servers")
    .action(runs(async () => (await import("../commands/daemon-control.ts")).stopCommand));
  program
    .command("logs [component]")
    .description("show what the daemon, its servers and the runtime have logged, or that of a server or skill/NAME")
    .option("-n, --lines <count>", "how many of the last lines", wholeNumber(0, 1_000_000), 100)
    .option("-f, --follow", "go on showing new lines")
    .option("--trace <id>", "draw the call tree of a run, by its id, the start of that, or `last`")
    .action(runs(async () => (await import("../commands/logs.ts")).logsCommand));
}

export const serving: Definition = { define };
