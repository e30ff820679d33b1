import { appendFileSync, renameSync, statSync } from "node:fs";
import { maskText } from "../hub/tokens.ts";
import { attempt } from "../system/errors.ts";
import { OWNER_ONLY } from "../system/stored.ts";

const ROTATE_BYTES = 2 * 1024 * 1024;
const FLUSH_MS = 100;
/** A server that floods its stderr must not hold up the others, nor fill the disk. */
const MOST_LINES_PER_FLUSH = 200;

export const olderLog = (path: string) => `${path}.1`;
const logLabel = (server?: string) => `[${server === undefined ? "daemon" : `mcp/${server}`}]`;

/** The daemon's log. It holds what servers write to stderr, and never a call's arguments or its result. */
export class DaemonLog {
  readonly #path: string;
  readonly #echo: ((text: string) => void) | undefined;
  #lines: string[] = [];
  readonly #counts = new Map<string | undefined, number>();

  constructor(path: string, echo?: (text: string) => void) {
    this.#path = path;
    this.#echo = echo;
  }

  readonly write = (line: string, server?: string): void => {
    if (this.#counts.size === 0) setTimeout(() => this.flush(), FLUSH_MS).unref();
    const count = (this.#counts.get(server) ?? 0) + 1;
    this.#counts.set(server, count);
    if (count > MOST_LINES_PER_FLUSH + 1) return;
    const text = count > MOST_LINES_PER_FLUSH ? "too many lines at once; some are left out" : maskText(line);
    this.#lines.push(`${new Date().toISOString()} ${logLabel(server)} ${text.replaceAll("\n", " ")}\n`);
  };

  flush(): void {
    const text = this.#lines.join("");
    this.#lines = [];
    this.#counts.clear();
    if (text === "") return;
    this.#echo?.(text);
    attempt([], this.#path, () => {
      appendFileSync(this.#path, text, { mode: OWNER_ONLY.file });
      if (statSync(this.#path).size > ROTATE_BYTES) renameSync(this.#path, olderLog(this.#path));
    });
  }
}
