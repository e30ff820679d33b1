import type { IncomingMessage, ServerResponse } from "node:http";
import { unescape } from "node:querystring";
import type { Narrowing } from "../../hub/locate.ts";
import { KeyReused } from "../../queue/runs.ts";
import type { Grant } from "../../system/grant.ts";
import type { Host } from "../../system/host.ts";
import { type ErrorJson, errorJson, RunError } from "../../system/run-errors.ts";
import type { HubWorkers } from "../hub-workers.ts";
import { hubsOf } from "../hubs-of.ts";
import type { RunQueue } from "../run-queue.ts";
import type { Runtimes } from "../runtimes.ts";
import { inputOf } from "./input.ts";
import type { AskedOfRuntime } from "./route.ts";
import { ROUTES } from "./routes.ts";
import { expectedFailure, statusOf } from "./statuses.ts";

const RETRY_SECONDS = "2";

const MATCHERS = ROUTES.map((route) => ({
  route,
  // A prompt's name may hold a slash.
  pattern: new RegExp(`^${route.path.replace(".", "\\.").replace(/\{\w+\}/, "(.+)")}/?$`),
}));

export const routeAt = (method: string | undefined, pathname: string) =>
  MATCHERS.find(({ route, pattern }) => route.method === method && pattern.test(pathname))?.route;

export interface ApiRequest {
  request: IncomingMessage;
  response: ServerResponse;
  url: URL;
  scope: Narrowing & { host: Host };
  /** It has the scope that the route needs. */
  grant: Grant;
  signal: AbortSignal;
  emit: AskedOfRuntime<unknown, unknown>["emit"];
}

export async function serveApi(
  { runtimes, workers, queue }: { runtimes: Runtimes; workers: HubWorkers; queue: RunQueue },
  { request, response, url: { pathname, searchParams }, scope, grant, signal, emit }: ApiRequest,
): Promise<{ status: number; body: object; headers?: object }> {
  const matching = MATCHERS.filter(({ pattern }) => pattern.test(pathname));
  const found = matching.find(({ route }) => route.method === request.method);
  const allow = matching.map(({ route }) => route.method).join(", ");
  if (allow && !found) {
    const error: ErrorJson = { type: "InvalidInputError", message: `this route takes ${allow}` };
    return { status: 405, body: { error }, headers: { allow } };
  }
  try {
    if (!found) throw new RunError("NotFoundError", "no such route", { hint: "/api/openapi.json lists them." });
    const { route, pattern } = found;
    const [host, hubs] = [scope.host, hubsOf(scope, searchParams.get("scope"))];
    const name = unescape(pattern.exec(pathname)![1] ?? "");
    const asked = { host, hubs, grant, name, ...(await inputOf(route, request, searchParams)) };
    if (route.lane) return await workers.run(route.lane, { route: route.id, asked }, signal);
    const run = { signal, grant, traceparent: request.headers.traceparent?.toString() };
    const reply: { error?: ErrorJson } = await runtimes.with(host, hubs, async (runtime) =>
      route.handle({ ...asked, runtime, run, emit, queue, http: { request, search: searchParams, response } }),
    );
    // A queued run that has failed holds an `error`, and is no failure of the request for it.
    return { status: reply.error && !route.statuses ? statusOf(reply.error) : response.statusCode, body: reply };
  } catch (thrown) {
    const expected = expectedFailure(thrown);
    if (!expected) throw thrown;
    const error = errorJson(expected);
    const status = thrown instanceof KeyReused ? 409 : statusOf(error);
    return { status, body: { error }, headers: error.transient ? { "retry-after": RETRY_SECONDS } : undefined };
  }
}
