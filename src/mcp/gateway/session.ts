import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type JSONRPCRequest,
  LOG_LEVEL_META_KEY,
  Server,
  type ServerCapabilities,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { version } from "../../../package.json";
import { GATEWAY } from "../../hub/exposure.ts";
import { explain } from "../../system/errors.ts";
import { asMap, asText, defined, type Fields, nonEmpty, omit, valueAt } from "../../system/values.ts";
import { gatewayInstructions } from "../present.ts";
import { type Call, wantsLog } from "../upstream/call.ts";
import { AS_IT_IS, type Message } from "../upstream/connection.ts";
import type { Pool } from "../upstream/pool.ts";
import { LOGGED, UPDATED } from "../upstream/notices.ts";
import { Gateway, type Scope } from "./gateway.ts";
import { gather } from "./gather.ts";
import { Parking } from "./parking.ts";
import { type Project, Router } from "./router.ts";

/** The greeting carries the servers' instructions, and waits this long for those that were never listed. */
const GREETING_MS = 3000;
/** People take their time over a form. */
const ANSWER_MS = 10 * 60_000;
const DEFAULT_LOG_LEVEL = "info";

/** One client's gateway, as the SDK's transports serve it. */
export class Session {
  readonly gateway: Gateway;
  readonly #router: Router;
  readonly #parking = new Parking();
  /** For each URI, how many of a modern client's streams follow it. */
  readonly #followed = new Map<string, number>();
  #logLevel = DEFAULT_LOG_LEVEL;
  #greeted: Promise<unknown> | undefined;

  constructor(pool: Pool, scope: Scope) {
    this.gateway = new Gateway(pool, scope);
    this.#router = new Router(this.gateway);
    for (const { fault } of this.gateway.members) if (fault) pool.log(explain(fault));
  }

  /** Hands on what the servers say outside any call. */
  listen(send: (notification: Message) => void): void {
    this.gateway.listener = (notification, from) => {
      const { method, params } = notification;
      if (method === LOGGED && (this.gateway.era === "modern" || !wantsLog(this.#logLevel, params?.level))) return;
      const uri = method === UPDATED && from && this.#router.resources.asSubscribed(from.name, asText(params?.uri));
      send(uri ? { method, params: { ...params, uri } } : notification);
    };
  }

  /** For a modern client's `subscriptions/listen`. Returns the function that ends it. */
  follow(params: unknown): () => void {
    const named = valueAt(params, ["notifications", "resourceSubscriptions"]);
    const uris = Array.isArray(named) ? named.map(asText) : [];
    const count = (uri: string, change: number) =>
      this.#followed.set(uri, (this.#followed.get(uri) ?? 0) + change).get(uri);
    const { resources } = this.#router;
    const subscribed = Promise.allSettled(uris.map(async (uri) => count(uri, 1) === 1 && resources.subscribe(uri)));
    const drop = async (uri: string) =>
      count(uri, -1) === 0 && this.#followed.delete(uri) && resources.unsubscribe(uri);
    return () => void subscribed.then(() => Promise.allSettled(uris.map(drop)));
  }

  /** A modern client over HTTP gets a new one for each request, and `isShared` says that it may be anyone's. */
  async server(isShared = false): Promise<Server> {
    const { only } = this.gateway.scope;
    const listed = () =>
      this.gateway.members.filter(({ served }) => only !== undefined || served.exposure === "gateway");
    await (this.#greeted ??= gather(listed(), (upstream) => upstream.listing(), { patience: GREETING_MS }));
    const known = this.gateway.members.map(({ served, upstream }) => ({ served, listing: upstream?.known }));
    // Some clients add tools of their own for resources, which then cost tokens.
    const hasResources =
      known.some(({ listing }) => listing?.capabilities.resources) ||
      listed().some(({ upstream }) => upstream && !upstream.known);
    const capabilities: ServerCapabilities = {
      tools: { listChanged: true },
      prompts: { listChanged: true },
      ...(hasResources && { resources: { listChanged: true, subscribe: true } }),
      completions: {},
      logging: {},
    };
    const instructions = only === undefined ? gatewayInstructions(known) : known[0]?.listing?.instructions;
    const server = new Server({ name: only ?? GATEWAY, version }, { capabilities, instructions });
    server.setRequestHandler("logging/setLevel", ({ params }) => {
      this.#logLevel = params.level;
      return {};
    });
    const project: Project = (result, schema) =>
      server.projectCallToolResult(result as CallToolResult, schema as Fields | undefined);
    const handle = ({ method, params }: JSONRPCRequest, context: ServerContext) => {
      const meta = nonEmpty(omit(params?._meta ?? {}, ["progressToken"]));
      // Tasks are not declared, so a client that asks for one gets the result itself.
      const message = { method, params: defined({ ...params, _meta: meta, task: undefined }) };
      const call = this.#callOf(server, context, isShared);
      const start = (one: Call) => this.#router.handle(message, one, project);
      return call.retry ? this.#parking.run(message, call, start) : start(call);
    };
    // As middleware, since the SDK parses a handler's result again, and drops what it does not know.
    for (const method of this.#router.methods) server.use(method, handle);
    return server;
  }

  #callOf(server: Server, { mcpReq }: ServerContext, isShared: boolean): Call {
    const isModern = this.gateway.era === "modern";
    const declared = isModern
      ? valueAt(mcpReq.envelope, [CLIENT_CAPABILITIES_META_KEY])
      : server.getClientCapabilities();
    const notify = (notification: Message) => void mcpReq.notify(notification).catch(() => {});
    const progressToken = mcpReq._meta?.progressToken;
    const onProgress = (progress: Fields) =>
      notify({ method: "notifications/progress", params: { ...progress, progressToken } });
    return {
      client: isShared ? server : this,
      capabilities: asMap(declared),
      folder: this.gateway.folder,
      signal: mcpReq.signal,
      logLevel: isModern ? (valueAt(mcpReq.envelope, [LOG_LEVEL_META_KEY]) as string | undefined) : this.#logLevel,
      retry: isModern ? { inputResponses: mcpReq.inputResponses, requestState: mcpReq.requestState() } : undefined,
      ask: (request, signal) =>
        mcpReq.send(request, AS_IT_IS, { signal: AbortSignal.any([signal, mcpReq.signal]), timeout: ANSWER_MS }),
      notify,
      onProgress: progressToken === undefined ? undefined : onProgress,
    };
  }

  close(): void {
    this.#parking.close();
    this.#router.skills.close();
    this.gateway.close();
  }
}
