import {
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
} from "@modelcontextprotocol/client";
import { mapStrings } from "../../hub/references.ts";
import { maskText } from "../../hub/tokens.ts";
import { errorCode, LoadoutError, messageOf } from "../../system/errors.ts";
import { jsonIn, valueAt } from "../../system/values.ts";
import type { Launch } from "../launch.ts";
import { NO_RESULT, UNREADABLE } from "../messages.ts";
import type { Connection } from "./connection.ts";

const LONGEST_REASON = 700;
const HEADER_MISMATCH = -32020;

function causesOf(error: unknown): Error[] {
  const causes: Error[] = [];
  for (let at = error; at instanceof Error && !causes.includes(at); at = at.cause) causes.push(at);
  return causes;
}

export function statusOf(error: unknown): number | undefined {
  if (error instanceof SdkHttpError) return error.status;
  return error instanceof SseError ? error.code : undefined;
}

export const isTimeout = (error: unknown) => error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;

/** Loadout's own word on it, such as the need to log in, wherever the SDK has wrapped that. */
export const ownErrorIn = (error: unknown) => causesOf(error).find((cause) => cause instanceof LoadoutError);

/** The system's code, where the network failed. */
export const networkCodeOf = (error: unknown) =>
  causesOf(error)
    .flatMap((cause) => (cause instanceof SdkError || cause instanceof LoadoutError ? [] : (errorCode(cause) ?? [])))
    .at(-1);

/** Only a JSON-RPC error's message, since any other body may quote the request with its token. */
function wordsOfRefusal(error: unknown, redact: (text: string) => string): string {
  const body = valueAt(error, ["data", "text"]);
  const words = typeof body === "string" && valueAt(jsonIn(body), ["error", "message"]);
  return typeof words === "string" ? ` (${maskText(redact(words)).slice(0, LONGEST_REASON)})` : "";
}

/** In a few words, and without secrets, since a server may quote the request. */
export function reasonOf(error: unknown, redact: (text: string) => string): string {
  const [status, code] = [statusOf(error), networkCodeOf(error)];
  if (status) return `it answered HTTP ${status}${wordsOfRefusal(error, redact)}`;
  if (isTimeout(error)) return "it did not answer in time";
  if (code) return `the connection failed (${code})`;
  if (error instanceof SyntaxError || (error instanceof Error && error.name === "ZodError")) return UNREADABLE;
  return redact(messageOf(error)).slice(0, LONGEST_REASON);
}

/** The specification says 404 for a session that the server has forgotten, and many servers say 400. */
export const isSessionGone = ({ transport }: Connection, error: unknown) =>
  (transport.sessionId !== undefined || transport instanceof SSEClientTransport) &&
  [400, 404].includes(statusOf(error) ?? 0);

/** The server wants other arguments repeated in headers than its tool's schema named when it was listed. */
export const isSchemaStale = (error: unknown) => error instanceof ProtocolError && error.code === HEADER_MISMATCH;

/** The server has answered, with an error of its own. */
export const isServersOwn = (error: unknown): error is ProtocolError =>
  error instanceof ProtocolError && error.data !== NO_RESULT;

/** What the caller gets for a request that failed. The server's own errors stay as they are, but for its secrets. */
export function explained(error: unknown, connection: Connection, { redact, source }: Launch): unknown {
  if (isServersOwn(error)) return new ProtocolError(error.code, redact(error.message), mapStrings(error.data, redact));
  const reason = connection.fault ?? reasonOf(error, redact);
  const message = `mcp/${source.name} gave no result: ${reason}. The request may have run, so it was not repeated`;
  return ownErrorIn(error) ?? new LoadoutError("unavailable", message, { path: source.file });
}
