import { readRecord } from "./daemon-record.ts";
import type { Host } from "./host.ts";

export const LOOPBACK = "127.0.0.1";
export const DEFAULT_PORT = 7437;

/** Where the daemon listens, or will try to when it next starts. */
export const daemonPort = (host: Host) => readRecord(host)?.port ?? DEFAULT_PORT;
export const originAt = (port: number) => `http://${LOOPBACK}:${port}`;
export const daemonOrigin = (host: Host) => originAt(daemonPort(host));
