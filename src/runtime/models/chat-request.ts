import type { ModelRequest } from "../../models/message.ts";
import { readChatRequest } from "../../models/wire/chat/read-request.ts";
import { LoadoutError } from "../../system/errors.ts";
import { RunError } from "../../system/run-errors.ts";
import { type Run, warn } from "../../system/run.ts";
import type { Fields } from "../../system/values.ts";

/** What the one form of a request can hold. */
const CARRIED = new Set(
  `model messages tools tool_choice parallel_tool_calls max_tokens max_completion_tokens temperature top_p stop n stream
  reasoning reasoning_effort response_format prompt_cache_key`.split(/\s+/),
);

const refusal = (message: string, hint?: string) => new RunError("InvalidInputError", message, { hint });

/** Its `model` is empty if it names none. */
export function requestIn(body: Fields, run: Run): ModelRequest {
  if (body.stream) throw refusal("a skill's model call cannot be streamed", "Leave out `stream`.");
  let request: ModelRequest;
  try {
    request = readChatRequest({ ...body, model: body.model ?? "" });
  } catch (error) {
    throw error instanceof LoadoutError ? refusal(`the request's ${error.message}`, error.details.hint) : error;
  }
  if (request.messages.length === 0) throw refusal("the request has no messages");
  const { maxTokens = 1 } = request;
  if (!Number.isInteger(maxTokens) || maxTokens < 1) throw refusal("max_tokens must be a whole number above 0");
  const dropped = Object.keys(body).filter((key) => !CARRIED.has(key) && (body[key] ?? undefined) !== undefined);
  const unsent = [...dropped, ...(request.leftOut ?? [])];
  if (unsent.length > 0) warn(run, `not passed on to the model: ${unsent.join(", ")}`);
  return request;
}
