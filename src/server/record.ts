import { join } from "node:path";
import { type Host, stateFolder } from "../system/host.ts";
import { readStored, writePrivate } from "../system/stored.ts";

const VERSION = 1;

/** Where the daemon listens, or last listened. */
export interface DaemonRecord {
  pid: number;
  socket: string;
  port: number;
}

export const daemonFile = (host: Host, name: "daemon.json" | "daemon.log" | "token" | "socket" | "lock") =>
  join(stateFolder(host), "daemon", name);

export const readRecord = (host: Host) =>
  readStored<DaemonRecord>(daemonFile(host, "daemon.json"), VERSION, ({ socket }) => typeof socket === "string");

export const writeRecord = (host: Host, record: DaemonRecord) =>
  writePrivate(daemonFile(host, "daemon.json"), JSON.stringify({ version: VERSION, ...record }));
