import { locateHubs, type Narrowing } from "../hub/locate.ts";
import type { Pool } from "../mcp/upstream/pool.ts";
import type { CallStore } from "../models/store.ts";
import { Runtime } from "../runtime/runtime.ts";
import { Shared } from "../runtime/shared.ts";
import { valueHash } from "../system/hash.ts";
import type { Host } from "../system/host.ts";
import { Expiring } from "./expiring.ts";

const IDLE_MS = 15 * 60_000;
const MOST_RUNTIMES = 50;

/** The daemon's runtimes: one for each folder and environment that asks. They share processes, caches and limits. */
export class Runtimes {
  readonly shared: Shared;
  readonly #runtimes = new Expiring<Runtime>(IDLE_MS, MOST_RUNTIMES);

  constructor(host: Host, pool: Pool, store: CallStore) {
    this.shared = new Shared(host, pool, store);
  }

  async with<T>(host: Host, { global, project, config }: Narrowing, work: (runtime: Runtime) => Promise<T>) {
    const narrowing = { global, project, config };
    // A project may have gained a hub since.
    const key = valueHash([host, narrowing, locateHubs(host, narrowing)]);
    const done = new AbortController();
    try {
      return await work(this.#runtimes.use(key, done.signal, () => new Runtime(this.shared, host, narrowing)));
    } finally {
      done.abort(null);
    }
  }
}
