import type { IncomingMessage } from "node:http";
import { unescape } from "node:querystring";
import type { Narrowing } from "../../hub/locate.ts";
import { check, didYouMean, FieldError } from "../../hub/schema.ts";
import { readBody } from "../../models/proxy/body.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { objectIn } from "../../system/json-lines.ts";
import { quoteLongIntegers } from "../../system/long-integers.ts";
import { type ErrorJson, errorJson, type ErrorType, RunError } from "../../system/run-errors.ts";
import type { Runtimes } from "../runtimes.ts";
import type { Asked, Route } from "./route.ts";
import { ROUTES } from "./routes.ts";

const STATUSES: Record<ErrorType, number> = {
  InvalidInputError: 400,
  MissingParameterError: 400,
  PermissionDeniedError: 403,
  NotFoundError: 404,
  TokenLimitExceededError: 413,
  LimitError: 413,
  ConfigError: 500,
  TemplateError: 500,
  SkillError: 500,
  MissingDependencyError: 500,
  MCPError: 502,
  APIError: 502,
  DependencyNotReadyError: 503,
  SkillTimeoutError: 504,
};

/** A limit that passes by itself is a queue's. */
const statusOf = ({ type, transient }: ErrorJson) => (type === "LimitError" && transient ? 429 : STATUSES[type]);

const MATCHERS = ROUTES.map((route) => ({
  route,
  // A prompt's name may hold a slash.
  pattern: new RegExp(`^${route.path.replace(".", "\\.").replace(/\{\w+\}/, "(.+)")}/?$`),
}));

async function bodyFor({ body: schema }: Route, request: IncomingMessage): Promise<unknown> {
  if (!schema) return undefined;
  try {
    const body = objectIn(quoteLongIntegers((await readBody(request)).toString()) || "{}");
    if (!body) throw new LoadoutError("usage", "the request's body is not a JSON object");
    const known = Object.keys("entries" in schema ? (schema.entries as object) : {});
    const stranger = Object.keys(body).find((key) => !known.includes(key));
    if (stranger !== undefined) throw new FieldError([], `unknown key "${stranger}"`, didYouMean(stranger, known));
    return check(schema, body);
  } catch (error) {
    const isCallers = error instanceof LoadoutError && error.code === "invalid";
    throw isCallers ? new RunError("InvalidInputError", error.message, error.details) : error;
  }
}

export interface ApiRequest {
  request: IncomingMessage;
  pathname: string;
  scope: Narrowing & { host: Host };
  signal: AbortSignal;
  emit: Asked<unknown>["emit"];
}

export async function serveApi(
  runtimes: Runtimes,
  { request, pathname, scope, signal, emit }: ApiRequest,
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
    const name = unescape(found.pattern.exec(pathname)![1] ?? "");
    const run = { signal, traceparent: request.headers.traceparent?.toString() };
    const body = await bodyFor(found.route, request);
    const reply: { error?: ErrorJson } = await runtimes.with(scope.host, scope, async (runtime) =>
      found.route.handle({ runtime, name, body, run, emit }),
    );
    return { status: reply.error ? statusOf(reply.error) : 200, body: reply };
  } catch (thrown) {
    if (!(thrown instanceof LoadoutError)) throw thrown;
    const error = errorJson(thrown);
    return { status: statusOf(error), body: { error } };
  }
}
