// Stands in for the web and for a model provider, so that the example needs no key and no network.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const PORT = 8765;
const page = readFileSync(new URL("page.html", import.meta.url));
const requests = [];

/** No model: its "summary" is the first sentence of each of the first paragraphs. */
function complete({ model, messages }) {
  const text = messages.flatMap(({ role, content }) => (role === "user" ? content : [])).join("\n");
  const sentences = text.match(/^[A-Z].*?\.(?= |$)/gm) ?? [];
  const message = { role: "assistant", content: sentences.slice(0, 3).join(" ") };
  return { id: "mock", object: "chat.completion", model, choices: [{ index: 0, message, finish_reason: "stop" }] };
}

async function answer(request) {
  switch (`${request.method} ${request.url}`) {
    case "GET /":
      return [200, "text/html; charset=utf-8", page];
    case "GET /requests":
      return [200, "application/json", JSON.stringify(requests, null, 2)];
    case "GET /v1/models":
      return [200, "application/json", JSON.stringify({ data: [{ id: "deepseek-chat" }] })];
    case "POST /v1/chat/completions":
      requests.push(await json(request));
      return [200, "application/json", JSON.stringify(complete(requests.at(-1)))];
    default:
      return [404, "text/plain", "Not found"];
  }
}

createServer(async (request, response) => {
  const [status, type, body] = await answer(request).catch((error) => [400, "text/plain", error.message]);
  response.writeHead(status, { "content-type": type }).end(body);
}).listen(PORT, "127.0.0.1", () => console.log(`Serving http://127.0.0.1:${PORT}/`));
