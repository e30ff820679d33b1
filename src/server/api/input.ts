import type { IncomingMessage } from "node:http";
import { type GenericSchema, object } from "valibot";
import { check, didYouMean, FieldError } from "../../hub/schema.ts";
import { readBody } from "../../models/proxy/body.ts";
import { tooDeep } from "../../system/edit/syntax.ts";
import { LoadoutError } from "../../system/errors.ts";
import { objectIn } from "../../system/json-lines.ts";
import { isBottomless } from "../../system/json-text.ts";
import { quoteLongIntegers } from "../../system/long-integers.ts";
import { RunError } from "../../system/run-errors.ts";
import { cached, type Fields, jsonIn } from "../../system/values.ts";
import { queryParameters } from "./openapi.ts";
import type { Route } from "./route.ts";

/** These say which hubs a request is about, on every route. */
const OF_EVERY_ROUTE = ["project", "scope"];
const NO_QUERY = object({});

function checked(schema: GenericSchema, fields: Fields): unknown {
  const known = Object.keys("entries" in schema ? (schema.entries as object) : {});
  const stranger = Object.keys(fields).find((key) => !known.includes(key));
  if (stranger !== undefined) throw new FieldError([], `unknown key "${stranger}"`, didYouMean(stranger, known));
  return check(schema, fields);
}

async function bodyOf(request: IncomingMessage, mostBytes?: number): Promise<Fields> {
  const text = (await readBody(request, mostBytes)).toString();
  if (isBottomless(text)) throw tooDeep();
  const body = objectIn(quoteLongIntegers(text) || "{}");
  if (!body) throw new LoadoutError("usage", "the request's body is not a JSON object");
  return body;
}

const knownTypes = new WeakMap<Route, Map<string, unknown>>();

const typesOf = (route: Route) =>
  cached(
    knownTypes,
    route,
    () => new Map(queryParameters(route).map(({ name, schema }) => [name, schema.type ?? "string"])),
  );

function queryOf(route: Route, search: URLSearchParams): Fields {
  const types = typesOf(route);
  const entries = [...search].flatMap(([key, value]) => {
    if (OF_EVERY_ROUTE.includes(key)) return [];
    const type = types.get(key);
    return [[key, type === "array" ? search.getAll(key) : type === "string" ? value : (jsonIn(value) ?? value)]];
  });
  return Object.fromEntries(entries) as Fields;
}

/** The request's body and query, as the route's schemas give them. */
export async function inputOf(route: Route, request: IncomingMessage, search: URLSearchParams) {
  try {
    // A mistyped `scope`, or a `dry_run` that does not exist, must not let a change to a hub go ahead.
    const query = route.query ?? (route.lane && NO_QUERY);
    return {
      query: query && checked(query, queryOf(route, search)),
      body: route.body && checked(route.body, await bodyOf(request, route.bodyBytes)),
    };
  } catch (error) {
    const isCallers = error instanceof LoadoutError && error.code === "invalid";
    throw isCallers ? new RunError("InvalidInputError", error.message, error.details) : error;
  }
}
