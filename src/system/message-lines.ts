import type { Readable } from "node:stream";
import { inMegabytes, LIMITS } from "./limits.ts";

export const TOO_LARGE = `a message of over ${inMegabytes(LIMITS.mcpMessageBytes)}`;
export const TOO_DEEP = `a message that is nested more than ${LIMITS.resultDepth} levels deep`;

export const asLine = (value: unknown) => `${JSON.stringify(value)}\n`;

export interface LineReader {
  stop(): void;
  /** What has come since the last line's end. */
  rest(): string;
}

/** Calls `onLine` for each line. One of over `limit` bytes ends the stream with an error. */
export function readLines(stream: Readable, limit: number, onLine: (line: string) => void): LineReader {
  let pieces: Buffer[] = [];
  let size = 0;
  const onData = (chunk: Buffer) => {
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(10, start);
      const piece = chunk.subarray(start, end < 0 ? undefined : end);
      size += piece.length;
      if (size > limit) {
        pieces = [];
        return void stream.destroy(new Error(`got ${TOO_LARGE}`));
      }
      pieces.push(piece);
      if (end < 0) return;
      const line = (pieces.length === 1 ? piece : Buffer.concat(pieces)).toString();
      [pieces, size, start] = [[], 0, end + 1];
      onLine(line);
    }
  };
  stream.on("data", onData);
  return { stop: () => void stream.off("data", onData), rest: () => Buffer.concat(pieces).toString() };
}
