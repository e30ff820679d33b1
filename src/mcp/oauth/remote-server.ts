import type { Narrowing } from "../../hub/locate.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { findServer } from "../exec.ts";
import { httpAddress, launchOf, sendsOwnToken } from "../launch.ts";
import type { RemoteServer } from "./discovery.ts";

/** A hub's remote server, with its references resolved. A project's needs trust. */
export function remoteServer(host: Host, name: string, options: Narrowing): RemoteServer {
  const source = findServer(host, name, options);
  const invalid = (fault: string, hint?: string) =>
    new LoadoutError("invalid", `mcp/${name} ${fault}`, { path: source.file, hint });
  if (source.server.url === undefined)
    throw invalid("is a local command, so it has no login", "Give it keys in `env`.");
  const { url = "", ...server } = launchOf(host, source).server;
  if (!httpAddress(url)) throw invalid("has a url that is no http or https address, or has a password in it");
  return { ...server, url };
}

export function serverToLogInTo(host: Host, name: string, options: Narrowing): RemoteServer {
  const server = remoteServer(host, name, options);
  if (!sendsOwnToken(server)) return server;
  throw new LoadoutError("invalid", `mcp/${name} sends a token of its own, so a login would not be used`, {
    hint: "Take its `auth` or Authorization header out of the hub first.",
  });
}
