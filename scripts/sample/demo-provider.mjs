// A scripted stand-in for a model provider, on loopback, in OpenAI's Chat format.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const ANSWER = "This reply is scripted: the demo runs no model.";
/** What it has an agent do, one call a turn. */
const SCRIPT = [
  ["read_file", { path: "README.md" }],
  ["skill__tide-report", { harbour: "BRS" }],
];
/** So that a trace has the shape of one with a real provider. */
const THINKING_MS = 120;

const roughTokens = (value) => Math.ceil(JSON.stringify(value).length / 4);

function replyTo({ messages, tools = [] }) {
  const offered = SCRIPT.filter(([name]) => tools.some((tool) => tool.function?.name === name));
  const turn = messages.filter(({ role }) => role === "tool").length;
  if (!offered[turn]) return { message: { role: "assistant", content: ANSWER }, finish_reason: "stop" };
  const [name, input] = offered[turn];
  const call = { index: 0, id: `call_${turn}`, type: "function", function: { name, arguments: JSON.stringify(input) } };
  return { message: { role: "assistant", content: null, tool_calls: [call] }, finish_reason: "tool_calls" };
}

async function complete(body) {
  await sleep(THINKING_MS);
  const { message, finish_reason } = replyTo(body);
  const usage = { prompt_tokens: roughTokens([body.messages, body.tools]), completion_tokens: roughTokens(message) };
  const head = { id: `chatcmpl-${crypto.randomUUID()}`, model: body.model, usage };
  if (!body.stream)
    return ["application/json", JSON.stringify({ ...head, choices: [{ index: 0, message, finish_reason }] })];
  const chunk = JSON.stringify({ ...head, choices: [{ index: 0, delta: message, finish_reason }] });
  return ["text/event-stream", `data: ${chunk}\n\ndata: [DONE]\n\n`];
}

/** Gives its `base_url`, and a function that stops it. */
export async function startProvider(models) {
  const server = createServer(async (request, response) => {
    try {
      const [type, body] = request.url.startsWith("/v1/models")
        ? ["application/json", JSON.stringify({ data: models.map((id) => ({ id })) })]
        : await complete(await json(request));
      response.writeHead(200, { "content-type": type }).end(body);
    } catch (error) {
      response.writeHead(400).end(JSON.stringify({ error: { message: error.message } }));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/v1`, close: () => server.close().closeAllConnections() };
}
