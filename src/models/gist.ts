import type { Call, ModelRequest } from "./message.ts";

/**
 * What reading and writing a reply need of its request: the options, the tools' names and the calls' ids. A stream lasts
 * for minutes, and would otherwise keep the whole conversation in memory.
 */
export function gistOf(request: ModelRequest): ModelRequest {
  const calls: Call[] = [];
  for (const { parts } of request.messages)
    for (const part of parts)
      if (part.type === "call") calls.push({ type: "call", id: part.id, name: part.name, input: "" });
  return {
    ...request,
    messages: [{ role: "assistant", parts: calls }],
    tools: request.tools.map(({ name, declared }) => ({ name, declared, schema: {} })),
  };
}
