import { LoadoutError } from "../../system/errors.ts";
import { type Fields, isFields, valueAt } from "../../system/values.ts";
import type { Format } from "../../hub/providers.ts";
import { CODECS } from "../wire/codecs.ts";
import { type Count, Counter } from "./counter.ts";
import type { Conversation } from "./framing.ts";

/** Text, or a request in any of the four formats. With `tools` or `messages` beside it, `text` is a user's message. */
export interface Countable extends Fields {
  model?: string;
  text?: string;
  messages?: unknown[];
  tools?: unknown[];
}

const ANTHROPIC_BLOCKS = new Set<unknown>(["tool_use", "tool_result", "image", "document", "thinking"]);
const listAt = (value: unknown, key: string) => [valueAt(value, [key]) ?? []].flat();

function formatOf(request: Fields): Format {
  if (request.contents !== undefined) return "gemini";
  if (request.input !== undefined) return "openai-responses";
  const blocks = listAt(request, "messages").flatMap((message) => listAt(message, "content"));
  const isAnthropic =
    request.system !== undefined || blocks.some((block) => ANTHROPIC_BLOCKS.has(valueAt(block, ["type"])));
  return isAnthropic ? "anthropic" : "openai-compatible";
}

/** People also have tools as bare functions, and as Anthropic's API and MCP servers list them. */
function asChatTool(tool: unknown): unknown {
  if (!isFields(tool) || tool.name === undefined) return tool;
  const parameters = tool.parameters ?? tool.input_schema ?? tool.inputSchema;
  return { type: "function", function: { ...tool, parameters } };
}

function conversationIn({ text, functions, ...given }: Countable): Conversation {
  if (!Array.isArray(given.messages ?? [])) throw new LoadoutError("invalid", "messages must be a list");
  const messages = [...(given.messages ?? []), ...(text === undefined ? [] : [{ role: "user", content: text }])];
  const request = { ...given, model: "", messages, n: undefined };
  const format = formatOf(request);
  if (format !== "openai-compatible") return CODECS[format].readRequest(request, { model: "", stream: false });
  const tools = given.tools ?? functions;
  const read = CODECS[format].readRequest({ ...request, tools: Array.isArray(tools) ? tools.map(asChatTool) : tools });
  const named = read.messages.map((message, at) => {
    const name = valueAt(messages[at], ["name"]);
    return typeof name === "string" ? { ...message, name } : message;
  });
  return { messages: named, tools: read.tools };
}

/** The input tokens for `model`, which is `provider/model` or a bare name. It reads no hub and calls nobody. */
export async function countTokens(given: Countable): Promise<Count> {
  const { model, text } = given;
  for (const [key, value] of Object.entries({ model, text }))
    if (typeof (value ?? "") !== "string") throw new LoadoutError("invalid", `${key} must be a string`);
  const counter = new Counter(model ?? undefined);
  if (typeof text === "string" && !given.messages && !given.tools) return counter.text(text);
  return counter.conversation(conversationIn({ ...given, text: text ?? undefined }));
}
