import { providerNames } from "../../hub/load-providers.ts";
import { DEFAULT_RETRIES } from "../../hub/providers.ts";
import type { Line } from "../../models/calling/line.ts";
import { LiveLines } from "../../models/calling/live-lines.ts";
import { backoff, POLICY } from "../../models/calling/policy.ts";
import type { HttpRequest as Outgoing } from "../../models/calling/send.ts";
import { classify } from "../../models/failure.ts";
import { liveRoster } from "../../models/live-roster.ts";
import { findProvider, type Listed, type ModelRoster } from "../../models/roster.ts";
import { CODECS } from "../../models/wire/codecs.ts";
import { LoadoutError } from "../../system/errors.ts";
import { isRunError, RunError } from "../../system/run-errors.ts";
import { type Run, step } from "../../system/run.ts";
import { jsonIn } from "../../system/values.ts";
import { pause } from "../../system/waiting.ts";
import type { Runtime } from "../runtime.ts";
import type { HttpReply, HttpRequest } from "../types.ts";
import { exchange } from "./api-exchange.ts";
import { outgoingOf } from "./api-request.ts";

const LONGEST_REASON = 500;
/** RFC 9110, section 9.2.2. */
const isIdempotent = (method = "GET") => method !== "POST" && method !== "PATCH";

/** Any other status is the API's answer, and the skill's to judge. */
function failureIn(name: string, { status, headers, text }: HttpReply, method?: string): RunError | undefined {
  if (status < 500 && ![401, 402, 407, 408, 429].includes(status)) return undefined;
  const { kind, message, retryAfterMs } = classify(status, jsonIn(text) ?? text, headers);
  return new RunError("APIError", `api/${name} answered HTTP ${status}: ${message.slice(0, LONGEST_REASON)}`, {
    transient: kind === "rate-limit" || (kind === "transient" && isIdempotent(method)),
    hint: kind === "auth" ? "Check its api_key." : undefined,
    data: { api: name, status, kind, retry_after_ms: retryAfterMs },
  });
}

/** Plain requests to the hubs' providers, with the key added here. Failures are `APIError`s. */
export class Apis {
  readonly roster: () => ModelRoster;
  readonly #runtime: Runtime;
  readonly #lines: LiveLines;

  constructor(runtime: Runtime) {
    const { host, narrowing, names } = runtime;
    this.#runtime = runtime;
    this.roster = liveRoster(host, { ...narrowing, names });
    this.#lines = new LiveLines(host, {});
  }

  names(): string[] {
    return providerNames(this.roster());
  }

  find(name: string): Listed {
    return findProvider(this.roster(), name);
  }

  /** Throws if it is not trusted, or its key cannot be had. It sends nothing. */
  lineTo(provider: Listed): Line {
    return this.#lines.lineTo({ provider, model: "" });
  }

  /** A redirect is returned, and not followed. */
  async request(api: string, request: HttpRequest, run: Run): Promise<HttpReply> {
    this.#runtime.graph.expect({ kind: "api", name: api });
    const provider = this.find(api);
    return step(run, `api/${provider.name}`, "request", async (own) => {
      const line = this.#usable(provider);
      const { type, max_retries = DEFAULT_RETRIES } = provider.connection;
      const outgoing = outgoingOf(line, request, own);
      const headers = { ...(type !== "http" && CODECS[type].headers), ...outgoing.headers };
      outgoing.headers = { ...headers, traceparent: own.span.traceparent };
      own.span.fields.method = outgoing.method;
      for (let retries = 0; ; retries += 1) {
        try {
          return await this.#attempt(line, outgoing, own);
        } catch (error) {
          if (!isRunError(error, "APIError") || !error.transient || retries >= max_retries) throw error;
          const { injected, retry_after_ms = backoff(POLICY, retries) } = error.data ?? {};
          const delay = injected ? 0 : Number(retry_after_ms);
          if (delay > POLICY.longestDelayMs) throw error;
          own.span.log("info", `trying again in ${delay} ms, since ${error.message}`);
          await pause(delay, own.signal);
        }
      }
    });
  }

  #usable(provider: Listed): Line {
    try {
      return this.lineTo(provider);
    } catch (cause) {
      if (!(cause instanceof LoadoutError)) throw cause;
      throw new RunError("APIError", cause.message, { ...cause.details, cause, data: { api: provider.name } });
    }
  }

  async #attempt(line: Line, outgoing: Outgoing, { injection, signal, span }: Run): Promise<HttpReply> {
    const { name } = line.provider;
    const failure = (why: string, transient: boolean, data = {}) =>
      new RunError("APIError", `api/${name} ${why}`, { transient, data: { api: name, ...data } });
    if (injection.strikes("api", name)) throw failure("met an injected failure", true, { injected: true });
    const roomInMs = await this.#runtime.shared.traffic.turn(line, signal);
    if (roomInMs !== undefined)
      throw failure("has too many requests waiting for its rate_limit", true, { retry_after_ms: roomInMs });
    const answer = await exchange(line, outgoing, signal);
    if (!answer.reply)
      throw failure(`gave no reply: ${answer.fault}`, answer.isUnsent || isIdempotent(outgoing.method));
    span.fields.status = answer.reply.status;
    const refusal = failureIn(name, answer.reply, outgoing.method);
    if (refusal) throw refusal;
    return answer.reply;
  }
}
