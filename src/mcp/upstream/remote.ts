import { SSEClientTransport, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { LoadoutError } from "../../system/errors.ts";
import type { Launch } from "../launch.ts";
import { authorizedFetch } from "../oauth/tokens.ts";

/** Marks the answer that stands in for one that never came. */
export const CUT_OFF = "loadout/cutOff";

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

/** The SDK would wait out the whole timeout for a request whose stream has ended. */
function failingCutRequests(transport: StreamableHTTPClientTransport): Transport {
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    if (!("method" in message && "id" in message) || options?.onRequestStreamEnd) return send(message, options);
    const error = { code: -32000, message: "the connection ended", data: CUT_OFF };
    // For a request that has its answer, the SDK drops this one.
    return send(message, {
      ...options,
      onRequestStreamEnd: () => transport.onmessage?.({ jsonrpc: "2.0", id: message.id, error }),
    });
  };
  return transport;
}

export function remoteTransport({ host, server, source }: Launch, { url, isSse }: Address): Transport {
  const { headers = {} } = server;
  const hasOwnToken = Object.keys(headers).some((name) => name.toLowerCase() === "authorization");
  const options = {
    requestInit: { headers },
    fetch: hasOwnToken ? undefined : authorizedFetch(host, { name: source.name, url: server.url! }),
  };
  return isSse
    ? new SSEClientTransport(url, options)
    : failingCutRequests(new StreamableHTTPClientTransport(url, options));
}
