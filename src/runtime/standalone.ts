import type { Narrowing } from "../hub/locate.ts";
import { Pool } from "../mcp/upstream/pool.ts";
import { openStore } from "../models/store.ts";
import type { Host } from "../system/host.ts";
import { Runtime } from "./runtime.ts";
import { Shared } from "./shared.ts";

const GRACE_MS = 5000;

/** A runtime with servers and skill hosts of its own, for a process that is not the daemon. `warn` hears of Redis. */
export function standalone(
  host: Host,
  narrowing: Narrowing,
  warn?: (line: string) => void,
): { runtime: Runtime; close: () => Promise<void> } {
  const pool = new Pool(() => {});
  const store = openStore(host, { warn });
  const shared = new Shared(host, pool, store);
  const runtime = new Runtime(shared, host, narrowing);
  runtime.requireNamedHub();
  async function close(): Promise<void> {
    await shared.close(GRACE_MS);
    runtime.close();
    await Promise.all([pool.close(GRACE_MS), store.close()]);
  }
  return { runtime, close };
}
