import { statSync } from "node:fs";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { isAbsolute } from "node:path";
import { unescape } from "node:querystring";
import { toNodeHandler } from "@modelcontextprotocol/node";
import type { Narrowing } from "../hub/locate.ts";
import { asToolId } from "../hub/tool-rows.ts";
import { rosterOf } from "../mcp/roster.ts";
import type { Pool } from "../mcp/upstream/pool.ts";
import { namedFrame } from "../models/wire/writing.ts";
import { attempt } from "../system/errors.ts";
import { OWNER } from "../system/grant.ts";
import type { Host } from "../system/host.ts";
import { LIMITS } from "../system/limits.ts";
import type { ErrorType } from "../system/run-errors.ts";
import { BUILT_IN } from "../targets/catalogue.ts";
import { holdsToken, isLocal, NOT_LOCAL, offeredTokens } from "./access.ts";
import type { HubWorkers } from "./hub-workers.ts";
import { type HttpScope, McpOverHttp, refusalBody } from "./mcp-http.ts";
import { MODEL_ROUTES } from "./model-address.ts";
import type { ModelRoutes } from "./model-routes.ts";
import { isForPage, servePage } from "./page.ts";
import type { RunQueue } from "./run-queue.ts";
import type { Runtimes } from "./runtimes.ts";
import { skillServer } from "./skill-server.ts";
import type { Visitor, Visits } from "./visits.ts";

export interface HttpOptions {
  host: Host;
  narrowing: Narrowing;
  token: string;
  pool: Pool;
  models: ModelRoutes;
  runtimes: Runtimes;
  workers: HubWorkers;
  queue: RunQueue;
  visits: Visits;
}

const MCP_ROUTE = /^\/mcp(?:\/([^/]+))?\/?$/;

function send(response: ServerResponse, status: number, body: object, headers: object = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function sendEvent(response: ServerResponse, event: { type: string }): void {
  if (!response.headersSent)
    response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store" });
  // A caller that does not read would otherwise have the whole run held for it.
  if (response.writableLength > LIMITS.modelMessageBytes) response.destroy();
  else response.write(namedFrame(event));
}

const isForApi = (request: IncomingMessage) => /^\/api(?:[/?]|$)/.test(request.url ?? "");

function refuse(response: ServerResponse, status: number, message: string, headers?: object): void {
  const type: ErrorType =
    status === 400 ? "InvalidInputError" : status === 500 ? "SkillError" : "PermissionDeniedError";
  send(response, status, isForApi(response.req) ? { error: { type, message } } : refusalBody(message), headers);
}

/** Gives the reason where the address names no scope. */
function scopeOf({ host, narrowing }: Visitor, query: URLSearchParams, only: string | undefined): HttpScope | string {
  const cwd = query.get("project") ?? host.cwd;
  if (!isAbsolute(cwd) || cwd.includes("\0") || !attempt([], cwd, () => statSync(cwd).isDirectory()))
    return "project should be the full path of a folder";
  const targets = query.getAll("target").map((name) => BUILT_IN.resolve(name) ?? asToolId(name));
  return { ...narrowing, host: { ...host, cwd }, names: BUILT_IN, targets, only };
}

/** The daemon's routes. */
export function httpRoutes(options: HttpOptions): RequestListener {
  const mcp = new McpOverHttp(options.pool);
  const handle = async (request: IncomingMessage, response: ServerResponse) => {
    if (options.models.handle(request, response)) return;
    if (!isLocal(request)) return refuse(response, 403, NOT_LOCAL);
    const url = new URL(request.url ?? "/", "http://localhost");
    const { pathname, searchParams } = url;
    if (pathname === "/health") return send(response, 200, { status: "ok" });
    if (isForPage(request.method, pathname)) return servePage(options.host, options.visits, url, response);
    const offered = offeredTokens(request);
    const visitor = isForApi(request) ? options.visits.holderOf(offered) : undefined;
    if (!visitor && !holdsToken(offered, options.token))
      return refuse(response, 401, "Send the daemon's token, as Authorization: Bearer TOKEN", {
        "www-authenticate": "Bearer",
      });
    const [isMcp, name] = MCP_ROUTE.exec(pathname) ?? [];
    if (!isMcp && !isForApi(request))
      return refuse(response, 404, `No such route. MCP is at /mcp, and skills and prompts at /api. ${MODEL_ROUTES}`);
    const scope = scopeOf(visitor ?? options, searchParams, name && unescape(name));
    if (typeof scope === "string") return refuse(response, 400, scope);
    if (!isMcp) {
      const left = new AbortController();
      response.on("close", () => response.writableFinished || left.abort("the caller left"));
      const { serveApi } = await import("./api/serve.ts");
      const { status, body, headers } = await serveApi(options, {
        request,
        response,
        url,
        scope,
        grant: OWNER,
        signal: left.signal,
        emit: (event) => sendEvent(response, event),
      });
      if (response.writableEnded) return;
      if (!response.headersSent) return send(response, status, body, { "cache-control": "no-store", ...headers });
      sendEvent(response, { type: "end", ...body });
      return void response.end();
    }
    const isNew = request.headers["mcp-session-id"] === undefined;
    if (isNew && name && !rosterOf(scope.host, scope).servers.some((served) => served.name === scope.only))
      return refuse(response, 404, `No server named ${scope.only} is on here`);

    const done = new AbortController();
    // After the SDK's own listener, which tells a hang-up from an end.
    response.on("close", () => setImmediate(() => done.abort()));
    const fetch = (web: Request) =>
      mcp.fetch(web, { ...scope, skills: skillServer(options.runtimes, scope) }, done.signal);
    await toNodeHandler({ fetch }, { maxRequestBodySize: LIMITS.mcpMessageBytes })(request, response);
  };
  return (request, response) =>
    void handle(request, response).catch((error: unknown) => {
      options.pool.log(`a request failed: ${String(error)}`);
      if (response.headersSent) response.destroy();
      else refuse(response, 500, "The request failed; see `loadout logs`");
    });
}
