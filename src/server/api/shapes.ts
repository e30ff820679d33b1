import { STOP_REASONS } from "../../agent/ending.ts";
import { STRATEGIES } from "../../hub/prompts.ts";
import { ERROR_TYPES } from "../../system/run-errors.ts";
import type { Fields } from "../../system/values.ts";

// The replies, as JSON Schema. A key that ends in ? may be left out, and a later release may add keys.

const [text, count, amount, flag] = ["string", "integer", "number", "boolean"].map((type) => ({ type }));
const map = { type: "object" };
const listOf = (items: unknown) => ({ type: "array", items });
const oneOf = (...names: string[]) => ({ type: "string", enum: names });

function shape(keys: Fields): Fields {
  const properties = Object.fromEntries(Object.entries(keys).map(([key, value]) => [key.replace("?", ""), value]));
  return { type: "object", properties, required: Object.keys(keys).filter((key) => !key.endsWith("?")) };
}

const error = { $ref: "#/components/schemas/Error" };
const traceStep = { $ref: "#/components/schemas/Step" };
const place = { "path?": text, "line?": count, message: text, "hint?": text };
const problems = listOf(shape(place));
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

const orNull = (type: string) => ({ type: [type, "null"] });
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
};

export const COMPONENTS = {
  Error: shape({ type: oneOf(...ERROR_TYPES), ...place, "transient?": flag, "data?": map, "cause?": error }),
  Step: shape({
    ...record,
    name: text,
    duration_ms: amount,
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
  called: shape({ result: {}, version: text, cached: flag, ...account }),
  prompts: shape({ prompts: listOf(shape({ ...item, parameters: listOf(text), "error?": error })), errors: problems }),
  rendered: shape({
    messages: listOf(shape({ role: text, content: text })),
    tokens: count,
    estimated: flag,
    compactions: listOf(shape({ ...compaction, "failed?": oneOf(...STRATEGIES), "reason?": text })),
    window: { type: ["integer", "null"] },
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
        warnings: listOf(text),
        "error?": error,
      }),
    ),
    policy: map,
    errors: problems,
  }),
  agentRun: shape({
    result: orNull("string"),
    stop_reason: oneOf(...STOP_REASONS),
    "stop_message?": text,
    run_id: orNull("string"),
    model_calls: count,
    cost: orNull("number"),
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
        owner: orNull("string"),
        blockedBy: listOf(count),
      }),
    ),
    requests: listOf(
      shape({ id: text, type: text, from: text, to: text, status: oneOf("pending", "approved", "rejected") }),
    ),
  }),
  trace: shape({ trace_id: text, roots: listOf(traceStep) }),
};
