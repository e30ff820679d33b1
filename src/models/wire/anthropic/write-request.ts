import { type Fields, nonEmpty } from "../../../system/values.ts";
import type { Media, ModelRequest, Text } from "../../message.ts";
import type { Block } from "../../reply.ts";
import type { Destination } from "../codec.ts";
import { objectIn } from "../cursor.ts";
import { budgetOf, isOn, levelOf } from "../effort.ts";
import { fromUser, historyFor, toolsFor, type Turn } from "../history.ts";
import { isImage, mediaAsText, PDF } from "../media.ts";
import { capped, type Quirks, quirksOf } from "../quirks.ts";
import { withJsonMode } from "../refused-options.ts";
import { closedSchema } from "../schemas.ts";
import { CALL_ID } from "./ids.ts";

/** The format needs a limit. Every Claude since 3.7 takes this one. */
export const DEFAULT_MAX_TOKENS = 32_000;
const LEAST_BUDGET = 1024;
const IMAGES = new Set(["image/jpeg", "image/png", "image/gif", "image/webp"]);

export function writeAnthropicRequest(request: ModelRequest, to: Destination): unknown {
  const quirks = quirksOf(to);
  const history = historyFor(withJsonMode(request), to, "anthropic", CALL_ID);
  const turns = fromUser(history.turns);
  const { tools, choice } = toolsFor(request);
  const maxTokens = capped(request.maxTokens ?? DEFAULT_MAX_TOKENS, quirks)!;
  // Thinking cannot go with a forced call, nor with the start of an answer.
  const isForced = choice === "required" || typeof choice === "object" || turns.at(-1)?.role === "assistant";
  const thinking = isForced ? undefined : thinkingFor(request, turns, maxTokens, quirks);
  const isSampled = !thinking && !quirks.fixedSampling;
  const system = history.system.map((text): Fields => ({ type: "text", text }));
  const definitions = tools?.map(({ name, description, schema }): Fields => ({
    name,
    description,
    input_schema: schema,
  }));
  const messages = turns.map((turn) => ({ role: turn.role, content: contentOf(turn) }));
  // Other formats cache by themselves. The user's turn before the last is where the previous request wrote its entry.
  const fromUsers = messages.filter(({ role }) => role === "user").slice(-2);
  for (const list of [definitions, system, ...fromUsers.map(({ content }) => content)]) {
    const last = list?.at(-1);
    if (last) last.cache_control = { type: "ephemeral" };
  }
  const { temperature, topP, output } = request;
  const effort = quirks.adaptive ? levelOf(request.reasoning) : undefined;
  return {
    model: to.model,
    max_tokens: maxTokens,
    stream: request.stream,
    system: nonEmpty(system),
    tools: definitions,
    messages,
    tool_choice: tools && choiceOf(choice, request.parallelCalls),
    thinking,
    output_config: nonEmpty({
      ...(effort && { effort }),
      ...(output?.schema && { format: { type: "json_schema", schema: closedSchema(output.schema) } }),
    }),
    // The scale ends at 1 here, and a request may set only one of the two.
    temperature: isSampled && temperature !== undefined ? Math.min(temperature, 1) : undefined,
    top_p: isSampled && temperature === undefined ? topP : undefined,
    stop_sequences: nonEmpty(request.stop?.filter((stop) => /\S/.test(stop))),
  };
}

function thinkingFor({ reasoning }: ModelRequest, turns: Turn[], maxTokens: number, quirks: Quirks) {
  if (!isOn(reasoning) || quirks.noReasoning) return undefined;
  if (quirks.adaptive) return { type: "adaptive", display: "summarized" };
  // With a budget, a run of calls must have begun with thinking, and another model's has been dropped.
  const begin = turns.findLastIndex((turn) => turn.role === "user" && turn.results.length === 0);
  const first = turns[begin + 1];
  if (first && first.parts[0]?.type !== "reasoning") return undefined;
  const asked = Math.max(budgetOf(reasoning) ?? budgetOf({ effort: "medium" })!, LEAST_BUDGET);
  const budget = asked < maxTokens ? asked : Math.floor(maxTokens / 2);
  return budget < LEAST_BUDGET ? undefined : { type: "enabled", budget_tokens: budget };
}

function choiceOf(choice: ModelRequest["toolChoice"], parallelCalls: boolean | undefined) {
  if (choice === "none") return { type: "none" };
  const single = parallelCalls === false ? { disable_parallel_tool_use: true } : undefined;
  if (typeof choice === "object") return { type: "tool", name: choice.name, ...single };
  return choice || single ? { type: choice === "required" ? "any" : "auto", ...single } : undefined;
}

function contentOf(turn: Turn): Fields[] {
  if (turn.role === "assistant") return turn.parts.map(blockOf);
  const results = turn.results.map(({ id, content, isError }) => ({
    type: "tool_result",
    tool_use_id: id,
    content: nonEmpty(content.map(shownOf)),
    is_error: isError || undefined,
  }));
  return [...results, ...turn.parts.map(shownOf)];
}

function blockOf(part: Block): Fields {
  if (part.type === "text") return { type: "text", text: part.text };
  if (part.type === "call")
    return { type: "tool_use", id: part.id, name: part.name, input: objectIn(part.input) ?? {} };
  const { signature, data } = part.seal!.data;
  return data === undefined
    ? { type: "thinking", thinking: part.text, signature }
    : { type: "redacted_thinking", data };
}

function shownOf(part: Text | Media): Fields {
  if (part.type === "text") return { type: "text", text: part.text };
  const { mime, data, url, name } = part;
  const source = url === undefined ? { type: "base64", media_type: mime, data } : { type: "url", url };
  if (mime === PDF) return { type: "document", source, title: name };
  if (url === undefined ? IMAGES.has(mime ?? "") : isImage(part)) return { type: "image", source };
  return { type: "text", text: mediaAsText(part) };
}
