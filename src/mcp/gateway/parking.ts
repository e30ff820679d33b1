import { randomUUID } from "node:crypto";
import { type Fields, isFields } from "../../system/values.ts";
import type { Call } from "../upstream/call.ts";
import type { Message } from "../upstream/connection.ts";
import { staleState } from "../upstream/relay.ts";

// A modern client cannot be sent a request. So when a legacy server asks, its call is parked, still running: the client
// gets `input_required`, and its next request brings the answers to that same call.

const MARK = "loadout-parked:";
const PATIENCE_MS = 10 * 60_000;

interface Question {
  request: Message;
  reply: (answer: Fields) => void;
}

/** One call, over all the requests that the client makes for it. */
class Flow {
  readonly abort = new AbortController();
  readonly questions = new Map<string, Question>();
  readonly result: Promise<Fields>;
  /** The request that the client is waiting on. */
  round: Call;
  onQuestion = () => {};
  #asked = 0;

  constructor(first: Call, start: (call: Call) => Promise<Fields>) {
    this.round = first;
    this.result = start({
      ...first,
      signal: this.abort.signal,
      ask: (request, cancelled) => this.#ask(request, cancelled),
      notify: (notification) => this.round.notify(notification),
      onProgress: first.onProgress && ((progress) => this.round.onProgress?.(progress)),
    });
  }

  #ask({ method, params }: Message, cancelled: AbortSignal): Promise<Fields> {
    const key = `input-${++this.#asked}`;
    return new Promise<Fields>((reply, fail) => {
      for (const signal of [cancelled, this.abort.signal]) signal.addEventListener("abort", () => fail(signal.reason));
      this.questions.set(key, { request: { method, params }, reply });
      this.onQuestion();
    }).finally(() => this.questions.delete(key));
  }
}

export class Parking {
  readonly #parked = new Map<string, { flow: Flow; subject: string; timer: NodeJS.Timeout }>();

  async run(message: Message, call: Call, start: (call: Call) => Promise<Fields>): Promise<Fields> {
    const subject = JSON.stringify([message.method, message.params?.name, message.params?.uri]);
    const state = call.retry?.requestState;
    const flow =
      typeof state === "string" && state.startsWith(MARK) ? this.#resume(state, subject, call) : new Flow(call, start);
    const cancel = () => flow.abort.abort(call.signal.reason);
    call.signal.addEventListener("abort", cancel);
    if (call.signal.aborted) cancel();
    try {
      const asked = new Promise<void>((wake) => (flow.questions.size > 0 ? wake() : (flow.onQuestion = wake)));
      return (await Promise.race([flow.result, asked])) ?? this.#park(flow, subject);
    } finally {
      call.signal.removeEventListener("abort", cancel);
    }
  }

  #park(flow: Flow, subject: string): Fields {
    const requestState = MARK + randomUUID();
    const expire = () => this.#parked.delete(requestState) && flow.abort.abort("the client did not answer");
    this.#parked.set(requestState, { flow, subject, timer: setTimeout(expire, PATIENCE_MS).unref() });
    const inputRequests = Object.fromEntries([...flow.questions].map(([key, { request }]) => [key, request]));
    return { resultType: "input_required", inputRequests, requestState };
  }

  #resume(state: string, subject: string, call: Call): Flow {
    const parked = this.#parked.get(state);
    if (parked?.subject !== subject) throw staleState();
    const { flow, timer } = parked;
    this.#parked.delete(state);
    clearTimeout(timer);
    flow.round = call;
    for (const [key, answer] of Object.entries(call.retry?.inputResponses ?? {})) {
      if (!isFields(answer)) continue;
      flow.questions.get(key)?.reply(answer);
      flow.questions.delete(key);
    }
    return flow;
  }

  /** Cancels the calls that are waiting for their client. */
  close(): void {
    for (const { flow, timer } of this.#parked.values()) {
      clearTimeout(timer);
      flow.abort.abort("the client left");
    }
    this.#parked.clear();
  }
}
