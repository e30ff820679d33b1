import { statSync } from "node:fs";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { appendLines, versionedLine } from "../../system/line-file.ts";
import type { Sink, SpanRecord, TraceRecord } from "../../system/trace.ts";
import { latestFile, prune, TRACE_FILE_BYTES, TRACE_VERSION, traceFolder } from "./files.ts";
import { TraceExport } from "./otlp/export.ts";
import { safeError, safeFields, safeText } from "./safe.ts";

const BATCH_MS = 50;
const LARGEST_BATCH = 500;

function lineOf(record: TraceRecord): string {
  const words =
    "level" in record
      ? { message: safeText(record.message) }
      : { error: record.error && safeError(record.error), method: undefined };
  return versionedLine(TRACE_VERSION, { ...record, ...words, fields: safeFields(record.fields) });
}

/** Keeps spans and logs in the state folder. Any number of processes may write at once. */
export class TraceStore {
  /** Why the last records could not be written. No call fails for that. */
  problem: Problem | undefined;
  readonly exported: TraceExport;
  onSpan: ((span: SpanRecord) => void) | undefined;
  readonly #host: Host;
  readonly #folder: string;
  #waiting: TraceRecord[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(host: Host) {
    this.#host = host;
    this.#folder = traceFolder(host);
    this.exported = new TraceExport(host);
  }

  readonly add: Sink = (record) => {
    if (!("level" in record)) {
      this.onSpan?.(record);
      this.exported.add(record);
    }
    if (this.#waiting.push(record) >= LARGEST_BATCH) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
  };

  flush(): void {
    if (this.#waiting.length === 0) return;
    const lines = this.#waiting.map(lineOf);
    clearTimeout(this.#timer);
    [this.#waiting, this.#timer] = [[], undefined];
    const problems: Problem[] = [];
    attempt(problems, this.#folder, () => this.#write(lines));
    this.problem = problems[0];
  }

  #write(lines: string[]): void {
    const latest = latestFile(this.#folder, 0);
    const isFull = (statSync(latest, { throwIfNoEntry: false })?.size ?? 0) >= TRACE_FILE_BYTES;
    const sizeBefore = appendLines(isFull ? latestFile(this.#folder, 1) : latest, TRACE_VERSION, lines);
    if (sizeBefore === 0) prune(this.#host);
  }
}
