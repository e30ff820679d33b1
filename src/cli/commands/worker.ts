import { narrowingOf } from "../../hub/locate.ts";
import { DaemonLog } from "../../server/log.ts";
import { makeWorker } from "../../server/worker.ts";
import { ENDING_SIGNALS } from "../../system/signals.ts";
import { printable } from "../terminal.ts";
import type { Context } from "./context.ts";

export async function workerCommand(context: Context<{ concurrency?: number; lease?: number; drainTimeout?: number }>) {
  const { host, terminal, flags } = context;
  const { concurrency = 4, lease: leaseMs = 10_000, drainTimeout } = flags;
  const log = new DaemonLog(undefined, (text) => void process.stderr.write(printable(text)), "worker");
  const narrowing = narrowingOf(flags);
  const worker = await makeWorker(host, { narrowing, concurrency, leaseMs, log: log.write });
  // A fault in one run must not take the others down.
  process.on("uncaughtException", (error) => log.write(`unexpected: ${error.stack ?? String(error)}`));
  let signals = 0;
  const drained = new Promise<boolean>((resolve) => {
    for (const signal of ENDING_SIGNALS)
      process.on(signal, () => {
        log.write(`stopping: it got ${signal}`);
        void worker.drain(signals++ === 0 ? drainTimeout! : 0).then(resolve);
      });
  });
  const announce = () => {
    terminal.json({ worker: worker.name, pid: process.pid, concurrency });
    terminal.print([`Taking runs from ${worker.redis}, ${concurrency} at a time. Ctrl-C stops it.`]);
  };
  await Promise.race([worker.start().then(announce), drained]);
  const isClean = await drained;
  if (!isClean) log.write("Redis could not be told of some runs, which another worker will take up");
  await worker.close();
  log.flush();
  // BullMQ may still be trying to reach Redis.
  return process.exit(isClean ? 0 : 1);
}
