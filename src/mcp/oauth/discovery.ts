import {
  checkResourceAllowed,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  resourceUrlFromServerUrl,
} from "@modelcontextprotocol/client";
import type { Server } from "../../hub/servers.ts";
import { LoadoutError } from "../../system/errors.ts";
import { shellWord } from "../../system/shell-words.ts";
import { fetchFor, step } from "./requests.ts";
import { type Authority, endpointsOf } from "./store.ts";

export type RemoteServer = Server & { url: string };

export interface Discovered extends Omit<Authority, "client"> {
  issuer: string;
  /** What the server says that it needs. */
  scope?: string;
}

/** Asks for something harmless without a token, to read the server's challenge. */
async function knock(url: URL, server: RemoteServer): Promise<Response> {
  const headers = new Headers(server.headers);
  headers.set("accept", "application/json, text/event-stream");
  headers.set("content-type", "application/json");
  const listing = { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "tools/list" }) };
  // The server's own headers may hold a key, which a redirect would carry elsewhere.
  const redirect = server.headers ? "manual" : "follow";
  const response = await fetchFor(url)(url, { headers, redirect, ...(server.type !== "sse" && listing) });
  await response.body?.cancel();
  return response;
}

async function challengeOf(server: RemoteServer): Promise<{ endpoint: URL; response: Response }> {
  const answers = [];
  for (const endpoint of endpointsOf(server.url, server.type))
    answers.push({ endpoint, response: await knock(endpoint, server) });
  const refusals = answers.filter(({ response }) => response.status === 401);
  const telling = refusals.find(({ response }) => extractWWWAuthenticateParams(response).resourceMetadataUrl);
  return telling ?? refusals.at(-1) ?? answers.at(-1)!;
}

/** Finds the authorization server (RFC 9728, then RFC 8414 or OpenID discovery), and what to ask it for. */
export async function discover(name: string, server: RemoteServer): Promise<Discovered> {
  const { endpoint, response } = await step(`mcp/${name} did not answer`, () => challengeOf(server));
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
  // The SDK would pass on the query, which may hold a key.
  const plain = resourceUrlFromServerUrl(endpoint.origin + endpoint.pathname);
  const found = await step(`the authorization server of mcp/${name} was not found`, () =>
    discoverOAuthServerInfo(plain, { resourceMetadataUrl, fetchFn: fetchFor(endpoint) }),
  );
  const { authorizationServerUrl: url, authorizationServerMetadata: metadata, resourceMetadata } = found;
  if (!metadata && !resourceMetadata && response.status !== 401) {
    throw new LoadoutError("invalid", `mcp/${name} asks for no login (it answered ${response.status})`, {
      hint: `\`loadout mcp tools ${shellWord(name)}\` shows whether it works.`,
    });
  }
  const resource = resourceMetadata?.resource ?? plain.href;
  const covers = (requestedResource: URL) => checkResourceAllowed({ requestedResource, configuredResource: resource });
  // Otherwise a server could have the user fetch it a token for another.
  if (!URL.canParse(resource) || !endpointsOf(server.url, server.type).some(covers))
    throw new LoadoutError("invalid", `refused: mcp/${name} asks for a token that is meant for another address`);
  const issuer = metadata?.issuer ?? url;
  return { url, metadata, resource, issuer, scope: scope ?? resourceMetadata?.scopes_supported?.join(" ") };
}
