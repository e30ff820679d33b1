import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import type { AddressInfo, Server } from "node:net";
import { dirname, join } from "node:path";
import { LOOPBACK } from "../system/daemon-address.ts";
import { errorCode, LoadoutError } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { OWNER_ONLY } from "../system/stored.ts";
import { daemonFile } from "../system/daemon-record.ts";

/** Longer than clients keep a connection, so that it is never closed under a request that is just being sent. */
export const KEEPING_ALIVE = { keepAliveTimeout: 120_000 };
/** Those who never finish a request must not keep the connections. A response may take as long as it likes. */
export const FOR_A_TEAM = {
  ...KEEPING_ALIVE,
  headersTimeout: 15_000,
  requestTimeout: 120_000,
  connectionsCheckingInterval: 5000,
};
/** macOS has room for 104 bytes in a socket's address, and Linux for 108. */
const LONGEST_SOCKET_PATH = 100;

/** Returns the socket's path, which only its owner can reach, and the function that clears up after it. */
export async function listenPrivately(host: Host, server: Server): Promise<{ path: string; clear: () => void }> {
  // Windows has no folders for pipes. A name that nobody can guess is one that nobody can take first.
  if (process.platform === "win32") {
    const path = `\\\\.\\pipe\\loadout-${randomUUID()}`;
    await once(server.listen(path), "listening");
    return { path, clear: () => {} };
  }
  const folder = dirname(daemonFile(host, "daemon.json"));
  mkdirSync(folder, { recursive: true, mode: OWNER_ONLY.folder });
  chmodSync(folder, OWNER_ONLY.folder);
  for (const name of readdirSync(folder)) if (name.startsWith("socket")) rmSync(join(folder, name), { force: true });
  // Closing a socket deletes its path, so a daemon that is on its way out must not have the same as its successor.
  const usual = join(folder, `socket-${process.pid}`);
  const path = Buffer.byteLength(usual) > LONGEST_SOCKET_PATH ? join(mkdtempSync("/tmp/loadout-"), "socket") : usual;
  await once(server.listen(path), "listening");
  chmodSync(path, OWNER_ONLY.file);
  return { path, clear: () => path !== usual && rmSync(dirname(path), { recursive: true, force: true }) };
}

/** Returns the port, which is a free one where the wanted one is taken. */
export async function listenOnLoopback(server: Server, wanted: number): Promise<number> {
  try {
    await once(server.listen(wanted, LOOPBACK), "listening");
  } catch (error) {
    if (errorCode(error) !== "EADDRINUSE" && errorCode(error) !== "EACCES") throw error;
    await once(server.listen(0, LOOPBACK), "listening");
  }
  return (server.address() as AddressInfo).port;
}

const WHY_NOT: Record<string, string> = {
  EADDRINUSE: "the port is taken",
  EACCES: "this user may not use the port",
  EADDRNOTAVAIL: "this machine does not have that address",
  EAFNOSUPPORT: "this machine has no IPv6",
};

/** Others have been given this address and port, so no other will do. Returns the port, for where 0 is wanted. */
export async function listenAt(server: Server, address: string, port: number): Promise<number> {
  try {
    await once(server.listen(port, address), "listening");
  } catch (error) {
    const why = WHY_NOT[errorCode(error) ?? ""] ?? String(error);
    throw new LoadoutError("unavailable", `cannot listen at ${address}, port ${port}: ${why}`, {
      hint: "Choose another with `--host` or `--port`.",
    });
  }
  return (server.address() as AddressInfo).port;
}
