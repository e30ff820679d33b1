import { closeSync, openSync, readSync } from "node:fs";
import { splitBom } from "./text.ts";
import { type Fields, isFields, jsonIn } from "./values.ts";

const CHUNK_BYTES = 1024 * 1024;
const NEWLINE = 0x0a;
export const LONGEST_LINE_BYTES = 16 * 1024 * 1024;

/** Each line is only valid until the next is asked for. One past the limit is left out, and never held whole. */
function* linesOf(path: string): Generator<Buffer> {
  const file = openSync(path, "r");
  try {
    const chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES);
    let begun: Buffer[] = [];
    let begunBytes = 0;
    for (let size; (size = readSync(file, chunk)) > 0;) {
      const bytes = chunk.subarray(0, size);
      let start = 0;
      for (let end; (end = bytes.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
        const last = bytes.subarray(start, end);
        if (begunBytes === 0) yield last;
        else if (begunBytes + last.length <= LONGEST_LINE_BYTES) yield Buffer.concat([...begun, last]);
        [begun, begunBytes] = [[], 0];
      }
      begunBytes += size - start;
      if (begunBytes <= LONGEST_LINE_BYTES) begun.push(Buffer.from(bytes.subarray(start)));
    }
    if (begunBytes <= LONGEST_LINE_BYTES) yield Buffer.concat(begun);
  } finally {
    closeSync(file);
  }
}

/** Undefined for anything but a JSON object. */
export function objectIn(text: string): Fields | undefined {
  const value = jsonIn(splitBom(text)[1]);
  return isFields(value) ? value : undefined;
}

/**
 * The objects of a JSON Lines file that another program is writing, so a torn or foreign line is passed over.
 * Only lines that hold one of `marks` are parsed.
 */
export function* jsonLines(path: string, marks: string[]): Generator<Fields> {
  const needles = marks.map((mark) => Buffer.from(mark));
  for (const line of linesOf(path)) {
    const row = needles.some((needle) => line.includes(needle)) ? objectIn(line.toString()) : undefined;
    if (row) yield row;
  }
}
