import { STOP_REASONS } from "../../agent/ending.ts";
import { STRATEGIES } from "../../hub/prompts.ts";
import { STATUSES } from "../../queue/types.ts";
import type { TraceNode } from "../../runtime/traces/read.ts";
import { ERROR_TYPES, type ErrorJson } from "../../system/run-errors.ts";
import { amount, anything, component, count, flag, listOf, map, oneOf, orNull, shape, text } from "./schema.ts";

// The runtime's replies.

export const error = component<ErrorJson>("Error");
const traceStep = component<TraceNode>("Step");
const place = { "path?": text, "line?": count, message: text, "hint?": text };
export const problems = listOf(shape(place));
const versions = listOf(shape({ version: text, weight: amount, calls: count, errors: count }));
const item = { name: text, scope: oneOf("user", "project"), path: text, description: text, versions };
const account = {
  trace_id: text,
  warnings: listOf(text),
  turns: count,
  usage: shape({ input: count, cache_read: count, cache_write: count, output: count }),
};
const compaction = { parameter: text, strategy: oneOf(...STRATEGIES), before: count, after: count };
const record = { time: amount, span_id: text, component: text, "fields?": map };

const savedRun = {
  id: text,
  project: text,
  model: text,
  task: text,
  status: oneOf(...STOP_REASONS, "running", "interrupted"),
  turns: count,
  started_at: text,
  trace_ids: listOf(text),
  "list?": text,
  "window?": count,
  "token?": text,
};

const queuedRun = shape({
  id: text,
  kind: oneOf("skill", "agent"),
  "skill?": text,
  token: orNull(text),
  status: oneOf(...STATUSES),
  cancel_requested: flag,
  attempts: count,
  max_attempts: count,
  worker: orNull(text),
  created_at: text,
  started_at: orNull(text),
  ended_at: orNull(text),
  "result?": anything,
  "error?": error,
  "trace_id?": text,
  "warnings?": account.warnings,
  "turns?": account.turns,
  "usage?": account.usage,
  "version?": text,
  "cached?": flag,
  "stop_reason?": oneOf(...STOP_REASONS),
  "stop_message?": text,
  "run_id?": orNull(text),
  "model_calls?": count,
  "cost?": orNull(amount),
  "estimated?": flag,
});

export const COMPONENTS = {
  Error: shape({ type: oneOf(...ERROR_TYPES), ...place, "transient?": flag, "data?": map, "cause?": error }),
  Step: shape({
    ...record,
    name: text,
    duration_ms: amount,
    "unfinished?": flag,
    "error?": error,
    logs: listOf(shape({ ...record, level: text, message: text })),
    children: listOf(traceStep),
  }),
};

export const SHAPES = {
  failure: shape({ error, "trace_id?": text }),
  skills: shape({
    skills: listOf(shape({ ...item, type: text, input: map, dependencies: listOf(text), trusted: flag })),
    errors: problems,
  }),
  called: shape({ result: anything, version: text, cached: flag, ...account }),
  prompts: shape({ prompts: listOf(shape({ ...item, parameters: listOf(text), "error?": error })), errors: problems }),
  rendered: shape({
    messages: listOf(shape({ role: text, content: text })),
    tokens: count,
    estimated: flag,
    compactions: listOf(shape({ ...compaction, "failed?": oneOf(...STRATEGIES), "reason?": text })),
    window: orNull(count),
    "model?": text,
    "version?": text,
    ...account,
  }),
  counted: shape({ tokens: count, estimated: flag, tokenizer: text }),
  health: shape({
    items: listOf(
      shape({
        item: text,
        status: oneOf("ready", "unavailable"),
        "latency_ms?": amount,
        "memory_bytes?": count,
        "detail?": text,
        "dependencies?": listOf(text),
        warnings: listOf(text),
        "error?": error,
      }),
    ),
    policy: map,
    errors: problems,
  }),
  agentRun: shape({
    result: orNull(text),
    stop_reason: oneOf(...STOP_REASONS),
    "stop_message?": text,
    run_id: orNull(text),
    model_calls: count,
    cost: orNull(amount),
    estimated: flag,
    ...account,
  }),
  agentRuns: shape({ runs: listOf(shape(savedRun)), errors: problems }),
  savedRun: shape({
    ...savedRun,
    path: text,
    agents: listOf(text),
    messages: listOf(
      shape({
        role: oneOf("user", "assistant", "harness"),
        text,
        "calls?": listOf(shape({ tool: text, arguments: text, result: text, is_error: flag })),
      }),
    ),
    todos: listOf(shape({ content: text, status: text })),
    tasks: listOf(
      shape({
        id: count,
        subject: text,
        description: text,
        status: text,
        owner: orNull(text),
        blockedBy: listOf(count),
      }),
    ),
    requests: listOf(
      shape({ id: text, type: text, from: text, to: text, status: oneOf("pending", "approved", "rejected") }),
    ),
  }),
  queuedRun,
  queuedRuns: shape({ runs: listOf(queuedRun) }),
  runEvent: shape({ type: text }),
  trace: shape({ trace_id: text, roots: listOf(traceStep) }),
};
