import { append, type Fields, nonEmpty } from "../../../system/values.ts";
import type { Call, Media, ModelRequest, Text } from "../../message.ts";
import type { Destination } from "../codec.ts";
import { soundArguments } from "../cursor.ts";
import { levelOf } from "../effort.ts";
import { FOREIGN_CALL_SIGNATURE } from "../envelope.ts";
import { type AssistantTurn, historyFor, toolsFor, type UserTurn } from "../history.ts";
import { addressOf, attachedTo, callsIn, isImage, isMedia, mediaAsText, PDF, resultText, textOf } from "../media.ts";
import { cacheKeyOf } from "../openai.ts";
import { capped, type Quirks, quirksOf } from "../quirks.ts";
import { withJsonMode } from "../refused-options.ts";

const MOST_STOPS = 4;
const AUDIO = new Map([
  ["audio/wav", "wav"],
  ["audio/mp3", "mp3"],
  ["audio/mpeg", "mp3"],
]);

export function writeChatRequest(request: ModelRequest, to: Destination): unknown {
  const quirks = quirksOf(to);
  const { system, turns } = historyFor(withJsonMode(request), to, "openai-compatible", quirks.callIds);
  const { tools, choice } = toolsFor(request);
  const hasEchoed = turns.some(({ parts }) => parts.some((part) => "seal" in part && part.seal?.data.echo));
  const needs = { ...quirks, echoesReasoning: tools !== undefined && (hasEchoed || quirks.echoesReasoning) };
  const messages: Fields[] = [];
  for (const turn of turns)
    append(messages, turn.role === "user" ? userMessages(turn, quirks) : [assistantMessage(turn, needs)]);
  return {
    ...request.chatOnly,
    model: to.model,
    messages: system.length > 0 ? [{ role: "system", content: system.join("\n\n") }, ...messages] : messages,
    tools: tools?.map(({ name, description, schema, strict }) => ({
      type: "function",
      function: { name, description, parameters: schema, strict: strict || undefined },
    })),
    tool_choice: typeof choice === "object" ? { type: "function", function: choice } : choice,
    parallel_tool_calls: tools && request.parallelCalls === false ? false : undefined,
    [quirks.completionTokens ? "max_completion_tokens" : "max_tokens"]: capped(request.maxTokens, quirks),
    ...(!quirks.fixedSampling && { temperature: request.temperature, top_p: request.topP }),
    stop: quirks.completionTokens ? undefined : request.stop?.slice(0, MOST_STOPS),
    reasoning_effort: quirks.noReasoning ? undefined : levelOf(request.reasoning),
    response_format: request.output && formatOf(request.output),
    prompt_cache_key: quirks.cacheKey && cacheKeyOf(request, system, turns),
    stream: request.stream,
    stream_options: request.stream ? { include_usage: true } : undefined,
  };
}

const formatOf = ({ schema, name = "reply", strict }: NonNullable<ModelRequest["output"]>) =>
  schema ? { type: "json_schema", json_schema: { name, schema, strict } } : { type: "json_object" };

function assistantMessage({ parts }: AssistantTurn, { echoesReasoning, signsCalls }: Quirks): Fields {
  const reasoning = parts.filter((part) => part.type === "reasoning");
  const echoed = reasoning.map(({ seal, text }) => (seal?.data.echo ? text : "")).join("");
  const calls = callsIn(parts);
  return {
    role: "assistant",
    content: textOf(parts) || null,
    reasoning_content: echoed || (echoesReasoning ? "" : undefined),
    reasoning_details: nonEmpty(reasoning.flatMap(({ seal }) => seal?.data.details ?? [])),
    tool_calls: nonEmpty(calls.map((call, index) => callOf(call, signsCalls && index === 0))),
  };
}

function callOf({ id, name, input, seal }: Call, needsSignature: boolean | undefined): Fields {
  const signature = seal?.data.signature ?? (needsSignature ? FOREIGN_CALL_SIGNATURE : undefined);
  return {
    id,
    type: "function",
    function: { name, arguments: soundArguments(input) },
    extra_content: signature && { google: { thought_signature: signature } },
  };
}

/** A tool message holds only text, so a result's media follows in the user's. */
function userMessages({ results, parts }: UserTurn, { answersResults }: Quirks): Fields[] {
  const messages = results.map((result): Fields => ({
    role: "tool",
    tool_call_id: result.id,
    content: resultText(result),
  }));
  const shown: (Text | Media)[] = [];
  for (const result of results) append(shown, attachedTo(result));
  append(shown, parts);
  if (shown.length === 0) return messages;
  if (answersResults && results.length > 0) messages.push({ role: "assistant", content: "Noted." });
  // Text-only servers take only a string.
  messages.push({ role: "user", content: shown.some(isMedia) ? shown.map(partOf) : textOf(shown) });
  return messages;
}

function partOf(part: Text | Media): Fields {
  if (part.type === "text") return { type: "text", text: part.text };
  if (isImage(part)) return { type: "image_url", image_url: { url: addressOf(part) } };
  const { mime = "", data, name = "document.pdf" } = part;
  if (data && mime === PDF) return { type: "file", file: { filename: name, file_data: addressOf(part) } };
  if (data && AUDIO.has(mime)) return { type: "input_audio", input_audio: { data, format: AUDIO.get(mime) } };
  return { type: "text", text: mediaAsText(part) };
}
