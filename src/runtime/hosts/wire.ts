import type { Duplex, Writable } from "node:stream";
import { readLines } from "../../system/message-lines.ts";
import { errorCode } from "../../system/errors.ts";
import { inMegabytes, LIMITS } from "../../system/limits.ts";
import { quoteLongIntegers } from "../../system/long-integers.ts";
import type { ProcessTree } from "../../system/process-tree.ts";
import { type Fields, isFields, jsonIn } from "../../system/values.ts";
import type { Output } from "./output.ts";

/** What a process wrote just before it exited is still in the pipe, which a child of its own may hold open for ever. */
const DRAIN_MS = 100;
const MESSAGE_START = /\{\s*"(?:jsonrpc|id|result|error|method)"/g;
const MOST_STARTS = 5;

export const OVER_LIMIT = `over ${inMegabytes(LIMITS.skillMessageBytes)}`;

/** How a process ended. */
export interface Ending {
  code?: number | null;
  /** For a sentence that starts with its name. */
  how: string;
  isTooLarge?: boolean;
}

/** A script may leave `jsonrpc` out of its answer. */
const isMessage = (value: unknown): value is Fields =>
  isFields(value) && (value.jsonrpc === "2.0" || ("id" in value && ("result" in value || "error" in value)));

/** The message that a line ends with. What was printed with no line end, or a BOM, stands before it. */
function split(line: string): [stray: string, message?: Fields] {
  const whole = jsonIn(line);
  if (whole !== undefined) return isMessage(whole) ? ["", whole] : [line];
  let tried = 0;
  for (const { index } of line.matchAll(MESSAGE_START)) {
    const message = jsonIn(line.slice(index));
    if (isMessage(message)) return [line.slice(0, index), message];
    if (++tried === MOST_STARTS) break;
  }
  return [line];
}

interface Listener {
  onMessage(message: Fields): void;
  onLongInteger(): void;
  onEnd(ending: Ending): void;
}

/** Sorts a process's streams into messages and output. Returns the stream that it reads its own messages from. */
export function listenTo({ child }: ProcessTree, hasChannel: boolean, output: Output, listener: Listener): Writable {
  const channel = hasChannel ? (child.stdio[3] as Duplex) : undefined;
  const onLine = (line: string) => {
    const [stray, message] = split(line);
    output.line(stray);
    if (!message) return;
    const json = line.slice(stray.length);
    const exact = message.method === "log" ? json : quoteLongIntegers(json);
    if (exact !== json) listener.onLongInteger();
    listener.onMessage(exact === json ? message : (JSON.parse(exact) as Fields));
  };
  const messages = channel ?? child.stdout;
  const lines = readLines(messages, LIMITS.skillMessageBytes, onLine);
  messages.on("error", (error) => {
    if (!errorCode(error)) listener.onEnd({ how: `sent a message of ${OVER_LIMIT}`, isTooLarge: true });
  });
  for (const stream of channel ? [child.stdout, child.stderr] : [child.stderr])
    stream.setEncoding("utf8").on("data", (text: string) => output.printed(text));
  child.stdin.on("error", () => {});
  if (channel) child.stdin.end();
  child.on("error", (error) => listener.onEnd({ how: `cannot be started (${errorCode(error)})` }));
  child.on("exit", (code, signal) => {
    const report = () => {
      clearTimeout(timer);
      child.off("close", report);
      onLine(lines.rest());
      listener.onEnd({ code, how: signal ? `was ended by ${signal}` : `exited with code ${code}` });
    };
    // After a stall, timers fire before the pipes are read.
    const timer = setTimeout(() => setImmediate(report), DRAIN_MS);
    child.once("close", report);
  });
  return channel ?? child.stdin;
}
