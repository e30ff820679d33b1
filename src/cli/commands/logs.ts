import { setTimeout as sleep } from "node:timers/promises";
import { readTrace } from "../../runtime/traces/read.ts";
import { LogReader } from "../../server/log-reader.ts";
import { LoadoutError } from "../../system/errors.ts";
import { logLine, showTrace } from "../show-trace.ts";
import { printable } from "../terminal.ts";
import type { Context } from "./context.ts";

const FOLLOW_MS = 250;

export async function logsCommand({
  host,
  terminal,
  flags,
  args: [component],
}: Context<{ lines?: number; follow?: boolean; trace?: string }>): Promise<number> {
  if (flags.follow && flags.json) throw new LoadoutError("usage", "--follow does not go with --json");
  if (flags.trace !== undefined) {
    if (flags.follow || component) throw new LoadoutError("usage", "--trace does not go with --follow or a name");
    const trace = await readTrace(host, flags.trace);
    terminal.json(trace);
    showTrace(terminal, trace);
    return 0;
  }
  const reader = new LogReader(host, component);
  const entries = reader.latest(flags.lines ?? Infinity);
  const lines = entries.map(logLine);
  terminal.json({ lines, records: entries.map(({ record }) => record) });
  terminal.print(lines.map(printable));
  if (lines.length === 0 && flags.lines !== 0 && !flags.follow) terminal.message(["Nothing has been logged."]);
  while (flags.follow && process.stdout.writable) {
    await sleep(FOLLOW_MS);
    terminal.print(reader.next().map(logLine).map(printable));
  }
  return 0;
}
