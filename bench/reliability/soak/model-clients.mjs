// Replies are read here without the product's codecs.
import { need } from "./tally.mjs";
import { FORMATS } from "./upstreams.mjs";

const FILLER = "Read the file before you change it. ";
const joined = (parts, textOf) => (parts ?? []).map((part) => textOf(part) ?? "").join("");

const chat = (path) => (model, stream, content) => [
  path,
  { model, stream, max_tokens: 99, messages: [{ role: "user", content }] },
];
const geminiText = (reply) => joined(reply.candidates?.[0].content?.parts, (part) => part.text);

/** For each format: a request, the text of a whole reply and of an event, and whether an event is the closing one. */
const CLIENTS = {
  anthropic: {
    ask: chat("/v1/messages"),
    whole: (reply) => joined(reply.content, (part) => part.text),
    delta: (event) => event.delta?.text,
    closes: (event) => event.type === "message_stop",
  },
  "openai-compatible": {
    ask: chat("/v1/chat/completions"),
    whole: (reply) => reply.choices?.[0].message.content,
    delta: (event) => event.choices?.[0]?.delta.content,
    closes: (event) => event === "[DONE]",
  },
  "openai-responses": {
    ask: (model, stream, input) => ["/v1/responses", { model, stream, input }],
    whole: (reply) => joined(reply.output, (item) => joined(item.content, (part) => part.text)),
    delta: (event) => (event.type === "response.output_text.delta" ? event.delta : ""),
    closes: (event) => event.type === "response.completed",
  },
  gemini: {
    ask: (model, stream, text) => [
      `/v1beta/models/${model}:${stream ? "streamGenerateContent?alt=sse" : "generateContent"}`,
      { contents: [{ role: "user", parts: [{ text }] }] },
    ],
    whole: geminiText,
    delta: geminiText,
    closes: (event) => event.candidates?.[0].finishReason !== undefined,
  },
};

const isFailure = (event) => typeof (event.error ?? event.response?.error)?.message === "string";

/** The data of server-sent events. A reply that is not streamed counts as one. */
export const eventsIn = (text) =>
  [...text.matchAll(/^(?:data: (.*)|(\{.*))$/gm)].map(([, data, bare]) =>
    data === "[DONE]" ? data : JSON.parse(data ?? bare),
  );

function judge(client, stream, mark, { status, text }) {
  if (status !== 200) return need(isFailure(JSON.parse(text)), "an error has no message", text);
  // Gemini's clients differ, so its failure is said as an event and again as bare JSON.
  const events = stream ? eventsIn(text.replace(/^data: (\{"error".*)\n\n\1\s*$/m, "$1")) : [];
  if (stream) {
    const ends = events.filter((event) => client.closes(event) || isFailure(event));
    need(ends.length === 1 && ends[0] === events.at(-1), "a stream has not exactly one final event", text);
    if (isFailure(ends[0])) return false;
  }
  need(
    (stream ? joined(events, client.delta) : client.whole(JSON.parse(text))) === mark,
    "not this request's answer",
    text,
  );
  return true;
}

export function modelClient(home, tally) {
  function step(pick) {
    const [format, stream] = [pick(...FORMATS), pick(true, false)];
    const to = pick(format, pick(...FORMATS));
    const model = pick(`steady-${to}/m`, `steady-${to}/m`, `flaky-${to}/m`, `either-${to}`);
    const filler = FILLER.repeat(pick(1, 1, 100, 2000));
    const ask = async (mark, signal) => {
      const reply = await home.send(...CLIENTS[format].ask(model, stream, mark + filler), { signal });
      const isAnswer = judge(CLIENTS[format], stream, mark, reply);
      need(isAnswer || !model.startsWith("steady"), "a sound provider's request failed", reply.text);
      if (isAnswer) tally.answeredBy(model);
      return isAnswer;
    };
    const way = `proxy, ${to === format ? "passing through" : "translating"}, ${stream ? "streamed" : "whole"}`;
    return tally.request(way, ask, pick.below(15) === 0 ? pick(1, 3, 10, 300) : undefined);
  }
  return { step, perSecond: 30 };
}
