import { narrowingOf } from "../../hub/locate.ts";
import { OPERATIONS } from "../../runtime/operations.ts";
import { Daemon } from "../../server/daemon.ts";
import { givenToken } from "../../server/tokens/owner.ts";
import { isForTeam } from "../../server/web/team-address.ts";
import { followProxy } from "../../sync/switching/following.ts";
import { daemonFile } from "../../system/daemon-record.ts";
import { toProblem } from "../../system/errors.ts";
import { errorFrom } from "../../system/run-errors.ts";
import { ENDING_SIGNALS } from "../../system/signals.ts";
import { showHealth } from "../show-health.ts";
import { showProblems } from "../show-problems.ts";
import { printable } from "../terminal.ts";
import type { Context } from "./context.ts";

/** The daemon serves meanwhile, and whatever the report finds. */
async function reportHealth(daemon: Daemon, { host, terminal, flags }: Context): Promise<void> {
  try {
    const { value, error } = await daemon.runtimes.with(host, flags, (runtime) => OPERATIONS.health(runtime, {}));
    if (error) throw errorFrom(error);
    showHealth(terminal, value);
  } catch (error) {
    showProblems(terminal, { errors: [toProblem(error, "")] });
  }
}

interface StartFlags {
  port?: number;
  host?: string;
  allowHost?: string[];
  drainTimeout?: number;
  onDemand?: boolean;
  health?: boolean;
}

const PLAIN_HTTP =
  "It speaks plain HTTP: whoever can read the network can read tokens and prompts. Put a reverse proxy with TLS before it.";

function heedSignals(daemon: Daemon, drainMs: number): void {
  let isSecond = false;
  for (const signal of ENDING_SIGNALS)
    process.on(signal, () => {
      const why = `it got ${signal}`;
      if (isSecond) void daemon.halt(why);
      else void (signal === "SIGTERM" ? daemon.drain(why, drainMs) : daemon.stop(why));
      isSecond = true;
    });
}

export async function startCommand(context: Context<StartFlags>): Promise<number> {
  const { host, terminal, flags } = context;
  const { port, onDemand, config } = flags;
  const echo = onDemand ? undefined : (text: string) => void process.stderr.write(printable(text));
  const wanted = { port, address: flags.host, names: flags.allowHost };
  const daemon = new Daemon(host, { ...wanted, isForeground: !onDemand, narrowing: narrowingOf(flags), echo });
  if (!(await daemon.start())) return 0;
  heedSignals(daemon, flags.drainTimeout!);
  // A fault in one request must not take every client's servers down.
  process.on("uncaughtException", (error) => daemon.log.write(`unexpected: ${error.stack ?? String(error)}`));

  const { url, hostUrl, pid } = daemon.status;
  const tokenFile = givenToken(host) ? undefined : daemonFile(host, "token");
  terminal.json({ url, hostUrl, pid, tokenFile });
  terminal.print([
    `Listening at ${url}, with MCP at ${url}/mcp. Ctrl-C stops it.`,
    `Requests need the token in ${tokenFile ? terminal.path(tokenFile) : "$LOADOUT_TOKEN"}.`,
  ]);
  if (isForTeam(wanted)) {
    terminal.print([`The team is served at ${hostUrl}, where only named tokens and a long $LOADOUT_TOKEN count.`]);
    terminal.message([PLAIN_HTTP]);
  }
  const problems = await followProxy(host, config).catch((error: unknown) => [toProblem(error, "")]);
  for (const { path, message } of problems) daemon.log.write(`a tool may still have its old port: ${path}: ${message}`);
  if (!onDemand && flags.health && !flags.json) void reportHealth(daemon, context);
  await daemon.stopped;
  // Whoever waits for it to go learns that from the end of their connection.
  return process.exit(0);
}
