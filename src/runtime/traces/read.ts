import { setImmediate as nextTurn } from "node:timers/promises";
import { RETENTION, retentionOf } from "../../hub/retention.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { jsonLines } from "../../system/json-lines.ts";
import { RunError } from "../../system/run-errors.ts";
import type { LogRecord, SpanRecord, TraceRecord } from "../../system/trace.ts";
import { append, type Fields, groupBy, omit, unique } from "../../system/values.ts";
import { traceFiles, unlessPruned } from "./files.ts";

/** A step with what it logged and what it called. */
export interface TraceNode extends SpanRecord {
  logs: LogRecord[];
  children: TraceNode[];
  /** It is still running, or its record is gone, so it is known only by what lies below it. */
  unfinished?: true;
}

export interface Trace {
  trace_id: string;
  /** Several where runs have joined a caller's trace. */
  roots: TraceNode[];
}

export const isSpan = (record: TraceRecord): record is SpanRecord => "duration_ms" in record;

/** None for a line that is no record. */
export function recordOf(stored: Fields): TraceRecord | undefined {
  const row = omit(stored, ["version"]);
  const texts = [row.trace_id, row.span_id, row.component, "duration_ms" in row ? row.name : row.message];
  const isWhole = typeof row.time === "number" && texts.every((text) => typeof text === "string");
  return isWhole ? (row as unknown as TraceRecord) : undefined;
}

/** Each file's records whose line holds one of `marks`, from the newest file to the oldest. */
export async function* recordsByFile(host: Host, marks: string[]): AsyncGenerator<TraceRecord[]> {
  for (const path of traceFiles(host).reverse()) {
    let rows: Fields[] = [];
    unlessPruned(() => (rows = [...jsonLines(path, marks)]));
    yield rows.flatMap((row) => recordOf(row) ?? []);
    await nextTurn();
  }
}

/** The root spans of the runs that ended last, the latest first. */
export async function recentTraces(
  host: Host,
  most = 20,
  isWanted?: (root: SpanRecord) => boolean,
): Promise<SpanRecord[]> {
  const roots: SpanRecord[] = [];
  for await (const records of recordsByFile(host, ['"component":"runtime"'])) {
    const spans = records.filter(isSpan).filter((span) => span.component === "runtime" && isWanted?.(span) !== false);
    append(roots, spans.reverse());
    if (roots.length >= most) break;
  }
  return roots.slice(0, most);
}

function treeOf(records: TraceRecord[]): TraceNode[] {
  const nodes = new Map<string, TraceNode>();
  for (const span of records.filter(isSpan)) nodes.set(span.span_id, { ...span, logs: [], children: [] });
  const logs = records.filter((record): record is LogRecord => !isSpan(record));
  for (const [span_id, own] of groupBy(logs, (log) => log.span_id)) {
    const { time, trace_id, component } = own[0]!;
    const standIn = { time, trace_id, span_id, component, name: "", duration_ms: 0, unfinished: true as const };
    nodes.set(span_id, { ...(nodes.get(span_id) ?? standIn), logs: own, children: [] });
  }
  const roots: TraceNode[] = [];
  for (const node of [...nodes.values()].sort((a, b) => a.time - b.time))
    (nodes.get(node.parent_id ?? "")?.children ?? roots).push(node);
  return roots;
}

/** `typed` is a trace's id, the start of one, or `last`. */
export async function readTrace(host: Host, typed: string): Promise<Trace> {
  const wish = typed.trim().toLowerCase();
  if (!/^(?:last|[\da-f]{1,32})$/.test(wish))
    throw new LoadoutError("usage", `"${typed}" is no trace id`, { hint: "Give an id, the start of one, or `last`." });
  const start = wish === "last" ? (await recentTraces(host, 1))[0]?.trace_id : wish;
  if (start === undefined) throw new RunError("NotFoundError", "no run has been traced yet");
  const batches: TraceRecord[][] = [];
  for await (const batch of recordsByFile(host, [`"trace_id":"${start}`])) batches.unshift(batch);
  const records = batches.flat().filter(({ trace_id }) => trace_id.startsWith(start));
  const ids = unique(records.map(({ trace_id }) => trace_id));
  if (ids.length === 1) return { trace_id: ids[0]!, roots: treeOf(records) };
  if (ids.length > 1)
    throw new LoadoutError("usage", `${ids.length} traces start with ${start}`, { hint: "Give more of the id." });
  throw new RunError("NotFoundError", `there is no trace ${start}`, {
    hint: `Traces are kept for up to ${(retentionOf(host, "traces") ?? RETENTION.traces).days} days. \`loadout logs runtime\` lists the latest.`,
  });
}
