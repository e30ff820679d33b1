import { type JSONRPCMessage, parseJSONRPCMessage, type RequestId, type Transport } from "@modelcontextprotocol/client";
import type { Fields } from "../system/values.ts";

const KEYS = ["jsonrpc", "id", "method", "params", "result", "error"];
const INVALID_REQUEST = -32600;

/** Marks the answer that stands in for one that never came, or that could not be read. */
export const NO_RESULT = "loadout/noResult";

export const UNREADABLE = "its answer is not valid JSON-RPC";

export const noResult = (id: RequestId, reason: string): JSONRPCMessage => ({
  jsonrpc: "2.0",
  id,
  error: { code: -32000, message: reason, data: NO_RESULT },
});

function parsed(value: unknown): JSONRPCMessage | undefined {
  try {
    return parseJSONRPCMessage(value);
  } catch {
    return undefined;
  }
}

/** Many hand-written peers send `"error": null` beside a result, or keys of their own. */
const tidied = (value: Fields) =>
  Object.fromEntries(Object.entries(value).filter(([key, part]) => KEYS.includes(key) && part !== null));

/** Hands a message to the SDK, which would drop a flawed one and leave one side waiting for ever. */
export function receive(transport: Transport, value: Fields): void {
  const message = parsed(value) ?? parsed(tidied(value));
  if (message) return transport.onmessage?.(message);
  const { id } = value;
  if (typeof id !== "string" && typeof id !== "number") return;
  if (!("method" in value)) return transport.onmessage?.(noResult(id, UNREADABLE));
  const error = { code: INVALID_REQUEST, message: "the request is not valid JSON-RPC" };
  transport.send({ jsonrpc: "2.0", id, error }).catch(() => {});
}
