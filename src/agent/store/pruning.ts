import { existsSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { retentionOf } from "../../hub/retention.ts";
import { attempt } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { namesInFolder } from "../../system/looking.ts";
import { measured, newestFirst, pastBounds } from "../../system/pruning.ts";
import { writePrivate } from "../../system/stored.ts";
import { RUN_ID, RunFolder, runsFolder } from "./run-folder.ts";

const FEWEST_RUNS = 10;
/** Measuring the runs reads every folder of each. */
const EVERY_MS = 3_600_000;

/** Removes the runs that were last written to longest ago, but none that is going or is a newer Loadout's. */
export function pruneRuns(host: Host): void {
  const folder = runsFolder(host);
  const stamp = join(dirname(folder), "pruned");
  if (existsSync(stamp) && Math.abs(Date.now() - measured(stamp).time) < EVERY_MS) return;
  const paths = namesInFolder(folder).flatMap((name) => (RUN_ID.test(name) ? join(folder, name) : []));
  const bounds = paths.length > FEWEST_RUNS && retentionOf(host, "agent_runs");
  if (!bounds) return;
  attempt([], stamp, () => writePrivate(stamp, "", false));
  for (const { path } of pastBounds(newestFirst(paths), bounds, FEWEST_RUNS)) {
    const run = new RunFolder(host, basename(path));
    attempt([], path, () => {
      run.journal.read();
      // It throws for a run that is going, and keeps one from being resumed meanwhile.
      run.hold();
      try {
        rmSync(path, { recursive: true });
      } finally {
        run.release();
      }
    });
  }
}
