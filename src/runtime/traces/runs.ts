import type { Host } from "../../system/host.ts";
import { recentTraces } from "./read.ts";

export const RUN_KINDS = ["skill", "agent", "prompt", "other"] as const;

/** The latest runs. A health check is traced too, and would bury them. */
export async function recentRuns(host: Host, most: number) {
  const roots = await recentTraces(host, most, ({ name }) => name !== "health");
  return roots.map(({ trace_id, span_id, name, time, duration_ms, error }) => ({
    trace_id,
    span_id,
    name,
    kind: RUN_KINDS.find((kind) => name.startsWith(`${kind} `)) ?? "other",
    time,
    duration_ms,
    failure: error && { type: error.type, message: error.message },
  }));
}
