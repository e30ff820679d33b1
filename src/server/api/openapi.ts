import { toJsonSchema } from "@valibot/to-json-schema";
import { version } from "../../../package.json";
import { type Fields, groupBy, omit } from "../../system/values.ts";
import type { Route } from "./route.ts";
import { COMPONENTS, SHAPES } from "./shapes.ts";

const json = (schema: Fields) => ({ content: { "application/json": { schema } } });

const PROJECT = {
  name: "project",
  in: "query",
  description: "The full path of the project whose hub is served beside the user's",
  schema: { type: "string" },
};

function operationOf({ id, path, summary, body, reply }: Route): Fields {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  return {
    operationId: id,
    summary,
    parameters: [...inPath, PROJECT],
    requestBody:
      body && json(omit({ ...toJsonSchema(body, { target: "draft-2020-12", typeMode: "output" }) }, ["$schema"])),
    responses: {
      200: { description: "Done", ...json(reply) },
      default: { description: "Failed", ...json(SHAPES.failure) },
    },
  };
}

export function openApi(routes: Route[]): Fields {
  const paths = [...groupBy(routes, ({ path }) => path)].map(([path, alike]) => [
    path,
    Object.fromEntries(alike.map((one) => [one.method.toLowerCase(), operationOf(one)])),
  ]);
  return {
    openapi: "3.1.0",
    info: { title: "Loadout", version },
    security: [{ token: [] }],
    paths: Object.fromEntries(paths),
    components: { schemas: COMPONENTS, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}
