import { join } from "node:path";
import { RETENTION, retentionOf } from "../../hub/retention.ts";
import { errorCode } from "../../system/errors.ts";
import { type Host, stateFolder } from "../../system/host.ts";
import { withLineFile } from "../../system/line-file.ts";
import { namesInFolder } from "../../system/looking.ts";
import { pruneDays } from "../../system/pruning.ts";
import { MB } from "../../system/units.ts";

export const TRACE_VERSION = 1;
/** A new file begins after this much. */
export const TRACE_FILE_BYTES = 4 * MB;

/** A UTC day and a number, so that names sort by age, and all writers come to the same next one. */
const NAME = /^(\d{4}-\d\d-\d\d)\.(\d{6})\.jsonl$/;
const dayOf = (time: number) => new Date(time).toISOString().slice(0, 10);

export const traceFolder = (host: Host) => join(stateFolder(host), "traces");

const namesIn = (folder: string) =>
  namesInFolder(folder)
    .filter((name) => NAME.test(name))
    .sort();

/** The oldest first. Throws if a newer Loadout has written one. */
export function traceFiles(host: Host): string[] {
  const folder = traceFolder(host);
  const paths = namesIn(folder).map((name) => join(folder, name));
  for (const path of paths) unlessPruned(() => withLineFile(path, "r", TRACE_VERSION, () => {}));
  return paths;
}

/** A writer may remove a file between the listing and the reading. */
export function unlessPruned(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
  }
}

/** Today's latest file, or with `step` 1 the one after it. */
export function latestFile(folder: string, step: 0 | 1): string {
  const today = dayOf(Date.now());
  const last = namesIn(folder).findLast((name) => name.startsWith(today));
  const number = last === undefined ? 0 : Number(NAME.exec(last)![2]) + step;
  return join(folder, `${today}.${String(number).padStart(6, "0")}.jsonl`);
}

export function prune(host: Host): void {
  const folder = traceFolder(host);
  pruneDays(folder, namesIn(folder), retentionOf(host, "traces") ?? RETENTION.traces, TRACE_VERSION);
}
