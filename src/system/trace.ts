import { type ErrorJson, errorJson } from "./run-errors.ts";
import type { Fields } from "./values.ts";

export const LOG_LEVELS = ["debug", "info", "warning", "error"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

interface Recorded {
  /** Milliseconds since 1970. For a span, its start. */
  time: number;
  trace_id: string;
  span_id: string;
  /** `skill/NAME`, `mcp/NAME`, `api/NAME`, `prompt/NAME` or `context`. */
  component: string;
  fields?: Fields;
}

/** One step of a run, written when it ends. */
export interface SpanRecord extends Recorded {
  parent_id?: string;
  name: string;
  duration_ms: number;
  error?: ErrorJson;
  /** For the metrics and a collector, since a tool may have any name. It is not stored. */
  method?: "tools/call";
}

export interface LogRecord extends Recorded {
  level: LogLevel;
  message: string;
}

export type TraceRecord = SpanRecord | LogRecord;
export type Sink = (record: TraceRecord) => void;

/** Ids have the lengths of W3C Trace Context. They need only be unique, and a secure source costs more than a warm call. */
export const randomId = (words: number) =>
  Array.from({ length: words }, () => ((Math.random() * 2 ** 32) >>> 0).toString(16).padStart(8, "0")).join("");

/** From a W3C `traceparent`, in which an id of all zeros stands for none. */
export function parentIn(traceparent: unknown): { traceId: string; id: string } | undefined {
  const [, traceId, id] =
    (typeof traceparent === "string" && /^00-(?!0+-)([\da-f]{32})-(?!0+-)([\da-f]{16})-/.exec(traceparent)) || [];
  return traceId && id ? { traceId, id } : undefined;
}

/** A step in a call tree. It holds names, sizes and timings, and never a call's input or its result. */
export class Span {
  readonly id = randomId(2);
  readonly traceId: string;
  readonly component: string;
  /** Recorded when it ends. A skill's or a prompt's `version` goes here. */
  readonly fields: Fields = {};
  method: SpanRecord["method"];
  readonly #name: string;
  readonly #sink: Sink;
  readonly #parentId: string | undefined;
  readonly #time = Date.now();
  readonly #start = performance.now();

  constructor(sink: Sink, component: string, name: string, parent?: { traceId: string; id?: string }) {
    this.#sink = sink;
    this.component = component;
    this.#name = name;
    this.traceId = parent?.traceId ?? randomId(4);
    this.#parentId = parent?.id;
  }

  /** The W3C header, which carries the trace to another process. */
  get traceparent(): string {
    return `00-${this.traceId}-${this.id}-01`;
  }

  child(component: string, name: string): Span {
    return new Span(this.#sink, component, name, this);
  }

  log(level: LogLevel, message: string, fields?: Fields): void {
    const { traceId: trace_id, id: span_id, component } = this;
    this.#sink({ time: Date.now(), trace_id, span_id, component, level, message, fields });
  }

  end(error?: unknown): void {
    this.#sink({
      time: this.#time,
      trace_id: this.traceId,
      span_id: this.id,
      parent_id: this.#parentId,
      component: this.component,
      name: this.#name,
      duration_ms: Math.round((performance.now() - this.#start) * 100) / 100,
      fields: this.fields,
      method: this.method,
      error: error === undefined ? undefined : errorJson(error),
    });
  }
}
