import type { ModelRequest } from "../../models/message.ts";
import { readChatRequest } from "../../models/wire/chat/read-request.ts";
import { LoadoutError } from "../../system/errors.ts";
import { invalidInput } from "../../system/run-errors.ts";
import { type Run, warn } from "../../system/run.ts";
import { type Fields, pick } from "../../system/values.ts";

/** These ask for a reply of a kind that cannot be handed back. */
const UNANSWERABLE = new Set([
  "logprobs",
  "top_logprobs",
  "audio",
  "modalities",
  "web_search_options",
  "stream_options",
]);
/** What the one form of a request can hold. */
const CARRIED = new Set(
  `model messages tools tool_choice parallel_tool_calls max_tokens max_completion_tokens temperature top_p stop n stream
  reasoning reasoning_effort response_format prompt_cache_key`.split(/\s+/),
);

export function warnOfUnsent(run: Run, keys: string[]): void {
  if (keys.length > 0) warn(run, `not passed on to the model: ${keys.join(", ")}`);
}

/** Its `model` is empty if it names none. */
export function requestIn(body: Fields, run: Run): ModelRequest {
  if (body.stream) throw invalidInput("a skill's model call cannot be streamed", "Leave out `stream`.");
  if ((body.n ?? 1) !== 1)
    throw invalidInput("a skill's model call gives one choice", "Leave out `n`, and call again.");
  let request: ModelRequest;
  try {
    request = readChatRequest({ ...body, model: body.model ?? "" });
  } catch (error) {
    throw error instanceof LoadoutError ? invalidInput(`the request's ${error.message}`, error.details.hint) : error;
  }
  if (request.messages.length === 0) throw invalidInput("the request has no messages");
  const { maxTokens = 1 } = request;
  if (!Number.isInteger(maxTokens) || maxTokens < 1) throw invalidInput("max_tokens must be a whole number above 0");
  const others = Object.keys(body).filter((key) => !CARRIED.has(key) && (body[key] ?? undefined) !== undefined);
  warnOfUnsent(run, [...others.filter((key) => UNANSWERABLE.has(key)), ...(request.leftOut ?? [])]);
  return {
    ...request,
    chatOnly: pick(
      body,
      others.filter((key) => !UNANSWERABLE.has(key)),
    ),
  };
}
