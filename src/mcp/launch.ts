import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { escape } from "node:querystring";
import { possibleProject } from "../hub/locate.ts";
import { opaqueValues } from "../hub/opaque.ts";
import { mapStrings, referencesIn, withHome, writeReferences } from "../hub/references.ts";
import { resolveReferences } from "../hub/resolve.ts";
import { connectionOf, type Server } from "../hub/servers.ts";
import { literalTokens, MASK } from "../hub/tokens.ts";
import { attempt, LoadoutError } from "../system/errors.ts";
import { expandHome, type Host, stateFolder } from "../system/host.ts";
import type { Source } from "./types.ts";

/** Shorter values, such as a flag's `1`, would be masked all over a log, and are no secrets. */
const SHORTEST_SECRET = 6;

/** A server with its references resolved, ready to start. It holds secrets. */
export interface Launch {
  host: Host;
  source: Source;
  server: Server;
  /** The working folder of its process. */
  cwd: string;
  /** The one project that it works for. None if it serves them all. */
  project?: string;
  /** Takes its secrets out of text that came from it. */
  redact: (text: string) => string;
}

export const projectFolder = (host: Host) => possibleProject(host)?.root ?? host.cwd;

/** An empty folder, so that `.` in the arguments of a server that all projects share opens none of them. */
export const neutralFolder = (host: Host) => join(stateFolder(host), "mcp", "shared");

export function requireTrust({ name, file, root, isTrusted }: Source): void {
  if (isTrusted) return;
  throw new LoadoutError("untrusted", `mcp/${name} comes from this project, and is not trusted as it now stands`, {
    path: file,
    hint: `Read it, then run \`loadout trust\` in ${root}.`,
  });
}

/** Fills in the references, with `folder` for `${workspaceFolder}`. */
export function resolveServer(host: Host, source: Source, folder: string): Server {
  requireTrust(source);
  const withHomeSet = { ...host, env: { HOME: host.home, ...host.env } };
  const server = mapStrings(connectionOf(source.server), (text) =>
    withHome(text, "${HOME}")
      .replaceAll("${userHome}", () => "${HOME}")
      .split("${workspaceFolder}")
      .map((part) => resolveReferences(withHomeSet, source.hubDir, part))
      .join(folder),
  );
  if (server.command !== "" && !JSON.stringify(server).includes("\\u0000")) return server;
  const message = `mcp/${source.name} has an empty command, or a NUL character in a value`;
  throw new LoadoutError("invalid", message, { path: source.file });
}

/** The env files that a server's references name. */
export const filesReadFor = (host: Host, { server, hubDir }: Pick<Source, "server" | "hubDir">) =>
  referencesIn(server).flatMap((piece) =>
    piece.kind === "file" ? resolve(hubDir, expandHome(host, piece.path.replace(/#[^#]*$/, ""))) : [],
  );

function redactor(host: Host, { server, hubDir }: Source): (text: string) => string {
  const referred = referencesIn(server)
    .filter((piece) => piece.kind !== "env" || piece.name !== "HOME")
    .map((piece) => resolveReferences(host, hubDir, writeReferences([piece])));
  const secrets = [...referred, ...literalTokens(server), ...opaqueValues(connectionOf(server))]
    .flatMap((secret) => [secret, escape(secret), JSON.stringify(secret).slice(1, -1), ...secret.split(/\r?\n/)])
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((clean, secret) => clean.replaceAll(secret, MASK), text);
}

export function launchOf(host: Host, source: Source): Launch {
  const folder = source.root ?? projectFolder(host);
  const server = resolveServer(host, source, folder);
  const project = source.serving?.share === "user" && source.root === undefined ? undefined : folder;
  const cwd = server.cwd === undefined ? (project ?? neutralFolder(host)) : resolve(folder, server.cwd);
  return { host, source, server, cwd, project, redact: redactor(host, source) };
}

/** The filesystem server and its like drop the folders in their arguments for the client's roots, so those get none. */
export function offersRoots({ server, cwd, project }: Launch): boolean {
  const isFolder = (arg: string) => arg !== "" && attempt([], arg, () => statSync(resolve(cwd, arg)).isDirectory());
  return project !== undefined && !server.args?.some(isFolder);
}

export const sendsOwnToken = ({ headers = {} }: Pick<Server, "headers">) =>
  Object.keys(headers).some((header) => header.toLowerCase() === "authorization");

/** Undefined unless it is an http or https address with no name or password in it. */
export function httpAddress(text: string, base?: string): URL | undefined {
  const url = URL.parse(text, base);
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
}
