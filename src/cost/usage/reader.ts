import { dirname } from "node:path";
import { filesIn } from "../../hub/walk.ts";
import { Disk } from "../../system/disk.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { BUILT_IN } from "../../targets/catalogue.ts";
import { expand } from "../../targets/places.ts";
import type { Tally } from "./history.ts";

export interface Reading {
  host: Host;
  target: string;
  tally: Tally;
  problems: Problem[];
}

export interface Reader {
  /** False where the client writes down only what a command expands to. */
  recordsCommands: boolean;
  read(reading: Reading): void | Promise<void>;
}

export interface Transcript {
  path: string;
  folder: string;
  /** Stands in for the time of a row that has none. */
  changed: number;
}

/**
 * Reads the JSON Lines files that changed within the window, below some folders of the client's own. The oldest comes
 * first, so that what a fork copied counts for the session in which it happened.
 */
export function eachTranscript(reading: Reading, folders: string[], read: (file: Transcript) => void): void {
  const { host, target, tally, problems } = reading;
  const disk = new Disk();
  const files = folders
    .flatMap((folder) =>
      filesIn(disk, expand(host, BUILT_IN.byId(target), `$ROOT/${folder}`), ".jsonl", true, problems),
    )
    .flatMap(({ path }) => {
      const stats = attempt(problems, path, () => disk.stat(path));
      return stats?.isFile() && stats.mtimeMs >= tally.since
        ? { path, folder: dirname(path), changed: stats.mtimeMs, born: stats.birthtimeMs }
        : [];
    });
  for (const file of files.sort((a, b) => a.born - b.born)) attempt(problems, file.path, () => read(file));
}
