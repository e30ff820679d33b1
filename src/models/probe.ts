import type { IncomingMessage } from "node:http";
import type { Format } from "../hub/providers.ts";
import { LoadoutError, type Problem, toProblem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { inMegabytes, LIMITS } from "../system/limits.ts";
import { asMap, isFields, jsonIn, unique, valueAt } from "../system/values.ts";
import { type HttpRequest, send } from "./calling/send.ts";
import { type Endpoint, endpointOf, withoutSecrets } from "./endpoint.ts";
import { classify, type FailureKind } from "./failure.ts";
import { refuseLoop } from "./loop.ts";
import type { ModelEvent, ModelRequest } from "./message.ts";
import type { Listed } from "./roster.ts";
import { CODECS } from "./wire/codecs.ts";

const DEFAULT_TIMEOUT_MS = 30_000;
const MOST_PAGES = 20;
const LONGEST_MESSAGE = 300;
const SHORTEST_KEY = 8;

/** What came of asking one provider, once and with no retry. */
export interface Probe {
  name: string;
  /** Set where a model was sent a request. */
  model?: string;
  ok: boolean;
  /** The HTTP status, and the milliseconds until it came. Null where there was no answer. */
  status: number | null;
  latency_ms: number | null;
  /** Null where none were listed. */
  models: string[] | null;
  error?: Problem & { kind: FailureKind | "unreachable" | "setup" };
}

const HINTS: Partial<Record<FailureKind, string>> = {
  auth: "Check its api_key.",
  "out-of-money": "Add credit, or raise the spending limit.",
  "unknown-model": "Check the model's name, and the provider's type and base_url.",
};

async function bodyOf(response: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > LIMITS.configBytes)
      throw new Error(`its answer is larger than ${inMegabytes(LIMITS.configBytes)}`);
    chunks.push(chunk);
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  return jsonIn(text) ?? text;
}

function modelsIn(body: unknown): string[] | undefined {
  const list = [valueAt(body, ["data"]), valueAt(body, ["models"]), body].find(Array.isArray);
  const names = list?.map((model: unknown) => (isFields(model) ? (model.id ?? model.name) : model));
  return names?.flatMap((name) => (typeof name === "string" ? name : []));
}

function nextPage(body: unknown): string | undefined {
  const { nextPageToken, has_more, last_id } = asMap(body);
  if (typeof nextPageToken === "string" && nextPageToken) return `pageToken=${encodeURIComponent(nextPageToken)}`;
  return has_more === true && typeof last_id === "string" ? `after_id=${encodeURIComponent(last_id)}` : undefined;
}

class Trial {
  readonly probe: Probe;
  readonly #host: Host;
  readonly #provider: Listed;
  readonly #endpoint: Endpoint;
  readonly #deadline: AbortSignal;
  readonly #signal: AbortSignal;

  constructor(host: Host, provider: Listed, probe: Probe, signal?: AbortSignal) {
    this.probe = probe;
    this.#host = host;
    this.#provider = provider;
    this.#endpoint = endpointOf(host, provider);
    refuseLoop(host, this.#endpoint.base);
    this.#deadline = AbortSignal.timeout(Math.ceil(provider.connection.timeout ?? DEFAULT_TIMEOUT_MS));
    this.#signal = signal ? AbortSignal.any([this.#deadline, signal]) : this.#deadline;
  }

  #fail(kind: NonNullable<Probe["error"]>["kind"], said: string, hint = HINTS[kind as FailureKind]): undefined {
    // A header may hold a key under any name.
    const sent = Object.keys(this.#provider.connection.headers ?? {}).map(
      (name) => this.#endpoint.headers[name.toLowerCase()]!,
    );
    const secrets = [...this.#endpoint.secrets, ...sent.filter(({ length }) => length >= SHORTEST_KEY)];
    const message = withoutSecrets(said, { secrets }).slice(0, LONGEST_MESSAGE);
    this.probe.error = { kind, path: this.#provider.file, message, hint };
  }

  /** The body of a success. */
  async #ask(request: HttpRequest, hintFor404?: string): Promise<{ body: unknown } | undefined> {
    const started = performance.now();
    try {
      const response = await send(this.#host.env, this.#endpoint, request, this.#signal);
      const status = (this.probe.status = response.statusCode!);
      this.probe.latency_ms ??= Math.round(performance.now() - started);
      const body = await bodyOf(response);
      if (status < 300 && !valueAt(body, ["error"])) return { body };
      if (status >= 300 && status < 400)
        return this.#fail("setup", `it redirects to ${response.headers.location}`, "Give that address as base_url.");
      const { kind, message } = classify(status, body, response.headers);
      return this.#fail(kind, message, status === 404 || status === 405 ? hintFor404 : undefined);
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      const why = this.#deadline.aborted ? "it did not answer in time" : message || (code ?? "the connection failed");
      return this.#fail("unreachable", why, "Check its base_url, and that it is running.");
    }
  }

  async reach(): Promise<void> {
    await this.#ask({ path: URL.parse(this.#endpoint.base)?.pathname === "/" ? "/" : "" });
  }

  async listModels(format: Format): Promise<void> {
    const hint = `Check its type and base_url. Some providers list no models: \`loadout provider test ${this.probe.name}/MODEL\` tries one.`;
    const models: string[][] = [];
    for (let query: string | undefined = ""; query !== undefined && models.length < MOST_PAGES;) {
      const answer = await this.#ask({ path: `/models${query && `?${query}`}`, headers: CODECS[format].headers }, hint);
      if (!answer) return;
      const page = modelsIn(answer.body);
      if (!page) return this.#fail("setup", "its answer is no list of models", hint);
      models.push(format === "gemini" ? page.map((name) => name.replace(/^models\//, "")) : page);
      query = nextPage(answer.body);
    }
    this.probe.models = unique(models.flat().map((name) => withoutSecrets(name, this.#endpoint))).sort();
  }

  async callModel(format: Format, model: string): Promise<void> {
    const codec = CODECS[format];
    const to = { origin: `${this.probe.name}/${model}`, model };
    const messages: ModelRequest["messages"] = [{ role: "user", parts: [{ type: "text", text: "Say OK." }] }];
    // The Responses API takes no limit below 16.
    const request: ModelRequest = { model, stream: false, messages, tools: [], maxTokens: 16 };
    const body = [JSON.stringify(codec.writeRequest(request, to))];
    const answer = await this.#ask({ path: codec.path(model, false), headers: codec.headers, body });
    if (!answer) return;
    const events: ModelEvent[] = [];
    codec.replyReader(to, (event) => events.push(event), request).whole(answer.body);
    const last = events.at(-1);
    if (last?.type === "error") this.#fail(last.failure.kind, last.failure.message, "Check its type and base_url.");
  }
}

/** Asks for the provider's models or, with `model`, sends that one a request of a few tokens. */
export async function probe(host: Host, provider: Listed, model?: string, signal?: AbortSignal): Promise<Probe> {
  const { name, connection, file } = provider;
  const found: Probe = { name, model, ok: false, status: null, latency_ms: null, models: null };
  try {
    const trial = new Trial(host, provider, found, signal);
    if (connection.type === "http") await trial.reach();
    else await (model === undefined ? trial.listModels(connection.type) : trial.callModel(connection.type, model));
  } catch (error) {
    if (!(error instanceof LoadoutError)) throw error;
    found.error = { kind: "setup", ...toProblem(error, file) };
  }
  return { ...found, ok: found.error === undefined };
}
