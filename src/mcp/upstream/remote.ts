import type { Transport } from "@modelcontextprotocol/client";
import { LoadoutError } from "../../system/errors.ts";
import type { Launch } from "../launch.ts";
import { authorizedFetch } from "../oauth/tokens.ts";
import { sseTransport, streamableTransport } from "./http.ts";

export interface Address {
  url: URL;
  isSse: boolean;
}

/** The ways to reach a remote server, in the order in which to try them. */
export function addressesFor({ server, source }: Launch): Address[] {
  const url = URL.canParse(server.url ?? "") ? new URL(server.url!) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    const message = `the url of mcp/${source.name} is no http or https address, or has a password in it`;
    throw new LoadoutError("invalid", message, { path: source.file });
  }
  const andAt = (path: string) => (url.pathname === "/" ? [url, new URL(path + url.search, url)] : [url]);
  const overSse = andAt("/sse").map((one) => ({ url: one, isSse: true }));
  return server.type === "sse" ? overSse : [...andAt("/mcp").map((one) => ({ url: one, isSse: false })), ...overSse];
}

export function remoteTransport({ host, server, source }: Launch, { url, isSse }: Address): Transport {
  const { headers = {} } = server;
  const hasOwnToken = Object.keys(headers).some((name) => name.toLowerCase() === "authorization");
  const send = hasOwnToken ? fetch : authorizedFetch(host, { name: source.name, url: server.url! });
  return (isSse ? sseTransport : streamableTransport)(url, { requestInit: { headers }, fetch: send });
}
