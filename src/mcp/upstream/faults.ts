import { SdkError, SdkErrorCode, SdkHttpError, SSEClientTransport, SseError } from "@modelcontextprotocol/client";
import { errorCode, LoadoutError } from "../../system/errors.ts";
import type { Connection } from "./connection.ts";

const LONGEST_REASON = 700;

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

/** In a few words, and without secrets, since a server may quote the request. */
export function reasonOf(error: unknown, redact: (text: string) => string): string {
  const [status, code] = [statusOf(error), networkCodeOf(error)];
  if (status) return `it answered HTTP ${status}`;
  if (isTimeout(error)) return "it did not answer in time";
  if (code) return `the connection failed (${code})`;
  return redact(error instanceof Error ? error.message : String(error)).slice(0, LONGEST_REASON);
}

/** The specification says 404 for a session that the server has forgotten, and many servers say 400. */
export const isSessionGone = ({ transport }: Connection, error: unknown) =>
  (transport.sessionId !== undefined || transport instanceof SSEClientTransport) &&
  [400, 404].includes(statusOf(error) ?? 0);
