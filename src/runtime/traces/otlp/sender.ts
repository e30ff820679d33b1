import { ROOT_CONTEXT, SpanStatusCode, trace, TraceFlags, type Tracer } from "@opentelemetry/api";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, type SpanExporter, TracerProvider } from "@opentelemetry/sdk-trace";
import { version } from "../../../../package.json";
import { errorCode } from "../../../system/errors.ts";
import { LIMITS } from "../../../system/limits.ts";
import type { SpanRecord } from "../../../system/trace.ts";
import { described } from "./attributes.ts";
import type { OtlpSettings } from "./settings.ts";

/**
 * Hands finished spans to the OpenTelemetry SDK, under the ids that they have in our own traces. The SDK reads the
 * variables for headers, compression, certificates and the resource by itself.
 */
export class Sender {
  readonly #exporter: SpanExporter;
  readonly #provider: TracerProvider;
  readonly #tracer: Tracer;
  #current!: SpanRecord;

  /** `onResult` hears of each batch, with the reason if it was lost. */
  constructor({ url, protocol, timeoutMs }: OtlpSettings, onResult: (fault: string | undefined) => void) {
    const Exporter = protocol === "http/json" ? JsonExporter : ProtobufExporter;
    const inner = (this.#exporter = new Exporter({ url, timeoutMillis: timeoutMs }));
    const exporter: SpanExporter = {
      export: (spans, done) =>
        inner.export(spans, (result) => {
          onResult(result.error && (errorCode(result.error) ?? result.error.message));
          done(result);
        }),
      shutdown: () => inner.shutdown(),
    };
    this.#provider = new TracerProvider({
      resource: defaultResource()
        .merge(resourceFromAttributes({ "service.name": "loadout", "service.version": version }))
        .merge(detectResources({ detectors: [envDetector] })),
      idGenerator: { generateTraceId: () => this.#current.trace_id, generateSpanId: () => this.#current.span_id },
      spanProcessors: [
        new BatchSpanProcessor({ exporter, maxQueueSize: LIMITS.queuedSpans, scheduledDelayMillis: 1000 }),
      ],
    });
    this.#tracer = this.#provider.getTracer("loadout", version);
  }

  add(record: SpanRecord): void {
    const { trace_id: traceId, parent_id: spanId, time, duration_ms } = (this.#current = record);
    const parent = spanId
      ? trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId, traceFlags: TraceFlags.SAMPLED })
      : ROOT_CONTEXT;
    const { name, kind, attributes } = described(record);
    const span = this.#tracer.startSpan(name, { kind, attributes, startTime: time }, parent);
    if (attributes["error.type"] !== undefined) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(time + duration_ms);
  }

  /** The exporter's own flush is for a batch that was on its way already. */
  async flush(): Promise<void> {
    await Promise.allSettled([this.#provider.forceFlush(), this.#exporter.forceFlush?.()]);
  }
}
