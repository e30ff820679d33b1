import type { IncomingMessage, ServerResponse } from "node:http";
import type * as v from "valibot";
import type { Narrowing } from "../../hub/locate.ts";
import type { RunOptions, Runtime } from "../../runtime/runtime.ts";
import type { Grant, TokenScope } from "../../system/grant.ts";
import type { Host } from "../../system/host.ts";
import type { ErrorJson } from "../../system/run-errors.ts";
import type { RunQueue } from "../run-queue.ts";
import type { Shape, TypeOf } from "./schema.ts";

export interface Asked<Body, Query> {
  host: Host;
  /** The hubs that the request is about. */
  hubs: Narrowing;
  /** The name and the scopes of the token that asks. */
  grant: Grant;
  /** What stood for `{name}` or `{id}` in the path. */
  name: string;
  body: Body;
  query: Query;
}

export interface AskedOfRuntime<Body, Query> extends Asked<Body, Query> {
  runtime: Runtime;
  run: Pick<RunOptions, "traceparent"> & { signal: AbortSignal; grant: Grant };
  queue: RunQueue;
  /** For a route that reads a header, sets another status, or ends the response itself. */
  http: { request: IncomingMessage; search: URLSearchParams; response: ServerResponse };
  /** Turns the reply into server-sent events. What the route returns is then the last of them, as `end`. */
  emit: <Event extends { type: string }>(event: Event) => void;
}

export type Method = "GET" | "POST" | "PUT";

/** One row of the API, from which the routing, the OpenAPI document and the types of the app's client are made. */
interface Row<M, P, Body, Query, Reply> {
  id: string;
  method: M;
  path: P;
  summary: string;
  /** What a token needs for it, if less than `admin`. The handler then has to keep tokens apart, by `grant`. */
  scope?: TokenScope;
  body?: v.GenericSchema<unknown, Body>;
  /** The most that the body may have, if less than the daemon's limit. */
  bodyBytes?: number;
  /** Those that it reads, each with what it means. */
  headers?: Record<string, string>;
  /** What each status of a successful reply means, where that is not just 200. Such a route throws its failures. */
  statuses?: Record<number, string>;
  /** A number, a flag or a repeated key is read as its schema says. */
  query?: v.GenericSchema<unknown, Query>;
  /** Of a successful reply. */
  reply: Reply;
  /** It always answers with server-sent events, and `reply` describes the data of each. */
  isStream?: true;
}

type Answer<T> = T | Promise<T>;

/** Runs in the daemon, with its servers, skills and traces. It must not block for long, since the proxy runs there too. */
export interface RuntimeRoute<
  M = Method,
  P = string,
  Body = unknown,
  Query = unknown,
  Reply = Shape<object>,
> extends Row<M, P, Body, Query, Reply> {
  lane?: undefined;
  /** A reply with `error` gets that error's status. */
  handle(asked: AskedOfRuntime<Body, Query>): Answer<NoInfer<TypeOf<Reply>> | { error: ErrorJson }>;
}

/** `quick` is for what a user waits for between two keys, `read` for plans, bills and downloads, `write` for changes. */
export type Lane = "quick" | "read" | "write";

/** Reads or writes the hubs, in a process beside the daemon. Only what `reply` names leaves that process. */
export interface HubRoute<M = Method, P = string, Body = unknown, Query = unknown, Reply = Shape<object>> extends Row<
  M,
  P,
  Body,
  Query,
  Reply
> {
  lane: Lane;
  handle(asked: Asked<Body, Query>): Answer<NoInfer<TypeOf<Reply>>>;
}

export type Route = RuntimeRoute | HubRoute;

export const route = <
  M extends Method,
  const P extends string,
  Reply extends Shape,
  Body = undefined,
  Query = undefined,
>(
  row: RuntimeRoute<M, P, Body, Query, Reply>,
) => row;

export const hubRoute = <
  M extends Method,
  const P extends string,
  Reply extends Shape,
  Body = undefined,
  Query = undefined,
>(
  row: HubRoute<M, P, Body, Query, Reply>,
) => row;
