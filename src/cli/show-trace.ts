import type { Trace, TraceNode } from "../runtime/traces/read.ts";
import type { LogEntry } from "../server/log-reader.ts";
import type { ErrorJson } from "../system/run-errors.ts";
import type { LogRecord } from "../system/trace.ts";
import { append, type Fields } from "../system/values.ts";
import { duration, memory } from "./figures.ts";
import { oneLine, type Terminal } from "./terminal.ts";

/** Enough of an id for `--trace`. */
const SHORT_ID = 12;

function fieldWords(fields: Fields = {}): string[] {
  return Object.entries(fields).flatMap(([key, value]) => {
    if (key === "relayed" || value === false) return [];
    if (key === "memory_bytes" && typeof value === "number") return `memory=${memory(value)}`;
    return value === true ? key : `${key}=${typeof value === "string" ? value : JSON.stringify(value)}`;
  });
}

function causesOf(error: ErrorJson | undefined): ErrorJson[] {
  const chain: ErrorJson[] = [];
  // A wrapper that only repeats its cause's words says all that there is to say.
  for (let at = error; at; at = at.cause) if (at.message !== chain.at(-1)?.message) chain.push(at);
  return chain;
}

const told = ({ type, message }: ErrorJson) => `${type}: ${message}`;
const logWords = ({ level, message, fields }: Pick<LogRecord, "level" | "message" | "fields">) =>
  [`${level}: ${message}`, ...fieldWords(fields)].join(" ");

export function logLine({ at, line, record }: LogEntry): string {
  if (line !== undefined) return line;
  const words =
    "level" in record
      ? [logWords(record)]
      : [
          record.name,
          duration(record.duration_ms),
          ...fieldWords(record.fields),
          causesOf(record.error).map(told).join(", caused by "),
        ];
  const trace = "trace_id" in record ? `trace=${record.trace_id.slice(0, SHORT_ID)}` : "";
  return [new Date(at).toISOString(), `[${record.component}]`, ...words, trace]
    .filter(Boolean)
    .join(" ")
    .replaceAll("\n", " ");
}

const toldBelow = (node: TraceNode): string[] => node.children.flatMap(({ error }) => causesOf(error).map(told));

function errorLines(terminal: Terminal, node: TraceNode): string[] {
  const { red, dim } = terminal.color;
  const below = toldBelow(node);
  // An error is spelt out once, at the deepest step that has it.
  const own = causesOf(node.error).filter((error) => !below.includes(told(error)));
  return own.flatMap((error, at) => {
    const place = error.path ? dim(` (${terminal.place(error.path, error.line)})`) : "";
    const hint = error.hint && at === own.length - 1 ? [dim(terminal.text(error.hint))] : [];
    return [red(terminal.text(`${at > 0 ? "caused by " : ""}${told(error)}`)) + place, ...hint];
  });
}

function draw(terminal: Terminal, node: TraceNode): string[] {
  const { bold, dim, red, yellow } = terminal.color;
  const heading = [
    `${bold(oneLine(node.component))} ${oneLine(node.name)}`.trim(),
    node.unfinished ? yellow("unfinished") : duration(node.duration_ms),
    node.error && red("failed"),
    ...fieldWords(node.fields).map((word) => dim(oneLine(word))),
  ];
  const colors = { debug: dim, info: dim, warning: yellow, error: red };
  const parts = [
    ...node.logs.map((log) => ({ time: log.time, lines: [(colors[log.level] ?? dim)(oneLine(logWords(log)))] })),
    ...node.children.map((child) => ({ time: child.time, lines: draw(terminal, child) })),
  ].sort((a, b) => a.time - b.time);
  const branches = [...parts.map(({ lines }) => lines), errorLines(terminal, node)].filter(({ length }) => length > 0);
  const lines = [heading.filter(Boolean).join("  ")];
  for (const [at, branch] of branches.entries()) {
    const [first, rest] = at === branches.length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
    append(
      lines,
      branch.map((line, row) => (row === 0 ? first : rest) + line),
    );
  }
  return lines;
}

export function showTrace(terminal: Terminal, { trace_id, roots }: Trace): void {
  const heading = `trace ${oneLine(trace_id)}  ${new Date(roots[0]?.time ?? 0).toISOString()}`;
  terminal.print([heading, ...roots.flatMap((root) => draw(terminal, root))]);
}
