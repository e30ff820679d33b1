import { once } from "node:events";
import { createServer } from "node:http";
import { onHub } from "../runtime/hub.mjs";

let ids = 0;

/** A reply is text, or a list of `[name, input]`. */
export function streamOf(reply) {
  const calls =
    Array.isArray(reply) &&
    reply.map(([name, input], index) => ({
      index,
      id: `c${++ids}`,
      function: { name, arguments: JSON.stringify(input) },
    }));
  const choice = calls
    ? { delta: { tool_calls: calls }, finish_reason: "tool_calls" }
    : { delta: { content: reply }, finish_reason: "stop" };
  return `data: ${JSON.stringify({ choices: [choice], usage: { prompt_tokens: 1, completion_tokens: 1 } })}\n\ndata: [DONE]\n\n`;
}

/** Calls `use` with a runtime whose provider `mock` answers each request's bytes with what `answer` gives. */
export async function withModel(answer, files, use) {
  const server = createServer(async (request, response) => {
    const chunks = [];
    await once(
      request.on("data", (chunk) => chunks.push(chunk)),
      "end",
    );
    const arrivedAt = performance.now();
    const reply = await answer(Buffer.concat(chunks), arrivedAt);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(streamOf(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const provider = `mock: { type: openai-compatible, base_url: "http://127.0.0.1:${server.address().port}" }`;
  try {
    return await onHub({ "api/mock.yaml": provider, ...files }, use);
  } finally {
    server.close().closeAllConnections();
  }
}

export function requireDone({ stop_reason, error }) {
  if (stop_reason !== "done") throw new Error(`The agent stopped with ${stop_reason}: ${error.message}`);
}
