import type { UsageRecord } from "../../models/usage-record.ts";
import type { Status } from "../../queue/types.ts";
import type { Shared } from "../../runtime/shared.ts";
import { parentIn, randomId, type SpanRecord } from "../../system/trace.ts";
import type { Metrics } from "./metrics.ts";
import type { RunQueue } from "../run-queue.ts";

function spanOf(record: UsageRecord, traceparent: unknown): SpanRecord {
  const { at, ms, provider, model, usage, firstMs, tool, token, error } = record;
  const parent = parentIn(traceparent);
  const ending = error === "cancelled" ? { cancelled: true } : { failed: error };
  return {
    time: at - ms,
    duration_ms: ms,
    trace_id: parent?.traceId ?? randomId(4),
    span_id: randomId(2),
    parent_id: parent?.id,
    component: `api/${provider}`,
    name: "proxy",
    fields: { model: `${provider}/${model}`, usage, first_ms: firstMs, client: tool, asked_by: token, ...ending },
  };
}

/** Has the daemon's work counted in the metrics, and sent as traces. Gives the listener for the proxy's requests. */
export function observe(metrics: Metrics, shared: Shared, queue: RunQueue) {
  const { pool } = shared;
  const { exported } = shared.traces;
  exported.reportTo(pool.log);
  shared.traces.onSpan = metrics.noteSpan;
  // The gateway's calls and the proxy's requests are not stored, since they would crowd the runs out.
  pool.onSpan = (span) => {
    if ("level" in span) return;
    metrics.noteSpan(span);
    exported.add(span);
  };
  async function runsThatAre(...statuses: Status[]) {
    const counts = await queue.counts();
    return counts && statuses.map((status): [{ status: Status }, number] => [{ status }, counts[status] ?? 0]);
  }
  metrics.watch(
    { name: "mcp_servers_running", help: "MCP servers that are up or starting.", read: () => pool.active.length },
    { name: "skill_processes", help: "Processes of callable skills.", read: () => shared.hosts.size },
    {
      name: "queue_runs",
      help: "Runs in the queue, which with Redis is that of all daemons.",
      labels: ["status"],
      read: () => runsThatAre("queued", "running"),
    },
    {
      name: "queue_runs_ended_total",
      help: "Queued runs that have ended, with Redis on any worker.",
      labels: ["status"],
      isTotal: true,
      read: () => runsThatAre("succeeded", "failed", "cancelled"),
    },
  );
  return exported.isOn
    ? (record: UsageRecord, traceparent: unknown) => exported.add(spanOf(record, traceparent))
    : undefined;
}
