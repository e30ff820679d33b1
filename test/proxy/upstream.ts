import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export const FORMATS = ["anthropic", "openai-compatible", "openai-responses", "gemini"] as const;
export type Format = (typeof FORMATS)[number];

export const data = (value: object) => `data: ${JSON.stringify(value)}\n\n`;
export const named = (type: string, rest: object = {}) => `event: ${type}\n${data({ type, ...rest })}`;
export const chunk = (delta: object, finish_reason: string | null = null) =>
  data({ id: "reply_1", model: "m", choices: [{ index: 0, delta, finish_reason }] });
const item = (text: string) => ({ id: "i", type: "message", content: [{ type: "output_text", text }] });
const candidate = (text: string, more?: object) => ({
  responseId: "reply_1",
  candidates: [{ content: { role: "model", parts: [{ text }] }, ...more }],
});
const geminiUsage = { usageMetadata: { promptTokenCount: 11, candidatesTokenCount: 7 } };
const usage = { input_tokens: 11, output_tokens: 7 };
const chatUsage = { prompt_tokens: 11, completion_tokens: 7 };

/** A stream in three parts, of which `head` holds no content; and the same reply in one piece. */
export const REPLIES = {
  anthropic: {
    head:
      named("message_start", { message: { id: "reply_1", model: "m", content: [], usage } }) +
      named("ping") +
      named("content_block_start", { index: 0, content_block: { type: "text", text: "" } }),
    text: (text: string) => named("content_block_delta", { index: 0, delta: { type: "text_delta", text } }),
    tail:
      named("content_block_stop", { index: 0 }) +
      named("message_delta", { delta: { stop_reason: "end_turn" }, usage }) +
      named("message_stop"),
    whole: (text: string) => ({ id: "reply_1", content: [{ type: "text", text }], stop_reason: "end_turn", usage }),
  },
  "openai-compatible": {
    head: `: keep-alive\n\n${chunk({ role: "assistant", content: "" })}`,
    text: (content: string) => chunk({ content }),
    tail: `${chunk({}, "stop")}${data({ id: "reply_1", choices: [], usage: chatUsage })}data: [DONE]\n\n`,
    whole: (content: string) => ({
      id: "reply_1",
      choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }],
      usage: chatUsage,
    }),
  },
  "openai-responses": {
    head:
      named("response.created", { response: { id: "reply_1", model: "m", output: [] } }) +
      named("response.output_item.added", { output_index: 0, item: { id: "i", type: "message", content: [] } }),
    text: (delta: string) => named("response.output_text.delta", { output_index: 0, item_id: "i", delta }),
    tail: named("response.completed", { response: { id: "reply_1", status: "completed", output: [], usage } }),
    whole: (text: string) => ({ id: "reply_1", status: "completed", output: [item(text)], usage }),
  },
  gemini: {
    head: "",
    text: (text: string) => data(candidate(text)),
    tail: data({ ...candidate("", { finishReason: "STOP" }), ...geminiUsage }),
    whole: (text: string) => ({ ...candidate(text, { finishReason: "STOP" }), ...geminiUsage }),
  },
};

export interface Heard {
  url: string;
  headers: IncomingHttpHeaders;
  text: string;
  body: any;
  format: Format;
  at: number;
  response: ServerResponse;
  /** Resolves when the request is over, to whether the proxy hung up before the reply's end. */
  wasCut: Promise<boolean>;
}

export type Step = (heard: Heard) => unknown;

export const streamOf = (format: Format, text = "hello") =>
  REPLIES[format].head + REPLIES[format].text(text) + REPLIES[format].tail;

export const openStream = ({ response }: Heard) => response.writeHead(200, { "content-type": "text/event-stream" });

export const json =
  (status: number, body: unknown, headers?: object): Step =>
  ({ response }) =>
    response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(typeof body === "string" ? body : JSON.stringify(body));

export const fails = (status: number, message = "it failed", headers?: object) =>
  json(status, { error: { message } }, headers);

export const says =
  (text: string): Step =>
  (heard) =>
    heard.body?.stream || heard.url.includes(":stream")
      ? openStream(heard).end(streamOf(heard.format, text))
      : json(200, REPLIES[heard.format].whole(text))(heard);

export const streams =
  (text: string): Step =>
  (heard) =>
    openStream(heard).end(text);

export const silent: Step = () => {};
export const hangsUp: Step = ({ response }) => response.destroy();

function formatAt(url: string): Format {
  if (url.includes("/messages")) return "anthropic";
  if (url.includes("/responses")) return "openai-responses";
  return url.includes("/models/") ? "gemini" : "openai-compatible";
}

/** A provider on loopback that takes each step once, and after the last does `otherwise`, or says `words`. */
export class Upstream {
  readonly heard: Heard[] = [];
  steps: Step[] = [];
  otherwise?: Step;
  connections = 0;
  url = "";
  readonly server = createServer(async (request, response) => {
    const wasCut = once(response, "close").then(() => !response.writableEnded);
    const text = (await buffer(request)).toString();
    const { url = "", headers } = request;
    const body = text === "" ? undefined : JSON.parse(text);
    const heard = { url, headers, text, body, format: formatAt(url), at: performance.now(), response, wasCut };
    this.heard.push(heard);
    (this.steps.shift() ?? this.otherwise ?? says(this.words))(heard);
  }).on("connection", () => (this.connections += 1));

  constructor(readonly words = "hello") {}

  get last(): Heard {
    return this.heard.at(-1)!;
  }

  async listen(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }
}
