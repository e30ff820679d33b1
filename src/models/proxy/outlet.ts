import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
import { createParser, type EventSourceParser } from "eventsource-parser";
import type { Format } from "../../hub/providers.ts";
import type { Failure } from "../failure.ts";
import { CODECS } from "../wire/codecs.ts";

export function sendJson(response: ServerResponse, status: number, body: unknown, headers?: OutgoingHttpHeaders): void {
  const bytes = body instanceof Buffer ? body : Buffer.from(JSON.stringify(body));
  response.writeHead(status, { "content-type": "application/json", "content-length": bytes.length, ...headers });
  response.end(bytes);
}

/** Clients retry too, so they are told not to, unless it is only a matter of waiting. */
export function retryHeaders({ retryAfterMs }: Failure, mayRetry: boolean): OutgoingHttpHeaders {
  return {
    ...(!mayRetry && { "x-should-retry": "false" }),
    ...(retryAfterMs !== undefined && {
      "retry-after": String(Math.ceil(retryAfterMs / 1000)),
      "retry-after-ms": String(retryAfterMs),
    }),
  };
}

export function sendFailure(
  response: ServerResponse,
  format: Format,
  failure: Failure,
  headers = retryHeaders(failure, false),
): void {
  const { status, body } = CODECS[format].writeFailure(failure);
  sendJson(response, status, body, headers);
}

export const STOPPING: Failure = {
  kind: "transient",
  status: 503,
  message: "Loadout is stopping. Send the request again",
  retryAfterMs: 1000,
};

/** Another daemon, or the next one, may well answer it. */
export const sendStopping = (response: ServerResponse, format: Format) =>
  sendFailure(response, format, STOPPING, { ...retryHeaders(STOPPING, true), connection: "close" });

/** A streamed response. It takes server-sent events, which Gemini's callers without `alt=sse` get as a JSON list. */
export class Outlet {
  readonly #response: ServerResponse;
  readonly #parser: EventSourceParser | undefined;
  #separator = "[";
  #drained: Promise<void> | undefined;

  constructor(response: ServerResponse, headers: OutgoingHttpHeaders, asList: boolean) {
    this.#response = response;
    const type = asList ? "application/json" : "text/event-stream";
    response.writeHead(200, { "content-type": type, "cache-control": "no-cache", ...headers });
    if (asList) this.#parser = createParser({ onEvent: ({ data }) => this.#addToList(data) });
  }

  #addToList(json: string): void {
    this.#response.write(this.#separator + json);
    this.#separator = ",\r\n";
  }

  /** Gives a promise while the client is behind. */
  write(events: string | Buffer): Promise<void> | undefined {
    const response = this.#response;
    if (events.length === 0 || response.destroyed) return undefined;
    if (!this.#parser) response.write(events);
    else if (events.toString().startsWith("{")) this.#addToList(events.toString());
    else this.#parser.feed(events.toString());
    if (!response.writableNeedDrain) return undefined;
    return (this.#drained ??= new Promise((done) => response.once("drain", () => done((this.#drained = undefined)))));
  }

  /** The closing event can share a packet with the end of the response, which mostly follows in the same turn. */
  expectEnd(): void {
    const { socket } = this.#response;
    socket?.cork();
    setImmediate(() => socket?.uncork());
  }

  end(): void {
    this.#parser?.feed("\n\n");
    this.#response.end(this.#parser && (this.#separator === "[" ? "[]" : "]"));
  }
}
