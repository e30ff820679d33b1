import { appendFileSync, renameSync, statSync } from "node:fs";
import { RETENTION } from "../hub/retention.ts";
import { maskText } from "../hub/tokens.ts";
import { attempt } from "../system/errors.ts";
import { OWNER_ONLY } from "../system/stored.ts";
import { MB } from "../system/units.ts";

const FLUSH_MS = 100;
/** A server that floods its stderr must not hold up the others, nor fill the disk. */
const MOST_LINES_PER_FLUSH = 200;

export const olderLog = (path: string) => `${path}.1`;

/** The daemon's log. It holds what servers write to stderr, and never a call's arguments or its result. */
export class DaemonLog {
  readonly #path: string | undefined;
  readonly #name: string;
  readonly #echo: ((text: string) => void) | undefined;
  readonly #rotateBytes: number;
  #lines: string[] = [];
  readonly #counts = new Map<string | undefined, number>();

  /** A worker's has no file. The size is for its two files together. */
  constructor(
    path: string | undefined,
    echo?: (text: string) => void,
    name = "daemon",
    { megabytes } = RETENTION.logs,
  ) {
    this.#name = name;
    this.#rotateBytes = (megabytes * MB) / 2;
    this.#path = path;
    this.#echo = echo;
  }

  readonly write = (line: string, server?: string): void => {
    if (this.#counts.size === 0) setTimeout(() => this.flush(), FLUSH_MS).unref();
    const count = (this.#counts.get(server) ?? 0) + 1;
    this.#counts.set(server, count);
    if (count > MOST_LINES_PER_FLUSH + 1) return;
    const text = count > MOST_LINES_PER_FLUSH ? "too many lines at once; some are left out" : maskText(line);
    const label = server === undefined ? this.#name : `mcp/${server}`;
    this.#lines.push(`${new Date().toISOString()} [${label}] ${text.replaceAll("\n", " ")}\n`);
  };

  flush(): void {
    const text = this.#lines.join("");
    this.#lines = [];
    this.#counts.clear();
    if (text === "") return;
    this.#echo?.(text);
    const path = this.#path;
    if (path === undefined) return;
    attempt([], path, () => {
      appendFileSync(path, text, { mode: OWNER_ONLY.file });
      if (statSync(path).size > this.#rotateBytes) renameSync(path, olderLog(path));
    });
  }
}
