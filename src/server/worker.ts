import { locateHubs, type Narrowing } from "../hub/locate.ts";
import { Pool } from "../mcp/upstream/pool.ts";
import { openStore } from "../models/store.ts";
import { Drain } from "../queue/drain.ts";
import { RedisStore } from "../queue/redis/store.ts";
import { RedisWorker } from "../queue/redis/worker.ts";
import { LoadoutError } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { redisAddress } from "../system/redis/address.ts";
import { workplace } from "./run-queue.ts";
import { Runtimes } from "./runtimes.ts";

/** For servers to end, once no run needs them. */
const GRACE_MS = 2000;

export interface WorkerOptions {
  narrowing: Narrowing;
  concurrency: number;
  leaseMs: number;
  log: (line: string, server?: string) => void;
}

/** `loadout worker`: the daemon's runtimes, fed from the queue in Redis. It listens on nothing. */
export async function makeWorker(host: Host, { narrowing, concurrency, leaseMs, log }: WorkerOptions) {
  const address = redisAddress(host);
  if (!address)
    throw new LoadoutError("unresolved", "a worker takes its runs from Redis, and $LOADOUT_REDIS_URL is not set", {
      hint: "Set it to the daemons' Redis, such as redis://127.0.0.1:6379. Without Redis, `loadout start` does the runs itself.",
    });
  // A run may name another folder to work in.
  const config = narrowing.config === undefined ? undefined : locateHubs(host, narrowing)[0]!.dir;
  const pool = new Pool(log);
  const calls = openStore(host, { log });
  const runtimes = new Runtimes(host, pool, calls);
  runtimes.shared.traces.exported.reportTo(log);
  await runtimes.with(host, narrowing, async (runtime) => runtime.requireNamedHub());
  const place = workplace(host, { ...narrowing, config }, runtimes);
  const store = new RedisStore(address);
  const worker = new RedisWorker({ ...place, store, leaseMs, log, drain: new Drain() }, concurrency);
  return {
    name: place.name,
    redis: address.shown,
    start: () => worker.start(),
    /** False if some run could not be recorded or handed back. A second call can shorten the time. */
    drain: (graceMs: number) => worker.close(graceMs),
    async close(): Promise<void> {
      await runtimes.shared.close(GRACE_MS);
      await Promise.all([pool.close(GRACE_MS), store.close(), calls.close()]);
    },
  };
}
