import type { UsageRecord } from "../../models/usage-record.ts";
import { cached } from "../../system/values.ts";
import type { Spent } from "../usage/history.ts";

/** One request to a model, as the proxy's log or a transcript has it. */
export interface ModelCall extends Partial<UsageRecord>, Pick<Spent, "cacheWriteHour"> {
  at: number;
  isProxied?: boolean;
  /** US dollars. Undefined where the price or the tokens are unknown. */
  price?: number;
}

export type CallMaker = (
  at: number,
  tool: string | undefined,
  project: string | undefined,
  rest: Partial<ModelCall>,
) => ModelCall;

/** Every request in the range is held at once, so all get one shape, and share the names that repeat. */
export function callMaker(): CallMaker {
  const names = new Map<string, string>();
  const shared = (name?: string) => name && cached(names, name, () => name);
  return (at, tool, project, rest) => ({
    at,
    id: rest.id,
    tool: shared(tool),
    project: shared(project),
    token: shared(rest.token),
    provider: shared(rest.provider),
    origin: shared(rest.origin),
    model: shared(rest.model),
    usage: rest.usage,
    cacheWriteHour: rest.cacheWriteHour,
    ms: rest.ms,
    firstMs: rest.firstMs,
    error: shared(rest.error),
    isProxied: rest.isProxied,
    price: undefined,
  });
}
