import type { IncomingHttpHeaders, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { jsonIn, valueAt } from "../../system/values.ts";
import type { Call } from "../calling/caller.ts";
import type { Outgoing } from "../calling/attempt.ts";
import type { Line } from "../calling/line.ts";
import type { Translator } from "../calling/translator.ts";
import { type Tried, verdictOf } from "../calling/verdict.ts";
import { gistOf } from "../gist.ts";
import { VIA_HEADER } from "../loop.ts";
import type { ModelEvent, ModelRequest } from "../message.ts";
import { collect } from "../reply.ts";
import type { Target } from "../roster.ts";
import type { Codec } from "../wire/codec.ts";
import { CODECS } from "../wire/codecs.ts";
import { asHeader, replyHeaders } from "./headers.ts";
import { type Incoming, readRequest } from "./incoming.ts";
import { Outlet, retryHeaders, sendFailure, sendJson, sendStopping, STOPPING } from "./outlet.ts";
import { passedThrough } from "./passing.ts";
import type { Signatures } from "./signatures.ts";

export const MODEL_HEADER = "x-loadout-model";

/** What one request learns for the next. */
export interface Memory {
  translator: Translator;
  signatures: Signatures;
}

type Take = Call["take"];

/** One client's request on its way to the targets, and the reply on its way back. */
export class Relay implements Call {
  readonly targets: Target[];
  readonly signal: AbortSignal;
  /** The reply's id, as the client gets it. */
  id: string | undefined;
  readonly #incoming: Incoming;
  readonly #response: ServerResponse;
  readonly #codec: Codec;
  readonly #memory: Memory;
  #request: ModelRequest | undefined;
  #outlet: Outlet | undefined;
  #take!: Take;

  constructor(incoming: Incoming, targets: Target[], response: ServerResponse, memory: Memory) {
    this.#memory = memory;
    this.targets = targets;
    this.signal = incoming.signal;
    this.#incoming = incoming;
    this.#response = response;
    this.#codec = CODECS[incoming.route.format];
  }

  /** What the client asked for that translating has left out. */
  get leftOut(): string[] {
    return this.#request?.leftOut ?? [];
  }

  #passes = (line: Line) => line.format === this.#incoming.route.format;
  #shared = () => (this.#request ??= readRequest(this.#incoming));

  outgoing(line: Line): Outgoing {
    const incoming = this.#incoming;
    const { translator, signatures } = this.#memory;
    if (!this.#passes(line)) return translator.outgoing(this.#shared(), line, { [VIA_HEADER]: incoming.via });
    return passedThrough(incoming, line, this.#codec.path(line.model, incoming.stream), signatures);
  }

  begin(line: Line, upstream: IncomingHttpHeaders, isStream: boolean): void {
    const { stream, route } = this.#incoming;
    // A provider may stream though it was not asked to, or the reverse.
    const isUntouched = this.#passes(line) && isStream === stream;
    this.#request = isUntouched ? undefined : gistOf(this.#shared());
    const headers = isUntouched ? replyHeaders(upstream, line.endpoint) : {};
    headers[MODEL_HEADER] = asHeader(line.origin);
    if (stream) this.#outlet = new Outlet(this.#response, headers, route.asList === true);
    this.#take = isUntouched ? this.#untouched(headers) : stream ? this.#streamed() : this.#whole(headers);
    this.#incoming.body.release();
  }

  take(events: ModelEvent[], bytes?: Buffer) {
    for (const event of events) {
      if (event.type === "start") this.id = event.id;
      else if (event.type === "end") this.#outlet?.expectEnd();
      else if (event.type === "seal") this.#memory.signatures.note(event.seal);
    }
    return this.#take(events, bytes);
  }

  #untouched(headers: OutgoingHttpHeaders): Take {
    const outlet = this.#outlet;
    if (!outlet) return (_, bytes) => sendJson(this.#response, 200, bytes, headers);
    return (events, bytes) => {
      const last = events.at(-1);
      return outlet.write(bytes ?? (last?.type === "error" ? this.#codec.writeStreamFailure(last.failure) : ""));
    };
  }

  #streamed(): Take {
    const write = this.#codec.streamWriter(this.#shared());
    return (events) => this.#outlet!.write(events.reduce((text, event) => text + write(event), ""));
  }

  #whole(headers: OutgoingHttpHeaders): Take {
    const all: ModelEvent[] = [];
    return (events) => {
      for (const event of events) {
        all.push(event);
        if (event.type === "end")
          sendJson(this.#response, 200, this.#codec.writeReply(this.#shared(), collect(all)), headers);
      }
    };
  }

  finish(tried: Tried[]): void {
    if (this.signal.reason === STOPPING && tried.at(-1)!.isCancelled) {
      if (this.#outlet) void this.#take([{ type: "error", failure: STOPPING }]);
      else if (!this.#response.headersSent) sendStopping(this.#response, this.#incoming.route.format);
    }
    if (this.#outlet) return this.#outlet.end();
    if (this.#response.headersSent || this.signal.aborted) return;
    const { failure, from } = verdictOf(tried);
    const { line, refusal } = from;
    const headers = retryHeaders(failure, from.isDeferred === true);
    if (line) headers[MODEL_HEADER] = asHeader(line.origin);
    const needsOurWords = failure.kind === "overflow" || failure.kind === "out-of-money" || tried.length > 1;
    if (line && refusal && this.#passes(line) && !needsOurWords && isErrorBody(refusal.body)) {
      const all = { ...replyHeaders(refusal.headers, line.endpoint), ...headers };
      return sendJson(this.#response, refusal.status, refusal.body, all);
    }
    sendFailure(this.#response, this.#incoming.route.format, failure, headers);
  }
}

/** All four formats have this much in common; a gateway's HTML page, or Ollama's plain string, has not. */
const isErrorBody = (body: Buffer) => typeof valueAt(jsonIn(body.toString()), ["error", "message"]) === "string";
