import { lastingToken } from "../system/daemon-token.ts";
import { errorCode } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { askDaemon, offer } from "./client.ts";
import { readRecord } from "../system/daemon-record.ts";
import type { Status } from "./wire.ts";

/** None if no daemon runs. One that is older makes way, and so counts as none. */
export async function daemonStatus(host: Host): Promise<Status | undefined> {
  const accepted = await offer(host, { ask: "status" });
  const status = await accepted?.result.catch(() => undefined);
  accepted?.socket.destroy();
  return status as Status | undefined;
}

/** Starts the model proxy if need be, and gives it this caller's environment. */
export async function wakeProxy(host: Host): Promise<{ origin: string; token: string }> {
  const { url } = await askDaemon<Status>(host, { ask: "wake" }, {});
  return { origin: url, token: lastingToken(host) };
}

/** Resolves when the daemon and its servers are gone, to its process id if one ran. */
export async function stopDaemon(host: Host): Promise<number | undefined> {
  const pid = readRecord(host)?.pid;
  try {
    const accepted = await offer(host, { ask: "stop" });
    // It never replies: the connection ends with it.
    await accepted?.result.catch(() => {});
    return accepted && pid;
  } catch (error) {
    // Its socket took the connection, so the number is still that of the daemon. Its servers' guards end them.
    if (errorCode(error) !== "busy" || !(Number(pid) > 1)) throw error;
    process.kill(pid!, "SIGKILL");
    return pid;
  }
}
