import * as http from "node:http";
import * as https from "node:https";
import { urlToHttpOptions } from "node:url";
import { version } from "../../../package.json";
import type { Host } from "../../system/host.ts";
import { cached } from "../../system/values.ts";
import type { Endpoint } from "../endpoint.ts";
import { agentFor } from "./agents.ts";

export interface HttpRequest {
  /** What follows the endpoint's base, with any query. */
  path: string;
  /** In lower case. The endpoint's own win over these. */
  headers?: http.OutgoingHttpHeaders;
  /** JSON, perhaps in pieces. With one, the request is a POST. */
  body?: (string | Buffer)[];
  method?: string;
}

const addresses = new WeakMap<Endpoint, http.RequestOptions>();

function addressOf(env: Host["env"], base: string): http.RequestOptions {
  const url = new URL(base);
  const { protocol, hostname, port } = urlToHttpOptions(url);
  return { protocol, hostname, port, path: url.pathname.replace(/\/$/, ""), agent: agentFor(env, url) };
}

/** Starts one request. A redirect is never followed, since the key would go with it. */
export function startRequest(env: Host["env"], endpoint: Endpoint, { path, headers, body, method }: HttpRequest) {
  const address = cached(addresses, endpoint, () => addressOf(env, endpoint.base));
  const query = path.includes("?") ? endpoint.query.replace("?", "&") : endpoint.query;
  const sent: http.OutgoingHttpHeaders = { "user-agent": `loadout/${version}`, ...headers, ...endpoint.headers };
  if (body) {
    sent["content-type"] ??= "application/json";
    sent["content-length"] = body.reduce((bytes, piece) => bytes + Buffer.byteLength(piece), 0);
  }
  const request = (address.protocol === "https:" ? https : http).request({
    ...address,
    method: method ?? (body ? "POST" : "GET"),
    path: address.path + path + query,
    headers: sent,
  });
  for (const piece of body ?? []) request.write(piece);
  return request.end();
}

/** Resolves when the response's head has come, whatever its status. `signal` also ends the reading of its body. */
export function send(
  env: Host["env"],
  endpoint: Endpoint,
  request: HttpRequest,
  signal: AbortSignal,
): Promise<http.IncomingMessage> {
  return new Promise((done, fail) => {
    signal.throwIfAborted();
    const sent = startRequest(env, endpoint, request).on("response", done).on("error", fail);
    const cancel = () => sent.destroy(signal.reason as Error);
    signal.addEventListener("abort", cancel);
    sent.on("close", () => signal.removeEventListener("abort", cancel));
  });
}
