import type { Transport } from "@modelcontextprotocol/client";
import { LoadoutError } from "../../system/errors.ts";
import { httpAddress, type Launch, sendsOwnToken } from "../launch.ts";
import { authorizedFetch } from "../oauth/tokens.ts";
import { sseTransport, streamableTransport } from "./http.ts";

export interface Address {
  url: URL;
  isSse: boolean;
}

/** The ways to reach a remote server, in the order in which to try them. */
export function addressesFor({ server, source }: Launch): Address[] {
  const url = httpAddress(server.url ?? "");
  if (!url) {
    const message = `the url of mcp/${source.name} is no http or https address, or has a password in it`;
    throw new LoadoutError("invalid", message, { path: source.file });
  }
  const andAt = (path: string) => (url.pathname === "/" ? [url, new URL(path + url.search, url)] : [url]);
  const overSse = andAt("/sse").map((one) => ({ url: one, isSse: true }));
  return server.type === "sse" ? overSse : [...andAt("/mcp").map((one) => ({ url: one, isSse: false })), ...overSse];
}

/** It adds the stored login, unless the server has a token of its own. */
export function fetchOf({ host, server, source }: Launch): typeof fetch {
  return sendsOwnToken(server) ? fetch : authorizedFetch(host, { name: source.name, url: server.url! });
}

export function remoteTransport(launch: Launch, { url, isSse }: Address): Transport {
  const { headers = {} } = launch.server;
  return (isSse ? sseTransport : streamableTransport)(url, { requestInit: { headers }, fetch: fetchOf(launch) });
}
