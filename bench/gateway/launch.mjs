import { fileURLToPath } from "node:url";
import { ensureClients, ensureGatewayPackages } from "../../scripts/setup/packages.mjs";
import { run } from "../../scripts/setup/run.mjs";
import { OFFLINE } from "../measure.mjs";

/**
 * Runs the gateway's benchmark in a network of its own that has only loopback, and says whether it went through.
 * mcp-hub listens on every address without a password, and some of the servers report to their makers.
 */
export function benchGateway(options) {
  const isolated = OFFLINE && [...OFFLINE, "sh", "-c", 'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"', "sh"];
  if (!isolated || run([...isolated, "true"]) !== 0) {
    console.log("\nLEFT OUT: the gateway, for want of `unshare -n` and `ip`.");
    return true;
  }
  ensureGatewayPackages();
  ensureClients();
  const script = fileURLToPath(new URL("run.mjs", import.meta.url));
  return run([...isolated, process.execPath, script, JSON.stringify(options)]) === 0;
}
