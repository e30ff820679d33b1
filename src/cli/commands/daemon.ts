import { OPERATIONS } from "../../runtime/operations.ts";
import { Daemon } from "../../server/daemon.ts";
import { followProxy } from "../../sync/switching/following.ts";
import { daemonFile } from "../../system/daemon-record.ts";
import { toProblem } from "../../system/errors.ts";
import { errorFrom } from "../../system/run-errors.ts";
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

export async function startCommand(
  context: Context<{ port?: number; onDemand?: boolean; health?: boolean }>,
): Promise<number> {
  const { host, terminal, flags } = context;
  const { port, onDemand, global, project, config } = flags;
  const echo = onDemand ? undefined : (text: string) => void process.stderr.write(printable(text));
  const daemon = new Daemon(host, { port, isForeground: !onDemand, narrowing: { global, project, config }, echo });
  if (!(await daemon.start())) return 0;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => void daemon.stop(`it got ${signal}`));
  // A fault in one request must not take every client's servers down.
  process.on("uncaughtException", (error) => daemon.log.write(`unexpected: ${error.stack ?? String(error)}`));

  const { url, pid } = daemon.status;
  const tokenFile = host.env.LOADOUT_TOKEN?.trim() ? undefined : daemonFile(host, "token");
  terminal.json({ url, pid, tokenFile });
  terminal.print([
    `Listening at ${url}, with MCP at ${url}/mcp. Ctrl-C stops it.`,
    `Requests need the token in ${tokenFile ? terminal.path(tokenFile) : "$LOADOUT_TOKEN"}.`,
  ]);
  const problems = await followProxy(host, config).catch((error: unknown) => [toProblem(error, "")]);
  for (const { path, message } of problems) daemon.log.write(`a tool may still have its old port: ${path}: ${message}`);
  if (!onDemand && flags.health && !flags.json) void reportHealth(daemon, context);
  await daemon.stopped;
  // Whoever waits for it to go learns that from the end of their connection.
  return process.exit(0);
}
