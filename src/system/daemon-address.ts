import { randomBytes } from "node:crypto";
import { daemonFile, readRecord } from "./daemon-record.ts";
import { Disk } from "./disk.ts";
import type { Host } from "./host.ts";
import { writePrivate } from "./stored.ts";

export const LOOPBACK = "127.0.0.1";
export const DEFAULT_PORT = 7437;

/** Where the daemon listens, or will try to when it next starts. */
export const daemonPort = (host: Host) => readRecord(host)?.port ?? DEFAULT_PORT;
export const originAt = (port: number) => `http://${LOOPBACK}:${port}`;
export const daemonOrigin = (host: Host) => originAt(daemonPort(host));

export const newToken = () => randomBytes(32).toString("base64url");

/** None until `lastingToken` has made it. */
export const storedToken = (host: Host) => new Disk().text(daemonFile(host, "token"))?.trim() || undefined;

/** The same from one start to the next. The model proxy takes it even under `$LOADOUT_TOKEN`, so configs can hold it. */
export function lastingToken(host: Host): string {
  const known = storedToken(host);
  if (known) return known;
  const token = newToken();
  writePrivate(daemonFile(host, "token"), `${token}\n`);
  return token;
}
