import { Counter } from "./counting/counter.ts";
import type { ModelRequest } from "./message.ts";

/** The rest is sampled, which bounds the time of a count. */
const MOST_COUNTED = 64 * 1024;

/** The input tokens of a request, for a provider that cannot say. */
export async function estimateTokens(request: ModelRequest): Promise<number> {
  const counter = new Counter(request.model);
  const { tokens } = await counter.conversation(request, MOST_COUNTED);
  const schema = request.output?.schema;
  return tokens + (schema ? (await counter.text(JSON.stringify(schema), MOST_COUNTED)).tokens : 0);
}
