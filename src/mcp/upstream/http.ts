import {
  type JSONRPCMessage,
  type RequestId,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { LIMITS } from "../../system/limits.ts";
import { isFields, jsonIn } from "../../system/values.ts";
import { TOO_LARGE } from "../../system/message-lines.ts";
import { noResult } from "../messages.ts";

// The SDK's two HTTP transports, with what they lack for a process that runs for weeks.

export interface HttpOptions {
  requestInit: RequestInit;
  fetch: typeof fetch;
}

const ACCEPTED = 202;

/** The same response, but its body fails at a message that is too large. In a stream, each has a line of its own. */
function limited(response: Response, onTooLarge?: () => void): Response {
  if (!response.body || response.status !== 200) return response;
  const isStream = response.headers.get("content-type")?.includes("text/event-stream");
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, out) {
      const end = isStream ? chunk.lastIndexOf(10) : -1;
      size = end < 0 ? size + chunk.length : chunk.length - end;
      if (size <= LIMITS.mcpMessageBytes) return out.enqueue(chunk);
      onTooLarge?.();
      out.error(new Error(`it sent ${TOO_LARGE}`));
    },
  });
  return new Response(response.body.pipeThrough(counter), response);
}

function requestIdOf(message: unknown): RequestId | undefined {
  return isFields(message) && "method" in message ? (message.id as RequestId | undefined) : undefined;
}

/** Fails a request as soon as no answer can come, and hangs up on one that is cancelled. */
export function streamableTransport(url: URL, options: HttpOptions): Transport {
  const open = new Map<unknown, AbortController>();
  const fail = (id: RequestId | undefined, reason: string) => {
    if (id !== undefined && open.has(id)) transport.onmessage?.(noResult(id, reason));
  };
  const transport = new StreamableHTTPClientTransport(url, {
    ...options,
    async fetch(input, init) {
      const response = await options.fetch(input, init);
      const id = () => (typeof init?.body === "string" ? requestIdOf(jsonIn(init.body)) : undefined);
      if (response.status === ACCEPTED) fail(id(), "it took the request, and gave no answer");
      return limited(response, () => fail(id(), `it sent ${TOO_LARGE}`));
    },
  });
  // The SDK's client calls this before its own listener.
  // oxlint-disable-next-line unicorn/prefer-add-event-listener
  transport.onmessage = (message) => void ("method" in message || open.delete(message.id));

  const send = transport.send.bind(transport);
  transport.send = async (message: JSONRPCMessage, given) => {
    const id = requestIdOf(message);
    if (id === undefined || given?.onRequestStreamEnd) {
      const isCancel = "method" in message && message.method === "notifications/cancelled";
      // A server sends no answer to a cancelled request, so its connection would stay open for good.
      const cancelled = isCancel ? open.get(message.params?.requestId) : undefined;
      return send(message, given).finally(() => cancelled?.abort());
    }
    const abort = new AbortController();
    const requestSignal = given?.requestSignal ?? abort.signal;
    open.set(id, abort);
    requestSignal.addEventListener("abort", () => open.delete(id));
    try {
      await send(message, { ...given, requestSignal, onRequestStreamEnd: () => fail(id, "the connection ended") });
    } catch (error) {
      open.delete(id);
      throw error;
    }
  };
  return transport;
}

export function sseTransport(url: URL, options: HttpOptions): Transport {
  return new SSEClientTransport(url, {
    ...options,
    async fetch(input, init) {
      const response = await options.fetch(input, init);
      const { status, statusText } = response;
      if (init?.method !== "POST" || status < 400) return limited(response);
      // This transport would put a refusal's status only into its wording.
      await response.body?.cancel();
      throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, `HTTP ${status}`, { status, statusText });
    },
  });
}
