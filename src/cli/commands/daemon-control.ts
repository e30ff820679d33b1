import { setTimeout as sleep } from "node:timers/promises";
import { stopDaemon } from "../../server/control.ts";
import { LogReader } from "../../server/log-reader.ts";
import { LoadoutError } from "../../system/errors.ts";
import { serverName } from "../server-name.ts";
import { printable } from "../terminal.ts";
import type { Context } from "./context.ts";

const FOLLOW_MS = 250;

export async function stopCommand({ host, terminal }: Context): Promise<number> {
  const pid = await stopDaemon(host);
  terminal.json({ stopped: pid !== undefined, pid });
  terminal.print([pid === undefined ? "The daemon was not running." : "Stopped the daemon and its servers."]);
  return 0;
}

export async function logsCommand({
  host,
  terminal,
  flags,
  args: [server],
}: Context<{ lines?: number; follow?: boolean }>): Promise<number> {
  if (flags.follow && flags.json) throw new LoadoutError("usage", "--follow does not go with --json");
  const reader = new LogReader(host, server && serverName(server));
  const all = reader.next();
  const lines = all.slice(Math.max(all.length - (flags.lines ?? all.length), 0));
  terminal.json({ lines });
  terminal.print(lines.map(printable));
  if (all.length === 0 && !flags.follow) terminal.message(["Nothing has been logged."]);
  while (flags.follow && process.stdout.writable) {
    await sleep(FOLLOW_MS);
    terminal.print(reader.next().map(printable));
  }
  return 0;
}
