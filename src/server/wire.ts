import type { Readable } from "node:stream";
import type { Narrowing } from "../hub/locate.ts";
import type { ShellCall, ShellTools } from "../mcp/gateway/shell.ts";
import type { ErrorCode, Problem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { inMegabytes, LIMITS } from "../system/limits.ts";

// The daemon's socket carries lines of JSON. The caller sends a `Hello`, and the daemon a `Verdict`. If that is
// "accepted", a `Reply` follows, and after the reply to `serve`, MCP in both directions. Every release has to keep
// `version`, `stop` and the verdict as they are, since that is how one replaces another.

export type Ask =
  | { ask: "serve"; only?: string; clientName?: string }
  | ({ ask: "call" } & ShellCall)
  | ({ ask: "tools" } & ShellTools)
  | { ask: "search"; text: string; limit?: number }
  | { ask: "status" }
  | { ask: "stop" };

export interface Caller extends Narrowing {
  targets?: string[];
}

export type Hello = Ask & { version: string; host: Host; caller: Caller };

/** A daemon that is "leaving" has done nothing, and ends the connection when it has gone. */
export type Verdict = "accepted" | "leaving";

export type Reply = { result: unknown; error?: undefined } | { error: Problem & { code: ErrorCode } };

export interface Status {
  pid: number;
  url: string;
  version: string;
  /** It was started by hand, and stays until it is stopped. */
  isForeground: boolean;
}

export const asLine = (value: unknown) => `${JSON.stringify(value)}\n`;

/** Calls `onLine` for each line, and ends the stream at one that is too long. Returns the function that stops reading. */
export function readLines(stream: Readable, onLine: (line: string) => void): () => void {
  let pieces: Buffer[] = [];
  let size = 0;
  const onData = (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, start)) {
      const line = Buffer.concat([...pieces, chunk.subarray(start, end)]).toString();
      [pieces, size, start] = [[], 0, end + 1];
      onLine(line);
    }
    if (start < chunk.length) pieces.push(chunk.subarray(start));
    size += chunk.length - start;
    if (size > LIMITS.mcpMessageBytes)
      stream.destroy(new Error(`a message is over ${inMegabytes(LIMITS.mcpMessageBytes)}`));
  };
  stream.on("data", onData);
  return () => stream.off("data", onData);
}
