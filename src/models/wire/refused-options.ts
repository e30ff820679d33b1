import type { Failure } from "../failure.ts";
import type { Media, ModelRequest, Part, Text } from "../message.ts";
import { isImage, mediaAsText, textPart } from "./media.ts";

// A client tunes its request for its own vendor's model. Nothing says what another model takes, except its refusal.

const WORDING = {
  reasoning: /reasoning[_. ]?effort|thinking[_ ]?(?:budget|config)|budget_tokens|support (?:thinking|reasoning)/i,
  maxTokens: /max_?(?:completion_|output_?)?tokens/i,
  temperature: /temperature/i,
  topP: /top_?p\b/i,
  stop: /['"`]stop['"`]|stop_?sequences|argument[^.]*: stop\b/i,
  parallelCalls: /parallel_tool_calls/,
  output: /response_format|json_schema|output_config\.format/,
  images:
    /unknown variant `image_url`|not support (?:image|vision|multimodal)|not a multimodal model|image input is not supported|image_url is only supported/i,
};

/** OpenRouter, vLLM and Anthropic count the limit of the output against the window, and no compacting cures that. */
const COUNTS_OUTPUT = /in the (?:output|completion)\)|max_(?:completion_)?tokens/;

const LONGEST_SEARCHED = 2000;

export type Option = keyof typeof WORDING;

/** The option of this request that a provider's refusal names. The request is worth sending again without it. */
export function refusedOption({ kind, message }: Failure, request: ModelRequest): Option | undefined {
  const words = message.slice(0, LONGEST_SEARCHED);
  if (kind === "overflow") return isSet(request, "maxTokens") && COUNTS_OUTPUT.test(words) ? "maxTokens" : undefined;
  if (kind !== "bad-request") return undefined;
  return (Object.keys(WORDING) as Option[]).find((key) => WORDING[key].test(words) && isSet(request, key));
}

const isPicture = (part: Part) => part.type === "media" && isImage(part);

function isSet(request: ModelRequest, option: Option): boolean {
  if (option !== "images") return request[option] !== undefined;
  const parts = request.messages.flatMap((message) => message.parts);
  return parts.some((part) => (part.type === "result" ? part.content.some(isPicture) : isPicture(part)));
}

/** One screenshot in the history would otherwise fail every later turn. */
function withoutImages(request: ModelRequest): ModelRequest {
  const shown = (part: Text | Media) => (part.type === "media" && isImage(part) ? textPart(mediaAsText(part)) : part);
  const within = (part: Part): Part =>
    part.type === "result" ? { ...part, content: part.content.map(shown) } : part.type === "media" ? shown(part) : part;
  const messages = request.messages.map(({ role, parts }) => ({ role, parts: parts.map(within) }));
  return { ...request, messages, images: false };
}

export function withoutOption(request: ModelRequest, option: Option): ModelRequest {
  if (option === "images") return withoutImages(request);
  return { ...(option === "output" ? askingForJson(request) : request), [option]: undefined };
}

/** Says in words what `output` asks for. */
function askingForJson(request: ModelRequest): ModelRequest {
  if (!request.output) return request;
  const { schema } = request.output;
  const text = `Reply with JSON only${schema ? `, in this schema: ${JSON.stringify(schema)}` : "."}`;
  return { ...request, messages: [...request.messages, { role: "system", parts: [textPart(text)] }] };
}

/** OpenAI refuses JSON mode unless a message has the word, and Anthropic has no such mode. */
export const withJsonMode = (request: ModelRequest) => (request.output?.schema ? request : askingForJson(request));
