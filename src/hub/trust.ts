import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { attempt } from "../system/errors.ts";
import { exactHash, valueHash } from "../system/hash.ts";
import { type Host, stateFolder } from "../system/host.ts";
import { LIMITS } from "../system/limits.ts";
import { fileAt } from "../system/looking.ts";
import { isWithin } from "../system/paths.ts";
import { readStored } from "../system/stored.ts";
import { type Fields, pick, unique, valueAt } from "../system/values.ts";
import type { Server } from "./servers.ts";

export const TRUST_VERSION = 1;

export const trustFile = (host: Host) => join(stateFolder(host), "trust.json");
const readTrust = (host: Host) => readStored(trustFile(host), TRUST_VERSION);

export const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|php|pl|lua|go|jar|wasm|(?:ba|z)?sh|ps1|cmd|bat)$/i;

/** An argument may be a line for a shell. */
export const wordsOfArguments = (args: string[]) => args.flatMap((arg) => [arg, ...arg.split(/[\s"';&|=]+/)]);

/** Where the program and the scripts that a command line names would be, if it were started in `folder`. */
export function scriptsOf({ command, args = [], cwd = "." }: Server, folder: string): string[] {
  if (command === undefined) return [];
  const words = wordsOfArguments(args).filter((word) => SCRIPT.test(word));
  const placed = (path: string) => path.replaceAll("${workspaceFolder}", () => folder);
  return unique([command, ...words].map((path) => resolve(folder, placed(cwd), placed(path))));
}

export function contentOf(path: string): string | undefined {
  const stats = fileAt(path);
  if (!stats?.isFile()) return undefined;
  if (stats.size > LIMITS.skillFileBytes) return `${stats.size} ${stats.mtimeMs}`;
  return attempt([], path, () => exactHash(readFileSync(path)));
}

/** Where the store holds an approval, and what it holds there. */
export type Approval = [key: string[], hash: string];

/**
 * Approval is for one server of one project, exactly as it and the project's scripts that it names were then. `inTools`
 * is for a server in the tools' own files, which may give one name to several.
 */
function approvalsOf(root: string, name: string, server: Fields): { inHub: [Approval, Approval]; inTools: Approval } {
  const definition = valueHash(pick(server, ["command", "args", "env", "cwd", "url", "headers"]));
  const scripts = valueHash(
    scriptsOf(server, root)
      .filter((path) => isWithin(root, path))
      .map(contentOf),
  );
  return {
    inHub: [
      [["projects", root, name], definition],
      [["scripts", root, name], scripts],
    ],
    inTools: [["tools", root, name, definition], scripts],
  };
}

export function approvalsFor(root: string, name: string, server: Fields, isInHub: boolean): Approval[] {
  const { inHub, inTools } = approvalsOf(root, name, server);
  return isInHub ? inHub : [inTools];
}

export function isTrusted(host: Host, root: string, name: string, server: Fields): boolean {
  const stored = readTrust(host);
  const holds = ([key, hash]: Approval) => valueAt(stored, key) === hash;
  const {
    inHub: [definition, scripts],
    inTools,
  } = approvalsOf(root, name, server);
  // An approval that says nothing of scripts covers the definition alone.
  return holds(inTools) || (holds(definition) && (holds(scripts) || valueAt(stored, scripts[0]) === undefined));
}

/** A project's provider says where a key is sent, so approval is for its whole connection. */
export const providerApproval = (root: string, name: string, connection: Fields): Approval => [
  ["providers", root, name],
  valueHash(pick(connection, ["type", "base_url", "api_key", "auth", "headers"])),
];

export const isApproved = (host: Host, [key, hash]: Approval) => valueAt(readTrust(host), key) === hash;

/** As it now stands or as it once did. */
export const wasApproved = (host: Host, key: Approval[0]) => valueAt(readTrust(host), key) !== undefined;
