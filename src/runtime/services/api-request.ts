import type { HttpRequest as Outgoing } from "../../models/calling/send.ts";
import type { Line } from "../../models/calling/line.ts";
import { inMegabytes, LIMITS } from "../../system/limits.ts";
import { invalidInput, RunError } from "../../system/run-errors.ts";
import { type Run, warn } from "../../system/run.ts";
import type { HttpRequest } from "../types.ts";

// Turns what a skill asks for into a request that can only go below the provider's base, with the provider's key.

const METHODS = ["GET", "HEAD", "OPTIONS", "PUT", "DELETE", "POST", "PATCH"];
const READS = ["GET", "HEAD"];
/** They frame the message, or have a server or a relay take it for one to another place or of another method. */
const NOT_A_SKILLS =
  /^(?:host|connection|keep-alive|upgrade|te|trailer|expect|transfer-encoding|content-(?:length|encoding)|accept-encoding|traceparent|forwarded|proxy-.*|x-forwarded-.*|x-(?:original|rewrite)-ur[il]|x-(?:http-)?method(?:-override)?)$/;
const CREDENTIAL = /^(?:authorization|(?:x-(?:goog-)?)?api-key)$/;
/** Some servers decode a path twice, take a backslash for a slash, or drop what follows a semicolon. */
const CLIMBS = /(?:^|[/\\]|%(?:25)*(?:2f|5c))(?:\.|%(?:25)*2e){2}(?:$|[/\\;%\s])/i;

function targetOf({ provider: { name }, endpoint }: Line, { path: typed = "", params = {} }: HttpRequest): string {
  // A link to the next page comes as a whole address.
  const rest = typed.startsWith(endpoint.base) ? typed.slice(endpoint.base.length) : "x";
  const [, path = "", search = ""] = /^([^?#]*)([^#]*)/.exec(/^(?:[/?]|$)/.test(rest) ? rest : typed)!;
  if (/^(?:[a-z][\w+.-]*:)?[/\\]{2}|\p{Cc}/iu.test(path) || CLIMBS.test(path))
    throw new RunError("PermissionDeniedError", `this path does not stay below the base_url of api/${name}`, {
      hint: "Give a path such as /items/1, with no host and no `..` in it.",
    });
  const url = new URL(`http://base${path.startsWith("/") ? "" : "/"}${path}${search}`);
  const added = new URLSearchParams();
  for (const [key, values] of Object.entries(params))
    for (const value of [values].flat().filter((one) => one !== null && one !== undefined))
      added.append(key, typeof value === "string" ? value : JSON.stringify(value));
  const fixed = [...new URLSearchParams(endpoint.query).keys()];
  const clash = [...url.searchParams.keys(), ...added.keys()].find((key) => fixed.includes(key));
  if (clash !== undefined) throw invalidInput(`the base_url of api/${name} sets the parameter ${clash} already`);
  const query = [url.search.slice(1), added.toString()].filter(Boolean).join("&");
  const isBase = path === "" && new URL(endpoint.base).pathname !== "/";
  return (isBase ? "" : url.pathname) + (query && `?${query}`);
}

function headersOf({ provider, endpoint }: Line, { headers = {} }: HttpRequest, run: Run): Record<string, string> {
  const kept = Object.entries(headers).flatMap(([typed, value]): [string, string][] => {
    const name = typed.toLowerCase();
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^\t\x20-\x7e]/.test(value))
      throw invalidInput(`the header ${JSON.stringify(typed)} cannot be sent`, "Use ASCII, with no line break.");
    const spelt = name.replaceAll("_", "-");
    const isTaken = Object.hasOwn(endpoint.headers, spelt) || (endpoint.key !== undefined && CREDENTIAL.test(spelt));
    if (!isTaken && !NOT_A_SKILLS.test(spelt)) return [[name, value]];
    warn(run, `the header ${name} was not sent to api/${provider.name}, since a skill cannot set it`);
    return [];
  });
  return Object.fromEntries(kept);
}

export function outgoingOf(line: Line, request: HttpRequest, run: Run): Outgoing & { method: string } {
  const { name, connection } = line.provider;
  const { json, text } = request;
  if (json !== undefined && text !== undefined) throw invalidInput("a request has either json or text, not both");
  const body = json === undefined ? text : JSON.stringify(json);
  const method = request.method?.toUpperCase() ?? (body === undefined ? "GET" : "POST");
  if (!METHODS.includes(method))
    throw invalidInput(`${method} is no method here`, `Use one of: ${METHODS.join(", ")}.`);
  if (connection.type !== "http" && !READS.includes(method))
    throw new RunError("PermissionDeniedError", `api/${name} serves models, so a plain request to it can only read`, {
      hint: "Call a model with chat.completions.create, which counts and compacts. For other routes, add a provider of type http.",
    });
  if (body !== undefined && READS.includes(method)) throw invalidInput(`a ${method} request has no body`);
  if (body !== undefined && Buffer.byteLength(body) > LIMITS.apiMessageBytes)
    throw new RunError("LimitError", `a request to api/${name} may hold up to ${inMegabytes(LIMITS.apiMessageBytes)}`);
  const headers = {
    ...(text !== undefined && { "content-type": "text/plain; charset=utf-8" }),
    ...headersOf(line, request, run),
  };
  return { method, path: targetOf(line, request), headers, body: body === undefined ? undefined : [body] };
}
