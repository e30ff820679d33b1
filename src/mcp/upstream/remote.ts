import {
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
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

/** The SSE transport puts a refusal's status only into its wording. */
function withStatus(send: typeof fetch): typeof fetch {
  return async (input, init) => {
    const response = await send(input, init);
    const { status, statusText } = response;
    if (init?.method !== "POST" || status < 400) return response;
    await response.body?.cancel();
    throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, `HTTP ${status}`, { status, statusText });
  };
}

export function remoteTransport({ host, server, source }: Launch, { url, isSse }: Address): Transport {
  const { headers = {} } = server;
  const hasOwnToken = Object.keys(headers).some((name) => name.toLowerCase() === "authorization");
  const send = hasOwnToken ? fetch : authorizedFetch(host, { name: source.name, url: server.url! });
  const requestInit = { headers };
  if (isSse) return new SSEClientTransport(url, { requestInit, fetch: withStatus(send) });
  return failingCutRequests(new StreamableHTTPClientTransport(url, { requestInit, fetch: send }));
}
