import type { IncomingMessage } from "node:http";
import { unescape } from "node:querystring";
import { locateHubs, type Narrowing } from "../../hub/locate.ts";
import { LoadoutError } from "../../system/errors.ts";
import { allows, type Grant } from "../../system/grant.ts";
import type { Host } from "../../system/host.ts";
import { type ErrorJson, errorJson, RunError } from "../../system/run-errors.ts";
import { lacksScope } from "../access.ts";
import type { HubWorkers } from "../hub-workers.ts";
import type { Runtimes } from "../runtimes.ts";
import { inputOf } from "./input.ts";
import type { AskedOfRuntime } from "./route.ts";
import { ROUTES } from "./routes.ts";
import { statusOf } from "./statuses.ts";

const MATCHERS = ROUTES.map((route) => ({
  route,
  // A prompt's name may hold a slash.
  pattern: new RegExp(`^${route.path.replace(".", "\\.").replace(/\{\w+\}/, "(.+)")}/?$`),
}));

export interface ApiRequest {
  request: IncomingMessage;
  url: URL;
  scope: Narrowing & { host: Host };
  grant: Grant;
  signal: AbortSignal;
  emit: AskedOfRuntime<unknown, unknown>["emit"];
}

/** `scope` narrows, and cannot widen what `--config` has fixed. */
function hubsOf({ host, global, project, config }: ApiRequest["scope"], scope: string | null): Narrowing {
  if (scope !== null && scope !== "user" && scope !== "project")
    throw new RunError("InvalidInputError", "scope should be user or project");
  if (scope === null) return { global, project, config };
  const isLeftOut =
    config === undefined ? (scope === "user" ? project : global) : locateHubs(host, { config })[0]!.scope !== scope;
  if (isLeftOut) throw new RunError("PermissionDeniedError", `Loadout was started without the ${scope} hub`);
  if (config !== undefined) return { config };
  return scope === "user" ? { global: true } : { project: true };
}

export async function serveApi(
  { runtimes, workers }: { runtimes: Runtimes; workers: HubWorkers },
  { request, url: { pathname, searchParams }, scope, grant, signal, emit }: ApiRequest,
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
    const needed = route.scope ?? "admin";
    if (!allows(grant, needed)) throw new RunError("PermissionDeniedError", lacksScope(grant, needed));
    const [host, hubs] = [scope.host, hubsOf(scope, searchParams.get("scope"))];
    const name = unescape(pattern.exec(pathname)![1] ?? "");
    const asked = { host, hubs, grant, name, ...(await inputOf(route, request, searchParams)) };
    if (route.lane) return await workers.run(route.lane, { route: route.id, asked }, signal);
    const run = { signal, grant, traceparent: request.headers.traceparent?.toString() };
    const reply: { error?: ErrorJson } = await runtimes.with(host, hubs, async (runtime) =>
      route.handle({ ...asked, runtime, run, emit }),
    );
    return { status: reply.error ? statusOf(reply.error) : 200, body: reply };
  } catch (thrown) {
    if (!(thrown instanceof LoadoutError)) throw thrown;
    const error = errorJson(thrown);
    return { status: statusOf(error), body: { error } };
  }
}
