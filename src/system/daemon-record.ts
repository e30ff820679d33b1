import { readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { errorCode } from "./errors.ts";
import { type Host, stateFolder } from "./host.ts";
import { refuseNewer, writePrivate } from "./stored.ts";
import { type Fields, isFields } from "./values.ts";

const VERSION = 1;

/** Where the daemon listens, or last listened. */
export interface DaemonRecord {
  pid: number;
  socket: string;
  port: number;
  /** The `place` of its Redis. */
  redis?: string;
}

type DaemonFile = "daemon.json" | "daemon.log" | "token" | "tokens.json" | "token-uses.json" | "lock";

export const daemonFile = (host: Host, name: DaemonFile) => join(stateFolder(host), "daemon", name);

const isWhole = ({ pid, socket, port }: Fields) =>
  Number.isInteger(pid) && typeof socket === "string" && isAbsolute(socket) && port === (Number(port) & 0xffff);

/**
 * A damaged one counts as none: it holds nothing that the next daemon does not write anew. It is read directly, since
 * `Disk` would add a millisecond to every `mcp call`.
 */
export function readRecord(host: Host): DaemonRecord | undefined {
  const path = daemonFile(host, "daemon.json");
  let record: unknown;
  try {
    record = JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    if (!(error instanceof SyntaxError) && errorCode(error) !== "ENOENT") throw error;
  }
  if (!isFields(record) || typeof record.version !== "number") return undefined;
  refuseNewer(record.version, VERSION, path);
  return isWhole(record) ? (record as unknown as DaemonRecord) : undefined;
}

export const writeRecord = (host: Host, record: DaemonRecord) =>
  writePrivate(daemonFile(host, "daemon.json"), JSON.stringify({ version: VERSION, ...record }));
