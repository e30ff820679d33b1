import type { Server } from "../hub/servers.ts";
import type { Host } from "../system/host.ts";
import { defined, nonEmpty } from "../system/values.ts";

/** The system of the tool that reads a file. Under WSL that need not be the one that Loadout runs on. */
export function platformAt({ platform, env }: Pick<Host, "platform" | "env">, path: string): NodeJS.Platform {
  if (platform === "win32")
    return /^[\\/]{2}(?:\?[\\/]UNC[\\/])?wsl(?:\$|\.localhost)[\\/]/i.test(path) ? "linux" : platform;
  return platform === "linux" && env.WSL_DISTRO_NAME && /^\/mnt\/[a-z]\//.test(path) ? "win32" : platform;
}

/** These start servers through the official SDK or through VS Code, both of which run a batch file by themselves. */
const STARTS_BATCH_FILES = ["gemini-cli", "qwen-code", "opencode", "cursor", "github-copilot", "vscode-insiders"];

export const needsCmd = (tool: string) => !STARTS_BATCH_FILES.includes(tool);

/** On Windows these are batch files, which a program cannot start without `cmd`. */
const BATCH_FILE = /^(?:npx|npm|pnpm|pnpx|yarn|corepack|loadout)$|^[^\s"%&|<>^()]+\.(?:cmd|bat)$/i;
export const isBatchFile = (command = "") => BATCH_FILE.test(command);

const OPERATORS = /[&|<>^()]/g;
/** The tool puts such an argument in quotes, inside which `cmd` takes every character as it is. */
const getsQuoted = (arg: string) => /\s/.test(arg);

// `cmd` reads the line, and then the batch file reads its arguments once more, so one caret is not enough.
const escape = (arg: string) => (getsQuoted(arg) ? arg : arg.replace(OPERATORS, "^^^$&"));
const withoutCarets = (arg: string) => (getsQuoted(arg) ? arg : arg.replace(/\^\^\^([&|<>^()])/g, "$1"));

/** Undefined where `cmd` would change an argument: it fills in %NAME%, and a quote ends the quoting of what follows. */
export function wrapInCmd(server: Server): Server | undefined {
  const { command = "", args = [] } = server;
  if (!isBatchFile(command)) return server;
  const line = args.join(" ");
  if (/%[A-Za-z_]\w*%|[\r\n]/.test(line) || (line.includes('"') && /[&|<>^()]/.test(line))) return undefined;
  return { ...server, command: "cmd", args: ["/c", command, ...args.map(escape)] };
}

/** The hub stores a command bare, whatever system it came from. Any other use of `cmd` stays as it is. */
export function unwrapCmd(server: Server): Server {
  const { command = "", args = [] } = server;
  const at = args.findIndex((arg) => !/^\/[dsq]$/i.test(arg));
  if (!/^cmd(?:\.exe)?$/i.test(command) || args[at]?.toLowerCase() !== "/c" || !isBatchFile(args[at + 1]))
    return server;
  const rest = args.slice(at + 2);
  const usesShell = rest.some((arg) => /^(?:&&?|\|\|?|\d?>\S*|<)$|%[A-Za-z_]\w*%/.test(arg));
  return usesShell ? server : defined({ ...server, command: args[at + 1], args: nonEmpty(rest.map(withoutCarets)) });
}
