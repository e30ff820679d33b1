import type { IncomingMessage } from "node:http";
import { decoded } from "../../models/calling/encodings.ts";
import type { Line } from "../../models/calling/line.ts";
import { POLICY } from "../../models/calling/policy.ts";
import { type HttpRequest as Outgoing, startRequest } from "../../models/calling/send.ts";
import type { Endpoint } from "../../models/endpoint.ts";
import { errorCode, LoadoutError } from "../../system/errors.ts";
import { inMegabytes, LIMITS } from "../../system/limits.ts";
import { RunError } from "../../system/run-errors.ts";
import { cached, unique } from "../../system/values.ts";
import { onAbort } from "../../system/waiting.ts";
import type { HttpReply } from "../types.ts";

/** A shorter value in `base_url` or `headers` is a setting, such as a version's date, which a reply may well hold. */
const SHORTEST_ECHO = 12;
/** With these, the request has not left this machine. */
const UNSENT = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "EHOSTUNREACH", "ENETUNREACH"];

/** A reply, or why none came. */
export type Exchanged =
  | { reply: HttpReply; fault?: undefined }
  | { reply?: undefined; fault: string; isUnsent: boolean };

/** A character as it stands, as JSON may escape it, or as an address or a page would. */
function spellings(char: string): string {
  const code = char.charCodeAt(0);
  const hex = code.toString(16).padStart(4, "0");
  return String.raw`(?:\\?\u${hex}|\\u${hex}|%${hex.slice(2)}|&#x0{0,2}${code.toString(16)};|&#${code};)`;
}

const masks = new WeakMap<Endpoint, (text: string) => string>();

function maskFor({ key, secrets }: Endpoint): (text: string) => string {
  const echoes = secrets
    .flatMap((secret) => [secret, secret.split(" ").at(-1)!])
    // The pattern for a token of some thousand characters would be too large to compile.
    .flatMap((secret) => secret.match(/[^]{1,256}/g) ?? [])
    .filter((secret) => secret === key || secret.length >= SHORTEST_ECHO);
  const patterns = unique(echoes).map((secret) => new RegExp(secret.replace(/[^]/g, spellings), "gi"));
  return (text) => patterns.reduce((masked, pattern) => masked.replace(pattern, "***"), text);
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
  const mask = cached(masks, line.endpoint, () => maskFor(line.endpoint));
  // A cookie may be a session that the key has opened.
  const headers = Object.entries(response.headers)
    .filter(([name]) => name !== "set-cookie" && name !== "content-encoding")
    .map(([name, value]) => [name, mask(String(value))] as const);
  const text = mask(new TextDecoder().decode(Buffer.concat(chunks)));
  return { status: response.statusCode!, headers: Object.fromEntries(headers), text };
}

/** One request and its reply. The provider's `timeout` is how long it may be silent. */
export async function exchange(line: Line, outgoing: Outgoing, signal: AbortSignal): Promise<Exchanged> {
  signal.throwIfAborted();
  const silenceMs = line.provider.connection.timeout ?? POLICY.silenceMs;
  const request = startRequest(line.env, line.endpoint, outgoing);
  let isLate = false;
  const timer = setTimeout(() => ((isLate = true), request.destroy()), silenceMs);
  const stopListening = onAbort(signal, () => request.destroy());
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
    stopListening();
  }
}
