import type * as v from "valibot";
import type { RunOptions, Runtime } from "../../runtime/runtime.ts";
import type { Fields } from "../../system/values.ts";

export interface Asked<Body> {
  runtime: Runtime;
  /** What stood for `{name}` or `{id}` in the path. */
  name: string;
  body: Body;
  run: Pick<RunOptions, "signal" | "traceparent">;
  /** Turns the reply into server-sent events. What the route returns is then the last of them, as `end`. */
  emit: (event: { type: string }) => void;
}

/** One row of the API, from which both the routing and the OpenAPI document are made. */
export interface Route<Body = unknown> {
  id: string;
  method: "GET" | "POST";
  path: string;
  summary: string;
  body?: v.GenericSchema<unknown, Body>;
  /** JSON Schema of a successful reply. */
  reply: Fields;
  /** A reply with `error` gets that error's status. */
  handle(asked: Asked<Body>): object | Promise<object>;
}

export const route = <Body>(row: Route<Body>) => row as Route;
