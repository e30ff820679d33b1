import { sep } from "node:path";
import picocolors from "picocolors";
import type { Progress } from "../sync/run/execute.ts";
import { type Host, shortenHome } from "../system/host.ts";
import { below, isWithin } from "../system/paths.ts";

const BAR_WIDTH = 30;
const QUIET_MS = 200;
const REDRAW_MS = 80;

/** Text from users' files must not move the cursor or hide what follows. */
export const printable = (text: string) =>
  text.replace(
    // oxlint-disable-next-line no-control-regex -- a Unicode property would cost every start half a millisecond
    /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** What goes into a pipe or a file stays as it is. */
export const forStdout = (text: string) => (process.stdout.isTTY ? printable(text.replaceAll("\r\n", "\n")) : text);

export const oneLine = (text: string) => printable(text.replace(/\s+/g, " ").trim());

export const hasTerminal = () => process.stdin.isTTY && process.stderr.isTTY;

export interface OutputFlags {
  json?: boolean;
  verbose?: boolean;
}

/** Results go to stdout, or with `--json` only the document does. Messages and progress go to stderr. */
export class Terminal {
  readonly color: ReturnType<typeof picocolors.createColors>;
  readonly flags: OutputFlags;
  readonly #host: Host;

  constructor(host: Host, flags: OutputFlags) {
    const { NO_COLOR, FORCE_COLOR, TERM } = host.env;
    const isForced = FORCE_COLOR !== undefined && FORCE_COLOR !== "0";
    this.color = picocolors.createColors(!NO_COLOR && (isForced || (process.stdout.isTTY && TERM !== "dumb")) === true);
    this.flags = flags;
    this.#host = host;
  }

  get width(): number {
    return process.stdout.columns || 120;
  }

  print(lines: string[]): void {
    if (lines.length > 0 && !this.flags.json) process.stdout.write(`${lines.join("\n")}\n`);
  }

  message(lines: string[]): void {
    if (lines.length > 0) process.stderr.write(`${lines.join("\n")}\n`);
  }

  /** For what a person has to see even with `--json`, where it becomes a message. */
  insist(lines: string[]): void {
    if (this.flags.json) this.message(lines);
    else this.print(lines);
  }

  json(document: unknown): void {
    if (this.flags.json) process.stdout.write(`${JSON.stringify(document, null, 2)}\n`);
  }

  /** A path as short as it can be while still working when pasted. */
  path(path: string): string {
    const { cwd, home } = this.#host;
    if (cwd !== home && cwd !== sep && path !== cwd && isWithin(cwd, path) && !isWithin(cwd, home))
      return oneLine(below(cwd, path));
    return oneLine(shortenHome(this.#host, path));
  }

  place(path: string, line?: number): string {
    return line ? `${this.path(path)}:${line}` : this.path(path);
  }

  /** A message, with the home folder in it shortened. */
  text(message: string): string {
    const { home } = this.#host;
    return oneLine(home === sep ? message : message.replaceAll(` ${home}${sep}`, ` ~${sep}`));
  }

  /** At most `limit` entries, unless `--verbose` asks for all. */
  some<T>(entries: T[], limit: number, show: (entry: T) => string | string[]): string[] {
    const shown = this.flags.verbose || entries.length <= limit + 1 ? entries : entries.slice(0, limit);
    const more = entries.length - shown.length;
    return [...shown.flatMap(show), ...(more > 0 ? [this.color.dim(`  and ${more} more; --verbose shows them`)] : [])];
  }

  /** A bar that appears only on a terminal, and only once the work has proved long. */
  progress(label: string): Progress | undefined {
    if (!process.stderr.isTTY) return undefined;
    let drawAt = Date.now() + QUIET_MS;
    let isDrawn = false;
    return (done, total) => {
      if (done === total && isDrawn) process.stderr.write("\r\x1b[K");
      if (done === total || Date.now() < drawAt) return;
      const filled = Math.floor((done / total) * BAR_WIDTH);
      process.stderr.write(`\r${label} [${"#".repeat(filled).padEnd(BAR_WIDTH, "-")}] ${done}/${total}`);
      drawAt = Date.now() + REDRAW_MS;
      isDrawn = true;
    };
  }
}

export function table(rows: string[][]): string[] {
  // oxlint-disable-next-line no-control-regex
  const widthOf = (cell: string) => cell.replace(/\x1b\[\d+m/g, "").length;
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? "")), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell + " ".repeat(widths[column]! - widthOf(cell)))
      .join("  ")
      .trimEnd(),
  );
}
