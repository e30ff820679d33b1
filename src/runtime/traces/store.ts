import { statSync } from "node:fs";
import { maskData, maskText } from "../../hub/tokens.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { appendLines, versionedLine } from "../../system/line-file.ts";
import type { ErrorJson } from "../../system/run-errors.ts";
import type { Sink, TraceRecord } from "../../system/trace.ts";
import type { Fields } from "../../system/values.ts";
import { KEPT, latestFile, prune, TRACE_VERSION, traceFolder } from "./files.ts";

const BATCH_MS = 50;
const LARGEST_BATCH = 500;
const LONGEST_TEXT = 8000;

/** Masked before it is cut, or half a key would be left. */
function safeText(text: string): string {
  const masked = maskText(text.slice(0, 2 * LONGEST_TEXT));
  return masked.length > LONGEST_TEXT ? `${masked.slice(0, LONGEST_TEXT)}…` : masked;
}

function safeFields(fields: Fields | undefined): Fields | undefined {
  try {
    const { length } = JSON.stringify(fields ?? {});
    if (length <= LONGEST_TEXT) return length > 2 ? maskData(fields) : undefined;
  } catch {
    // A skill's fields can be nested without end.
  }
  return { left_out: "these fields are too large" };
}

const safeError = (error: ErrorJson): ErrorJson => ({
  ...error,
  message: safeText(error.message),
  hint: error.hint && safeText(error.hint),
  data: safeFields(error.data),
  cause: error.cause && safeError(error.cause),
});

function lineOf(record: TraceRecord): string {
  const words =
    "level" in record ? { message: safeText(record.message) } : { error: record.error && safeError(record.error) };
  return versionedLine(TRACE_VERSION, { ...record, ...words, fields: safeFields(record.fields) });
}

/** Keeps spans and logs in the state folder. Any number of processes may write at once. */
export class TraceStore {
  /** Why the last records could not be written. No call fails for that. */
  problem: Problem | undefined;
  readonly #folder: string;
  #waiting: TraceRecord[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(host: Host) {
    this.#folder = traceFolder(host);
  }

  readonly add: Sink = (record) => {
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
    const isFull = (statSync(latest, { throwIfNoEntry: false })?.size ?? 0) >= KEPT.fileBytes;
    const sizeBefore = appendLines(isFull ? latestFile(this.#folder, 1) : latest, TRACE_VERSION, lines);
    if (sizeBefore === 0) prune(this.#folder);
  }
}
