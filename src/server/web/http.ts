import type { IncomingMessage, ServerResponse } from "node:http";
import { isAbsolute } from "node:path";
import { unescape } from "node:querystring";
import { toNodeHandler } from "@modelcontextprotocol/node";
import type { Narrowing } from "../../hub/locate.ts";
import { asToolId } from "../../hub/tool-rows.ts";
import { rosterOf } from "../../mcp/roster.ts";
import type { Pool } from "../../mcp/upstream/pool.ts";
import { confinedTo, type Grant, hostFor, OWNER } from "../../system/grant.ts";
import type { Host } from "../../system/host.ts";
import { LIMITS } from "../../system/limits.ts";
import { fileAt } from "../../system/looking.ts";
import { BUILT_IN } from "../../targets/catalogue.ts";
import { offeredTokens, type Refusal } from "./access.ts";
import type { Doorman } from "./doorman.ts";
import type { Flight, Flights } from "./flights.ts";
import type { HubWorkers } from "../hub-workers.ts";
import type { HttpScope, McpOverHttp } from "./mcp-http.ts";
import type { Metrics } from "../metrics/metrics.ts";
import { MODEL_ROUTES, modelAddress } from "./model-address.ts";
import type { ModelRoutes } from "./model-routes.ts";
import { isForPage, servePage } from "./page.ts";
import { isForApi, refuse, send, sendEvent } from "./replies.ts";
import type { RunQueue } from "../run-queue.ts";
import type { Runtimes } from "../runtimes.ts";
import { skillServer } from "../skill-server.ts";
import type { Visitor, Visits } from "../visits.ts";

export interface HttpOptions {
  host: Host;
  narrowing: Narrowing;
  doorman: Doorman;
  flights: Flights;
  pool: Pool;
  mcp: McpOverHttp;
  models: ModelRoutes;
  metrics: Metrics;
  runtimes: Runtimes;
  workers: HubWorkers;
  queue: RunQueue;
  visits: Visits;
}

const MCP_ROUTE = /^\/mcp(?:\/([^/]+))?\/?$/;

/** The hubs that a request is about. */
function scopeOf({ host, narrowing }: Visitor, grant: Grant, query: URLSearchParams): HttpScope | Refusal {
  // Another project has servers and files of its own, and leaving a hub out would drop its denies.
  if (confinedTo(grant) !== undefined && (query.has("project") || query.has("scope")))
    return { status: 403, message: "project and scope need a token with the admin scope" };
  const cwd = query.get("project") ?? host.cwd;
  if (!isAbsolute(cwd) || !fileAt(cwd)?.isDirectory())
    return { status: 400, message: "project should be the full path of a folder" };
  const targets = query.getAll("target").map((name) => BUILT_IN.resolve(name) ?? asToolId(name));
  return { ...narrowing, host: hostFor({ ...host, cwd }, grant), names: BUILT_IN, targets };
}

async function answerApi(options: HttpOptions, flight: Flight, url: URL, visitor: Visitor): Promise<Refusal | void> {
  const { request, response, grant = OWNER } = flight;
  const left = new AbortController();
  response.on("close", () => response.writableFinished || left.abort("the caller left"));
  const { routeAt, serveApi } = await import("../api/serve.ts");
  const route = routeAt(request.method, url.pathname);
  flight.isEndless = route?.isStream;
  // Whoever may read the list of routes may learn that this is none.
  const needed = route ? (route.scope ?? "admin") : "runs";
  const scope = options.doorman.permit(flight, needed) ?? scopeOf(visitor, grant, url.searchParams);
  if ("status" in scope) return scope;
  const { status, body, headers } = await serveApi(options, {
    request,
    response,
    url,
    scope,
    grant,
    signal: left.signal,
    emit: (event) => sendEvent(response, event),
  });
  if (!response.headersSent) return send(response, status, body, { "cache-control": "no-store", ...headers });
  sendEvent(response, { type: "end", ...body });
  response.end();
}

