import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { OWNER_ONLY, refuseNewer } from "./stored.ts";

// Loadout's own JSON Lines files. Each line starts with its format's version, and the first speaks for the file.

function textIn(file: number, start: number, length: number): string {
  const bytes = Buffer.alloc(length);
  return bytes.toString("utf8", 0, readSync(file, bytes, 0, length, start));
}

/** Opens a file, unless a newer Loadout has written it. */
export function withLineFile<T>(path: string, flags: "r" | "a+", version: number, work: (file: number) => T): T {
  const file = openSync(path, flags, OWNER_ONLY.file);
  try {
    refuseNewer(Number(/^\{"version":\s*(\d+)/.exec(textIn(file, 0, 32))?.[1] ?? 0), version, path);
    return work(file);
  } finally {
    closeSync(file);
  }
}

export const versionedLine = (version: number, record: object) => `${JSON.stringify({ version, ...record })}\n`;

/** One write in append mode, which the system keeps apart from those of other processes. Returns the size before it. */
export function appendLines(path: string, version: number, lines: string[]): number {
  mkdirSync(dirname(path), { recursive: true, mode: OWNER_ONLY.folder });
  return withLineFile(path, "a+", version, (file) => {
    const { size } = fstatSync(file);
    const isTorn = size > 0 && textIn(file, size - 1, 1) !== "\n";
    appendFileSync(file, (isTorn ? "\n" : "") + lines.join(""));
    return size;
  });
}
