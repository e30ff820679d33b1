import type { IncomingMessage, ServerResponse } from "node:http";
import { namedFrame } from "../../models/wire/writing.ts";
import { LIMITS } from "../../system/limits.ts";
import type { ErrorJson, ErrorType } from "../../system/run-errors.ts";
import { type Refusal, STOPPING } from "./access.ts";

const TYPES: Record<Refusal["status"], ErrorType> = {
  400: "InvalidInputError",
  401: "PermissionDeniedError",
  403: "PermissionDeniedError",
  404: "NotFoundError",
  500: "SkillError",
  503: "DependencyNotReadyError",
};

export const isForApi = (request: IncomingMessage) => /^\/api(?:[/?]|$)/.test(request.url ?? "");

export const rpcRefusal = (message: string) => ({ jsonrpc: "2.0", id: null, error: { code: -32000, message } });

const errorOf = ({ status, message }: Refusal): ErrorJson => ({
  type: TYPES[status],
  message,
  transient: status === 503 || undefined,
});

export function headersOf({ status }: Refusal): Record<string, string> {
  if (status === 401) return { "www-authenticate": "Bearer" };
  return status === 503 ? { "retry-after": "1", connection: "close" } : {};
}

export function send(response: ServerResponse, status: number, body: object, headers: object = {}): void {
  if (response.writableEnded) return;
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

export function sendEvent<Event extends { type: string }>(response: ServerResponse, event: Event): void {
  if (response.writableEnded) return;
  if (!response.headersSent)
    response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store" });
  // A caller that does not read would otherwise have the whole run held for it.
  if (response.writableLength > LIMITS.modelMessageBytes) response.destroy();
  else response.write(namedFrame(event));
}

/** In the shape of `/api` there, and in that of MCP everywhere else. */
export function refuse(response: ServerResponse, refusal: Refusal): void {
  const body = isForApi(response.req) ? { error: errorOf(refusal) } : rpcRefusal(refusal.message);
  send(response, refusal.status, body, headersOf(refusal));
}

/** For what is still open when the daemon leaves. */
export function endForStopping(response: ServerResponse): void {
  if (!response.headersSent) return refuse(response, STOPPING);
  if (isForApi(response.req)) sendEvent(response, { type: "end", error: errorOf(STOPPING) });
  response.end();
}
