import { isAbsolute, join } from "node:path";
import { errorCode } from "../system/errors.ts";
import { type Host, stateFolder } from "../system/host.ts";
import { readStored, writePrivate } from "../system/stored.ts";
import type { Fields } from "../system/values.ts";

const VERSION = 1;

/** Where the daemon listens, or last listened. */
export interface DaemonRecord {
  pid: number;
  socket: string;
  port: number;
}

export const daemonFile = (host: Host, name: "daemon.json" | "daemon.log" | "token" | "lock") =>
  join(stateFolder(host), "daemon", name);

const isWhole = ({ pid, socket, port }: Fields) =>
  Number.isInteger(pid) && typeof socket === "string" && isAbsolute(socket) && port === (Number(port) & 0xffff);

/** A damaged one counts as none: it holds nothing that the next daemon does not write anew. */
export function readRecord(host: Host): DaemonRecord | undefined {
  try {
    return readStored<DaemonRecord>(daemonFile(host, "daemon.json"), VERSION, isWhole);
  } catch (error) {
    if (errorCode(error) === "invalid") return undefined;
    throw error;
  }
}

export const writeRecord = (host: Host, record: DaemonRecord) =>
  writePrivate(daemonFile(host, "daemon.json"), JSON.stringify({ version: VERSION, ...record }));
