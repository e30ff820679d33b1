import type { Format } from "../../hub/providers.ts";
import { exactHash } from "../../system/hash.ts";
import { withNote } from "../../system/json-schema/keywords.ts";
import { append, groupBy } from "../../system/values.ts";
import type { Call, Media, Message, ModelRequest, Part, Result, Text } from "../message.ts";
import type { Block } from "../reply.ts";
import type { Destination } from "./codec.ts";
import { textOf, textPart } from "./media.ts";
import { safeName } from "./names.ts";
import { toolSchema } from "./schemas.ts";

/** `results` answers each call of the turn before, in the order of the calls. */
export type UserTurn = { role: "user"; results: (Result & { name: string })[]; parts: (Text | Media)[] };
export type AssistantTurn = { role: "assistant"; parts: Block[] };
export type Turn = UserTurn | AssistantTurn;

const NO_RESULT = "The call was interrupted, and has no result.";

const isBlank = (part: Part) => part.type === "text" && !/\S/.test(part.text);

/**
 * A conversation as every provider accepts it: the system text first, roles that alternate, no blank text, one result for
 * each call, unique ids, safe names, and only the destination's own seals.
 */
export function historyFor(request: ModelRequest, to: Destination, format: Format, callIds = /./) {
  const { system, messages } = merged(
    request.messages,
    ({ seal }) => seal?.origin === to.origin && seal.format === format,
  );
  // Claude Code and Gemini CLI search in a request of its own, and would present a made-up answer as the results.
  if (request.tools.length === 0 && request.leftOut?.length)
    system.push(`Not available here: ${request.leftOut.join(", ")}. If the task needs that, say so, and do not guess.`);
  const idFor = idMaker(callIds);
  const turns: Turn[] = [];
  let waiting: { id: string; call: Call }[] = [];
  for (const { role, parts } of messages) {
    if (role === "user") {
      turns.push(userTurn(parts, waiting));
      waiting = [];
      continue;
    }
    const blocks = (parts as Block[]).map((part) => {
      if (part.type !== "call") return part;
      const call = { ...part, id: idFor(part.id), name: safeName(part.name), input: part.input || "{}" };
      waiting.push({ id: part.id, call });
      return call;
    });
    turns.push({ role: "assistant", parts: blocks });
  }
  if (waiting.length > 0) turns.push(userTurn([], waiting));
  return { system, turns };
}

function merged(given: Message[], isOwn: (part: Block) => boolean) {
  const system: string[] = [];
  const messages: Message[] = [];
  for (const message of given) {
    const role = message.role === "assistant" ? "assistant" : "user";
    let parts = message.parts.filter((part) => !isBlank(part));
    if (message.role === "system" && parts.length > 0) {
      const text = textOf(parts);
      if (messages.length === 0) {
        if (text) system.push(text);
        continue;
      }
      // It stays in its place, which keeps the cached prefix. Most providers take system text only at the head.
      parts = [textPart(`<system>\n${text}\n</system>`)];
    }
    if (role === "assistant") parts = ownBlocks(parts, isOwn);
    if (parts.length === 0) continue;
    const last = messages.at(-1);
    if (last?.role === role) append(last.parts, parts);
    else messages.push({ role, parts });
  }
  return { system, messages };
}

function ownBlocks(parts: Part[], isOwn: (part: Block) => boolean): Block[] {
  const blocks: Block[] = [];
  for (const part of parts) {
    if (part.type === "media" || part.type === "result") continue;
    if (isOwn(part)) blocks.push(part);
    else if (part.type !== "reasoning") blocks.push(part.seal ? { ...part, seal: undefined } : part);
  }
  // Providers refuse reasoning that led to nothing, as an interrupted turn leaves it.
  return blocks.every((part) => part.type === "reasoning") ? [] : blocks;
}

function userTurn(parts: Part[], waiting: { id: string; call: Call }[]): UserTurn {
  const given = parts.filter((part) => part.type === "result");
  const unclaimed = groupBy(given.reverse(), ({ id }) => id);
  const claimed = new Set<Part | undefined>();
  const results = waiting.map(({ id, call }): UserTurn["results"][number] => {
    const result = unclaimed.get(id)?.pop();
    claimed.add(result);
    const content = result?.content.filter((part) => !isBlank(part)) ?? [textPart(NO_RESULT)];
    return { type: "result", id: call.id, name: call.name, content, isError: result ? result.isError : true };
  });
  const rest: (Text | Media)[] = [];
  for (const part of parts) {
    if (part.type === "text" || part.type === "media") rest.push(part);
    else if (part.type === "result" && !claimed.has(part))
      append(
        rest,
        [textPart("The result of an earlier call:")],
        part.content.filter((inner) => !isBlank(inner)),
      );
  }
  return { role: "user", results, parts: rest };
}

/** A replacement depends only on what came before it, so the prefix is the same on the next turn. */
function idMaker(accepted: RegExp): (id: string) => string {
  const taken = new Set<string>();
  return (given) => {
    let id = given;
    if (taken.has(id) || !accepted.test(id)) {
      do id = exactHash(`${taken.size}:${id}`).slice(0, 9);
      while (taken.has(id));
    }
    taken.add(id);
    return id;
  };
}

/** Anthropic and Gemini want the user to speak first. */
export const fromUser = (turns: Turn[]): Turn[] =>
  turns[0]?.role === "user" ? turns : [{ role: "user", results: [], parts: [textPart("Begin.")] }, ...turns];

/** The tools under safe names, and a choice that is among them. */
export function toolsFor({ tools, toolChoice }: ModelRequest) {
  if (tools.length === 0) return {};
  const offered = tools.map(({ name, description, schema: given, strict }) => {
    const { schema, note } = toolSchema(given);
    return withNote({ name: safeName(name), description, schema, strict }, note);
  });
  if (typeof toolChoice !== "object") return { tools: offered, choice: toolChoice };
  const isOffered = tools.some(({ name }) => name === toolChoice.name);
  return { tools: offered, choice: isOffered ? { name: safeName(toolChoice.name) } : undefined };
}
