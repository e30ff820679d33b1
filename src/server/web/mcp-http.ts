import { randomUUID } from "node:crypto";
import {
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import type { Scope } from "../../mcp/gateway/gateway.ts";
import { Session } from "../../mcp/gateway/session.ts";
import type { Pool } from "../../mcp/upstream/pool.ts";
import { changeNotice, UPDATED } from "../../mcp/upstream/notices.ts";
import { type Grant, OWNER } from "../../system/grant.ts";
import { isBottomless } from "../../system/json-text.ts";
import { LIMITS } from "../../system/limits.ts";
import { asText, cached, jsonIn, valueAt } from "../../system/values.ts";
import { STOPPING } from "./access.ts";
import { Expiring } from "../expiring.ts";
import type { Flight } from "./flights.ts";
import { headersOf, rpcRefusal } from "./replies.ts";

const IDLE_MS = 30 * 60_000;
const MOST_SESSIONS = 200;
/** Node holds on to a request's signal until the request is gone, so a listener that stays keeps both for ever. */
const ONCE = { once: true };
const SIZE = { maxRequestBodySize: LIMITS.mcpMessageBytes };

export type HttpScope = Omit<Scope, "era" | "session">;

const rpcError = (status: number, message: string) => Response.json(rpcRefusal(message), { status });

interface Endpoint {
  fetch(request: Request, parsedBody: unknown, done: AbortSignal): Promise<Response>;
  close(): void;
}

/** The modern era has no sessions, so all who use one address and one token share a gateway. */
function modernEndpoint(session: Session): Endpoint {
  const handler = createMcpHandler(() => session.server(true), { legacy: "reject", ...SIZE });
  const { notify } = handler;
  session.listen(({ method, params }) => {
    if (method === UPDATED) notify.resourceUpdated(asText(params?.uri));
    else if (method === changeNotice("tools").method) notify.toolsChanged();
    else if (method === changeNotice("prompts").method) notify.promptsChanged();
    else if (method === changeNotice("resources").method) notify.resourcesChanged();
  });
  return {
    fetch(request, parsedBody, done) {
      if (valueAt(parsedBody, ["method"]) === "subscriptions/listen")
        done.addEventListener("abort", session.follow(valueAt(parsedBody, ["params"])), ONCE);
      return handler.fetch(request, { parsedBody });
    },
    close() {
      void handler.close();
      session.close();
    },
  };
}

function legacyEndpoint(session: Session, id: string, onEnded: () => void): Endpoint {
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: () => id,
    onsessionclosed: onEnded,
    ...SIZE,
  });
  const connected = session.server().then((server) => {
    server.oninitialized = () =>
      session.listen((notification) => void server.notification(notification).catch(() => {}));
    return server.connect(transport);
  });
  return {
    async fetch(request, parsedBody, done) {
      await connected;
      const requestId = valueAt(parsedBody, ["method"]) === undefined ? undefined : valueAt(parsedBody, ["id"]);
      // No stream can be resumed here, so a client that hangs up has given up the call.
      const cancel = () =>
        transport.onmessage?.({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });
      if (requestId !== undefined) done.addEventListener("abort", () => request.signal.aborted && cancel(), ONCE);
      return transport.handleRequest(request, { parsedBody });
    },
    close() {
      void transport.close();
      session.close();
    },
  };
}

/** MCP over Streamable HTTP, in both eras. */
export class McpOverHttp {
  readonly #pool: Pool;
  readonly #isDraining: () => boolean;
  /** By token, so that none can use another's sessions, or crowd them out. */
  readonly #endpoints = new Map<Grant, Expiring<Endpoint>>();

  constructor(pool: Pool, isDraining: () => boolean) {
    this.#pool = pool;
    this.#isDraining = isDraining;
  }

  endSessionsOf(grant: Grant): void {
    this.#endpoints.get(grant)?.clear();
    this.#endpoints.delete(grant);
  }

  /** `done` is aborted when the response has ended, in whatever way. */
  async fetch(request: Request, scope: HttpScope, flight: Flight, done: AbortSignal): Promise<Response> {
    const { pathname, search } = new URL(request.url);
    const address = pathname + search;
    const text =
      request.method === "POST"
        ? await request
            .clone()
            .text()
            .catch(() => "")
        : "";
    if (isBottomless(text)) return rpcError(400, `The request is nested more than ${LIMITS.valueDepth} levels deep`);
    const body = jsonIn(text);
    const method = valueAt(body, ["method"]);
    flight.isEndless = request.method === "GET" || method === "subscriptions/listen";
    const asksAnew = flight.isEndless || (method !== undefined && valueAt(body, ["id"]) !== undefined);
    if (asksAnew && this.#isDraining())
      return Response.json(rpcRefusal(STOPPING.message), { status: STOPPING.status, headers: headersOf(STOPPING) });
    const { grant = OWNER } = scope;
    const endpoints = cached(this.#endpoints, grant, () => new Expiring<Endpoint>(IDLE_MS, MOST_SESSIONS));
    const open = (era: Scope["era"], session: string) => new Session(this.#pool, { ...scope, era, session });
    if (!(await isLegacyRequest(request, body, SIZE)))
      return endpoints
        .use(address, done, () => modernEndpoint(open("modern", grant.name ? `${grant.name} ${address}` : address)))
        .fetch(request, body, done);

    const id = request.headers.get("mcp-session-id");
    if (id !== null) {
      const endpoint = endpoints.use(`${id} ${address}`, done);
      return endpoint ? endpoint.fetch(request, body, done) : rpcError(404, "Session not found");
    }
    if (!isInitializeRequest(body)) return rpcError(400, "Start with initialize, and then send its Mcp-Session-Id");
    const fresh = randomUUID();
    const key = `${fresh} ${address}`;
    const make = () => legacyEndpoint(open("legacy", fresh), fresh, () => endpoints.delete(key));
    return endpoints.use(key, done, make).fetch(request, body, done);
  }
}
