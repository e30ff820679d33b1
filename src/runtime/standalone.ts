import type { Narrowing } from "../hub/locate.ts";
import { Pool } from "../mcp/upstream/pool.ts";
import type { Host } from "../system/host.ts";
import { Runtime } from "./runtime.ts";
import { Shared } from "./shared.ts";

const GRACE_MS = 5000;

/** A runtime with servers and skill hosts of its own, for a process that is not the daemon. */
export function standalone(host: Host, narrowing: Narrowing): { runtime: Runtime; close: () => Promise<void> } {
  const pool = new Pool(() => {});
  const shared = new Shared(host, pool);
  const runtime = new Runtime(shared, host, narrowing);
  runtime.requireNamedHub();
  async function close(): Promise<void> {
    await shared.close(GRACE_MS);
    runtime.close();
    await pool.close(GRACE_MS);
  }
  return { runtime, close };
}
