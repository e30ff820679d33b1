import { toJsonSchema } from "@valibot/to-json-schema";
import { type GenericSchema, is } from "valibot";
import { version } from "../../../package.json";
import { type Fields, groupBy, mapValues, omit } from "../../system/values.ts";
import type { Route } from "./route.ts";
import { COMPONENTS, SHAPES } from "./shapes.ts";

const json = (schema: Fields, type = "application/json") => ({ content: { [type]: { schema } } });

const PROJECT = {
  name: "project",
  in: "query",
  description: "The full path of the project whose hub is served beside the user's",
  schema: { type: "string" },
};

const SCOPE = {
  name: "scope",
  in: "query",
  description: "Only this hub, as with --global or --project",
  schema: { enum: ["user", "project"] },
};

const schemaOf = (schema: GenericSchema): Fields =>
  omit({ ...toJsonSchema(schema, { target: "draft-2020-12", typeMode: "output" }) }, ["$schema"]);

/** By name, each with its JSON Schema. */
export function queryParameters({ query }: Route) {
  const { properties = {}, required = [] } = (query ? schemaOf(query) : {}) as {
    properties?: Record<string, Fields>;
    required?: string[];
  };
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
}

function operationOf(route: Route, tag: string): Fields {
  const { id, path, summary, body, reply, isStream, headers = {}, statuses = { 200: "Done" } } = route;
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const inHeaders = Object.entries(headers).map(([name, description]) => ({
    name,
    in: "header",
    description,
    schema: { type: "string" },
  }));
  return {
    operationId: id,
    summary,
    tags: [tag],
    security: [{ token: [route.scope ?? "admin"] }],
    parameters: [...inPath, ...queryParameters(route), ...inHeaders, PROJECT, SCOPE],
    requestBody: body && { required: !is(body, {}), ...json(schemaOf(body)) },
    responses: {
      ...mapValues(statuses, (description, status) => ({
        description,
        ...(status !== "204" && json(reply, isStream && "text/event-stream")),
      })),
      default: { description: "Failed", ...json(SHAPES.failure) },
    },
  };
}

export function openApi(groups: Record<string, Route[]>): Fields {
  const tagged = Object.entries(groups).flatMap(([tag, routes]) => routes.map((route) => ({ route, tag })));
  const paths = [...groupBy(tagged, ({ route }) => route.path)].map(([path, alike]) => [
    path,
    Object.fromEntries(alike.map(({ route, tag }) => [route.method.toLowerCase(), operationOf(route, tag)])),
  ]);
  return {
    openapi: "3.1.0",
    info: { title: "Loadout", version },
    security: [{ token: [] }],
    paths: Object.fromEntries(paths),
    components: { schemas: COMPONENTS, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}
