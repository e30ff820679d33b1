import type { IncomingMessage } from "node:http";
import { decoded } from "../../models/calling/encodings.ts";
import type { Line } from "../../models/calling/line.ts";
import { maskedBytes } from "../../models/calling/masking.ts";
import { POLICY } from "../../models/calling/policy.ts";
import { type HttpRequest as Outgoing, startRequest } from "../../models/calling/send.ts";
import { type Endpoint, withoutSecrets } from "../../models/endpoint.ts";
import { errorCode, LoadoutError } from "../../system/errors.ts";
import { inMegabytes, LIMITS } from "../../system/limits.ts";
import { RunError } from "../../system/run-errors.ts";
import { unique } from "../../system/values.ts";
import type { HttpReply } from "../types.ts";

/** A shorter value in `base_url` or `headers` is a setting, such as a version's date, which a reply may well hold. */
const SHORTEST_ECHO = 12;
/** With these, the request has not left this machine. */
const UNSENT = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "EHOSTUNREACH", "ENETUNREACH"];

/** A reply, or why none came. */
export type Exchanged =
  { reply: HttpReply; fault?: undefined } | { reply?: undefined; fault: string; isUnsent: boolean };

/** The same endpoint, with its secrets as a reply may spell them. */
function echoing(endpoint: Endpoint): Endpoint {
  const secrets = endpoint.secrets
    .flatMap((secret) => [secret, secret.split(" ").at(-1)!])
    .filter((secret) => secret === endpoint.key || secret.length >= SHORTEST_ECHO)
    .flatMap((secret) => [secret, encodeURIComponent(secret)]);
  return { ...endpoint, secrets: unique(secrets) };
}

async function replyOf(response: IncomingMessage, line: Line, onData: () => void): Promise<HttpReply> {
  const chunks: Buffer[] = [];
  let size = 0;
  const body = decoded(response);
  response.on("error", (error) => body.destroy(error));
  for await (const chunk of body as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > LIMITS.apiMessageBytes) {
      const limit = inMegabytes(LIMITS.apiMessageBytes);
      throw new RunError("LimitError", `the reply of api/${line.provider.name} is larger than the limit of ${limit}`);
    }
    chunks.push(chunk);
    onData();
  }
  const endpoint = echoing(line.endpoint);
  // A cookie may be a session that the key has opened.
  const headers = Object.entries(response.headers)
    .filter(([name]) => name !== "set-cookie" && name !== "content-encoding")
    .map(([name, value]) => [name, withoutSecrets(String(value), endpoint)] as const);
  const text = new TextDecoder().decode(maskedBytes(Buffer.concat(chunks), endpoint));
  return { status: response.statusCode!, headers: Object.fromEntries(headers), text };
}

/** One request and its reply. The provider's `timeout` is how long it may be silent. */
export async function exchange(line: Line, outgoing: Outgoing, signal: AbortSignal): Promise<Exchanged> {
  signal.throwIfAborted();
  const silenceMs = line.provider.connection.timeout ?? POLICY.silenceMs;
  const request = startRequest(line.env, line.endpoint, outgoing);
  let isLate = false;
  const timer = setTimeout(() => ((isLate = true), request.destroy()), silenceMs);
  const cancel = () => request.destroy();
  const own = AbortSignal.any([signal]);
  own.addEventListener("abort", cancel);
  try {
    const response = await new Promise<IncomingMessage>((done, fail) => request.on("response", done).on("error", fail));
    timer.refresh();
    return { reply: await replyOf(response, line, () => timer.refresh()) };
  } catch (error) {
    request.destroy();
    signal.throwIfAborted();
    if (error instanceof LoadoutError) throw error;
    const code = errorCode(error) ?? "";
    const fault = isLate ? `it was silent for ${silenceMs} ms` : `the connection failed${code && ` (${code})`}`;
    return { fault, isUnsent: UNSENT.includes(code) };
  } finally {
    clearTimeout(timer);
    own.removeEventListener("abort", cancel);
  }
}
