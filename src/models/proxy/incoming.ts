import type { IncomingHttpHeaders } from "node:http";
import type { Format } from "../../hub/providers.ts";
import type { Grant } from "../../system/grant.ts";
import type { ModelRequest } from "../message.ts";
import { CODECS } from "../wire/codecs.ts";
import type { RequestBody } from "./body.ts";

/** What a request's address says. */
export interface Route {
  format: Format;
  action: "generate" | "count" | "list";
  /** From `/for/TOOL`. */
  tool?: string;
  /** Gemini has these two in the address. So has a request for one entry of the list. */
  model?: string;
  stream?: boolean;
  /** Gemini streams a JSON list unless it is asked for events. */
  asList?: boolean;
  /** For a provider of the same format: without the `?`, and without the token. */
  query: string;
  /** Of the token that it came with. */
  grant?: Grant;
}

export interface Incoming {
  route: Route;
  headers: IncomingHttpHeaders;
  body: RequestBody;
  /** As the request names it. */
  model: string;
  stream: boolean;
  tool: string | undefined;
  project: string | undefined;
  /** The proxies that it has been through, this one included. */
  via: string;
  signal: AbortSignal;
}

export const readRequest = ({ route, body, model, stream }: Incoming): ModelRequest =>
  CODECS[route.format].readRequest(body.parse(), { model, stream });
