import { text } from "node:stream/consumers";
import { addServers } from "../../library/servers/add-server.ts";
import { type Given, type ServerFlags, wishesOf } from "../../library/servers/wishes.ts";
import { Disk } from "../../system/disk.ts";
import { LoadoutError, usageError } from "../../system/errors.ts";
import { type Host, typedPath } from "../../system/host.ts";
import { exitCodeOf, problemsJson, showProblems } from "../show-problems.ts";
import { oneLine } from "../terminal.ts";
import type { Context } from "./context.ts";

const FORMS =
  "Write `loadout mcp add NAME -- COMMAND ARGS...`, `loadout mcp add [NAME] URL` or `loadout mcp add [NAME] JSON`.";
const usage = (message: string) => usageError(message, FORMS);

const isUrl = (word: string) => /^https?:\/\//i.test(word);
const isJson = (word: string) => word === "-" || /^(?:@|\s*(?:[{"[]|\/[/*]|```))/.test(word);

async function jsonIn(host: Host, word: string): Promise<string> {
  if (word === "-") return text(process.stdin);
  if (!word.startsWith("@")) return word;
  const path = typedPath(host, word.slice(1));
  const json = new Disk().text(path);
  if (json === undefined) throw new LoadoutError("invalid", "this file is not there", { path });
  return json;
}

async function givenIn(host: Host, words: string[], argv: string[]): Promise<Given> {
  const dashes = argv.indexOf("--");
  const command = dashes < 0 ? [] : argv.slice(dashes + 1);
  const [first = "", ...rest] = words.slice(0, words.length - command.length);
  if (command.length > 0) {
    if (rest.length > 0) throw usage("only a name goes before `--`");
    return {
      name: first || undefined,
      ...(command.length === 1 && isUrl(command[0]!) ? { url: command[0]! } : { command }),
    };
  }
  const [name, last] = rest.length > 0 ? [first, rest[0]!] : [undefined, first];
  if (rest.length <= 1 && isUrl(last)) return { name, url: last };
  if (rest.length <= 1 && isJson(last)) return { name, json: await jsonIn(host, last) };
  if (name === undefined) throw usage("there is no command, URL or JSON to add");
  // Loadout has a -y too, and would take that of `npx -y` for its own.
  const isMixed = argv.slice(argv.lastIndexOf(last)).some((word) => /^-\w/.test(word));
  if (isMixed) throw usage("a command with flags goes after `--`");
  return { name, command: rest };
}

export async function addServerCommand({ host, terminal, flags, args }: Context<ServerFlags>): Promise<number> {
  const report = await addServers(host, wishesOf(await givenIn(host, args, process.argv), flags), flags);
  terminal.json({ added: report.added, ...problemsJson(report) });
  terminal.print(
    report.added.flatMap(({ item, scope, path, runs, secrets }) => [
      `Added ${oneLine(item)} to the ${scope} hub, in ${terminal.path(path)}: ${oneLine(runs)}`,
      ...secrets.map((name) => `  Its token is in the secret store, as ${name}.`),
    ]),
  );
  showProblems(terminal, report);
  if (report.added.length > 0)
    terminal.print(["Next: `loadout sync` writes it to your tools; `loadout undo` takes it back."]);
  return exitCodeOf(report);
}
