import { type Attributes, SpanKind } from "@opentelemetry/api";
import type { Usage } from "../../../models/message.ts";
import { inputOf } from "../../../models/token-usage.ts";
import type { SpanRecord } from "../../../system/trace.ts";
import type { Fields } from "../../../system/values.ts";
import { safeFields, safeText } from "../safe.ts";

// The names are those of OpenTelemetry's semantic conventions for generative AI and for MCP.

interface Described {
  name: string;
  kind: SpanKind;
  attributes: Attributes;
}

function modelCall(origin: string, usage: Usage | undefined): Described {
  const at = origin.indexOf("/");
  const model = origin.slice(at + 1);
  const attributes = {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": origin.slice(0, at),
    "gen_ai.request.model": model,
    "gen_ai.usage.input_tokens": usage && inputOf(usage),
    "gen_ai.usage.output_tokens": usage?.output,
    "gen_ai.usage.cache_read.input_tokens": usage?.cacheRead,
    "gen_ai.usage.cache_creation.input_tokens": usage?.cacheWrite,
  };
  return { name: `chat ${model}`, kind: SpanKind.CLIENT, attributes };
}

const toolCall = (tool: string) => ({ "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool });

function byConvention({ component, method }: SpanRecord, name: string, { model, usage }: Fields): Described {
  if (component.startsWith("api/") && typeof model === "string") return modelCall(model, usage as Usage | undefined);
  if (method)
    return {
      name: `${method} ${name}`,
      kind: SpanKind.CLIENT,
      attributes: { ...toolCall(name), "mcp.method.name": method },
    };
  const kind = SpanKind.INTERNAL;
  const tool = /^tool\/(.+)/.exec(component)?.[1];
  if (tool) return { name: `execute_tool ${tool}`, kind, attributes: toolCall(tool) };
  if (component !== "runtime") return { name: `${component} ${name}`, kind, attributes: {} };
  return { name, kind, attributes: name === "agent run" ? { "gen_ai.operation.name": "invoke_agent" } : {} };
}

/** Of an error it gives only the type, since a provider's or a skill's message may quote a prompt. */
export function described(record: SpanRecord): Described {
  const fields = safeFields(record.fields) ?? {};
  const { attributes, ...rest } = byConvention(record, safeText(record.name), fields);
  for (const [key, value] of Object.entries(fields))
    if (typeof value !== "object") attributes[`loadout.${key}`] = value as string | number | boolean;
  const type = record.error?.type ?? (fields.failed === true ? "tool_error" : fields.failed);
  return {
    ...rest,
    attributes: { ...attributes, "loadout.component": record.component, "error.type": type as string | undefined },
  };
}
