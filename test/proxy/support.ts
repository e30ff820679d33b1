import { readdirSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import { openProxy } from "../../src/server/own-proxy.ts";
import { hostOf as hostAt } from "../support/host.ts";
import { type Files, Machine, STATE } from "../support/machine.ts";
import { type Format, Upstream } from "./upstream.ts";

export const TOKEN = "the-callers-own-token";
export const PROVIDERS = "~/.loadout/api/providers.yaml";
export const SETTINGS = "~/.loadout/loadout.yaml";

export const until = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

export interface Sending {
  headers?: Record<string, string | undefined>;
  signal?: AbortSignal;
}

export interface Asking extends Sending {
  format?: Format;
  stream?: boolean;
  /** Such as `/for/codex`. */
  prefix?: string;
  body?: object;
}

export function requestIn(format: Format, model: string, stream: boolean): [path: string, body: object] {
  const messages = [{ role: "user", content: "hi" }];
  if (format === "anthropic") return ["/v1/messages", { model, max_tokens: 100, messages, stream }];
  if (format === "openai-compatible") return ["/v1/chat/completions", { model, messages, stream }];
  if (format === "openai-responses") return ["/v1/responses", { model, input: "hi", stream }];
  const verb = stream ? "streamGenerateContent?alt=sse" : "generateContent";
  return [`/v1beta/models/${model}:${verb}`, { contents: [{ role: "user", parts: [{ text: "hi" }] }] }];
}

async function readWhole(response: IncomingMessage) {
  const body = await text(response);
  const isJson = response.headers["content-type"] === "application/json";
  return { status: response.statusCode, headers: response.headers, text: body, json: isJson && JSON.parse(body) };
}

/** Speaks plain HTTP, so that a test decides every header and sees every byte. */
export class Client {
  constructor(
    readonly origin: string,
    readonly token = TOKEN,
  ) {}

  /** Resolves at the response's head. With a body, it is a POST. */
  open(path: string, body?: unknown, { headers, signal }: Sending = {}): Promise<IncomingMessage> {
    const all = Object.entries({ authorization: `Bearer ${this.token}`, ...headers }).filter(([, value]) => value);
    const method = body === undefined ? "GET" : "POST";
    const bytes = typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body;
    return new Promise((done, fail) => {
      request(this.origin + path, { method, headers: Object.fromEntries(all), signal, agent: false }, done)
        .on("error", fail)
        .end(bytes);
    });
  }

  send = async (path: string, body?: unknown, options?: Sending) => readWhole(await this.open(path, body, options));

  begin(model: string, { format = "openai-compatible", stream = false, prefix = "", body, ...rest }: Asking = {}) {
    const [path, usual] = requestIn(format, model, stream);
    return this.open(prefix + path, { ...usual, ...body }, rest);
  }

  ask = async (model: string, options?: Asking) => readWhole(await this.begin(model, options));
}

export function usageRecords(m: Machine): any[] {
  const names = m.has(`${STATE}/usage`) ? readdirSync(m.path(`${STATE}/usage`)) : [];
  const lines = names.flatMap((name) => m.read(`${STATE}/usage/${name}`).trim().split("\n"));
  return lines.map((line) => JSON.parse(line));
}

export const hostOf = (m: Machine, env?: object) => ({ ...hostAt(m), env: { ...m.env, ...env } });

/** One that lasts for the current test. */
export async function upstream(words?: string): Promise<Upstream> {
  const made = await new Upstream(words).listen();
  onTestFinished(() => made.close());
  return made;
}

interface Setting {
  /** Keys for the two providers' entries. */
  a?: object;
  b?: object;
  settings?: object;
  policy?: object;
  env?: object;
  files?: Files;
}

/** The proxy in this process, in front of two Chat providers. The alias `both` tries `a/m`, and then `b/m`. */
export async function proxied({ settings, policy, env, files, ...keys }: Setting = {}) {
  const [a, b] = await Promise.all([upstream("from a"), upstream("from b")]);
  const m = new Machine({ [SETTINGS]: JSON.stringify({ models: { both: ["a/m", "b/m"] }, ...settings }), ...files });
  const entry = (name: string, { url }: Upstream, more?: object) => ({
    [name]: { type: "openai-compatible", base_url: url, api_key: `key-of-${name}`, ...more },
  });
  const provide = (now: Pick<Setting, "a" | "b">) =>
    m.write({ [PROVIDERS]: JSON.stringify({ ...entry("a", a, now.a), ...entry("b", b, now.b) }) });
  provide(keys);
  const logged: string[] = [];
  const proxy = await openProxy({
    host: hostOf(m, env),
    options: {},
    token: TOKEN,
    log: (line) => logged.push(line),
    policy: { firstBackoffMs: 1, ...policy },
  });
  onTestFinished(async () => {
    await proxy.close();
    m.dispose();
  });
  const client = new Client(proxy.origin);
  /** The usage records, once there are this many. */
  const records = (count: number) =>
    vi.waitUntil(() => usageRecords(m).length >= count && usageRecords(m), { timeout: 20_000, interval: 10 });
  return { a, b, m, client, ask: client.ask, provide, logged, records };
}
