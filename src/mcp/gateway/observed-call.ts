import { parentIn, Span } from "../../system/trace.ts";
import { type Fields, valueAt } from "../../system/values.ts";
import type { Call } from "../upstream/call.ts";
import type { Gateway } from "./gateway.ts";
import { callTool, type Found } from "./tools.ts";

/** A client's call of a tool, as a span for whoever observes the pool. The runtime makes spans of its own. */
export async function observedCall(
  { pool, scope }: Gateway,
  found: Found,
  params: Fields,
  call: Call,
): Promise<Fields> {
  if (!pool.onSpan) return callTool(found, params, call);
  const parent = parentIn(valueAt(params, ["_meta", "traceparent"]));
  const span = new Span(pool.onSpan, `mcp/${found.member.served.name}`, found.tool.name, parent);
  span.method = "tools/call";
  span.fields.asked_by = scope.grant?.name;
  try {
    const result = await callTool(found, params, call);
    if (result.isError === true) span.fields.failed = true;
    span.end();
    return result;
  } catch (error) {
    span.end(error);
    throw error;
  }
}