async function answerMcp(options: HttpOptions, flight: Flight, url: URL): Promise<Refusal | void> {
  const { request, response, grant = OWNER } = flight;
  const hubs = options.doorman.permit(flight, "mcp") ?? scopeOf(options, grant, url.searchParams);
  if ("status" in hubs) return hubs;
  const name = MCP_ROUTE.exec(url.pathname)![1];
  const scope = { ...hubs, only: name && unescape(name), grant };
  const isNew = request.headers["mcp-session-id"] === undefined;
  if (isNew && name && !rosterOf(scope.host, scope).servers.some((served) => served.name === scope.only))
    return { status: 404, message: `No server named ${scope.only} is on here` };

  const done = new AbortController();
  // After the SDK's own listener, which tells a hang-up from an end.
  response.on("close", () => setImmediate(() => done.abort()));
  const fetch = (web: Request) =>
    options.mcp.fetch(web, { ...scope, skills: skillServer(options.runtimes, scope) }, flight, done.signal);
  await toNodeHandler({ fetch }, { maxRequestBodySize: LIMITS.mcpMessageBytes })(request, response);
}

function kindOf({ request, isOutside }: Flight, { pathname }: URL): Flight["kind"] {
  if (isForApi(request)) return "api";
  if (MCP_ROUTE.test(pathname)) return "mcp";
  if (pathname === "/health") return "health";
  if (pathname === "/metrics") return "metrics";
  return !isOutside && isForPage(request.method, pathname) ? "page" : "other";
}

async function answer(options: HttpOptions, flight: Flight): Promise<Refusal | void> {
  const { doorman, visits } = options;
  const { request, response, isOutside } = flight;
  const url = URL.canParse(request.url ?? "/", "http://localhost") && new URL(request.url ?? "/", "http://localhost");
  if (!url) return { status: 400, message: "That is no address" };
  const kind = (flight.kind = kindOf(flight, url));
  // A load balancer calls it by whatever name it likes.
  const misaddressed = kind === "health" && isOutside ? undefined : doorman.misaddressed(flight);
  if (misaddressed) return misaddressed;
  if (kind === "health")
    return doorman.isDraining ? send(response, 503, { status: "draining" }) : send(response, 200, { status: "ok" });
  if (kind === "page") return servePage(options.host, visits, url, response);
  const visitor = kind === "api" && !isOutside ? visits.holderOf(offeredTokens(request)) : undefined;
  if (visitor) flight.grant = OWNER;
  const unknown = visitor ? undefined : doorman.identify(flight);
  if (unknown) return unknown;
  if (kind === "api") return answerApi(options, flight, url, visitor ?? options);
  if (kind === "mcp") return answerMcp(options, flight, url);
  if (kind === "metrics") return doorman.permit(flight, "metrics") ?? options.metrics.send(response);
  return { status: 404, message: `No such route. MCP is at /mcp, and skills and prompts at /api. ${MODEL_ROUTES}` };
}

/** The daemon's routes. */
export function serveHttp(
  options: HttpOptions,
  request: IncomingMessage,
  response: ServerResponse,
  isOutside: boolean,
): void {
  const { doorman, flights, models } = options;
  const address = modelAddress(request);
  const flight: Flight = {
    request,
    response,
    kind: address ? "proxy" : "other",
    isOutside,
    startedAt: performance.now(),
  };
  flights.add(flight);
  if (address) {
    const refusal =
      doorman.misaddressed(flight) ?? doorman.identify(flight, address.key) ?? doorman.permit(flight, "proxy");
    return models.handle(address, request, response, refusal ?? flight.grant!);
  }
  answer(options, flight).then(
    (refusal) => refusal && refuse(response, refusal),
    (error: unknown) => {
      options.pool.log(`a request failed: ${String(error)}`);
      if (response.headersSent) response.destroy();
      else refuse(response, { status: 500, message: "The request failed; see `loadout logs`" });
    },
  );
}
