import { closeSync, openSync, readSync, statSync } from "node:fs";
import { traceFiles } from "../runtime/traces/files.ts";
import { isSpan, recordOf } from "../runtime/traces/read.ts";
import { daemonFile } from "../system/daemon-record.ts";
import { attempt } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { objectIn } from "../system/json-lines.ts";
import type { LogRecord, TraceRecord } from "../system/trace.ts";
import { groupBy } from "../system/values.ts";
import { olderLog } from "./log.ts";

/** A server's line is stamped twice, for the daemon's log and for a trace, at most this far apart. */
const TWIN_MS = 50;

export interface LogEntry {
  /** When it was written, which for a span is its end. */
  at: number;
  /** A line of the daemon's that belongs to no run has no ids. */
  record: TraceRecord | Omit<LogRecord, "trace_id" | "span_id">;
  /** As it stands in the daemon's log. */
  line?: string;
}

/** Follows files that grow, and that are renamed or removed. */
class Tail {
  /** How much has been read of each file, by its inode. */
  #offsets = new Map<number, number>();

  /** The whole lines since the last time. */
  next(paths: string[]): string[] {
    const offsets = new Map<number, number>();
    const read = (path: string) => {
      const { ino, size } = statSync(path);
      const known = this.#offsets.get(ino) ?? 0;
      // A new file often gets the inode of the one that the rotation has just deleted.
      const start = size < known ? 0 : known;
      const fresh = Buffer.alloc(size - start);
      const file = openSync(path, "r");
      readSync(file, fresh, 0, fresh.length, start);
      closeSync(file);
      const whole = fresh.subarray(0, fresh.lastIndexOf(10) + 1);
      offsets.set(ino, start + whole.length);
      return whole.toString().split("\n");
    };
    const lines = paths.flatMap((path) => attempt([], path, () => read(path)) ?? []);
    this.#offsets = offsets;
    return lines.filter((line) => line !== "");
  }
}

function daemonEntry(line: string): LogEntry {
  const [, stamp = "", component = "daemon", message = line] = /^(\S+) \[(.*?)\] (.*)$/s.exec(line) ?? [];
  const time = Date.parse(stamp) || 0;
  return { at: time, line, record: { time, component, level: "info", message } };
}

function traceEntry(line: string): LogEntry | undefined {
  const record = recordOf(objectIn(line) ?? {});
  return record && { at: record.time + (isSpan(record) ? record.duration_ms : 0), record };
}

const isRelayed = ({ record }: LogEntry) => record.fields?.relayed === true;
const wordsOf = ({ record }: LogEntry) => `${record.component} ${"message" in record && record.message}`;

/** What a server wrote during a call is in both logs. It is shown once, as the daemon's line with the trace's ids. */
function merged(daemon: LogEntry[], traced: LogEntry[]): LogEntry[] {
  const byWords = groupBy(daemon, wordsOf);
  const alone = traced.filter((entry) => {
    const twins = isRelayed(entry)
      ? byWords.get(wordsOf(entry))?.filter(({ at }) => Math.abs(at - entry.at) < TWIN_MS)
      : [];
    const free = twins?.find(({ record }) => !("trace_id" in record));
    if (free) free.record = entry.record;
    return !twins?.length;
  });
  return [...daemon, ...alone].sort((a, b) => a.at - b.at);
}

/** Reads the daemon's log, across its rotation, together with the runtime's records. */
export class LogReader {
  readonly #host: Host;
  readonly #wanted: string | undefined;
  readonly #tails = { daemon: new Tail(), traces: new Tail() };

  /** `component` may be a bare name, which then stands for a server, a skill, an API or a prompt. */
  constructor(host: Host, component?: string) {
    this.#host = host;
    this.#wanted = component?.toLowerCase().replace("://", "/");
  }

  #isWanted({ record }: LogEntry): boolean {
    const component = record.component.toLowerCase();
    return [undefined, component, component.slice(component.indexOf("/") + 1)].includes(this.#wanted);
  }

  /** Only as many lines are parsed as can be shown. */
  #last(most: number, lines: string[], entryOf: (line: string) => LogEntry | undefined): LogEntry[] {
    const entries: LogEntry[] = [];
    const mark = JSON.stringify(this.#wanted ?? "").slice(1, -1);
    for (let at = lines.length - 1; at >= 0 && entries.length < most; at -= 1) {
      const entry = lines[at]!.toLowerCase().includes(mark) ? entryOf(lines[at]!) : undefined;
      if (entry && this.#isWanted(entry)) entries.push(entry);
    }
    return entries.reverse();
  }

  #fresh(most: number): [daemon: LogEntry[], traced: LogEntry[]] {
    const path = daemonFile(this.#host, "daemon.log");
    return [
      this.#last(most, this.#tails.daemon.next([olderLog(path), path]), daemonEntry),
      this.#last(most, this.#tails.traces.next(traceFiles(this.#host)), traceEntry),
    ];
  }

  latest(most: number): LogEntry[] {
    const entries = merged(...this.#fresh(most));
    return entries.slice(Math.max(entries.length - most, 0));
  }

  /** The entries since the last time. The two logs are written at different moments, so a server's lines are left to the daemon's. */
  next(): LogEntry[] {
    const [daemon, traced] = this.#fresh(Infinity);
    return merged(
      daemon,
      traced.filter((entry) => !isRelayed(entry)),
    );
  }
}
