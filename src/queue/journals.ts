import { rmSync, writeFileSync } from "node:fs";
import { open, readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { attempt, type Problem } from "../system/errors.ts";
import { jsonLines, objectIn } from "../system/json-lines.ts";
import { appendLines, versionedLine, withLineFile } from "../system/line-file.ts";
import { OWNER_ONLY } from "../system/stored.ts";
import { append } from "../system/values.ts";
import { type Change, hasEnded, type RunEvent, type RunRecord, type RunRequest, unavailable } from "./types.ts";

const VERSION = 1;

export type Line = Change & { request?: RunRequest };

/** The embedded store's files. A run is a journal with a line for each change; once it has ended, its record is beside it. */
export class Journals {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  #journal = (id: string) => join(this.#folder, `${id}.jsonl`);
  #record = (id: string) => join(this.#folder, `${id}.json`);

  async all(): Promise<RunRecord[]> {
    const runs: RunRecord[] = [];
    for (const name of await readdir(this.#folder)) {
      if (!name.endsWith(".jsonl")) continue;
      const id = basename(name, ".jsonl");
      const last = objectIn(await readFile(this.#record(id), "utf8").catch(() => ""));
      const run = last?.version === VERSION ? (last.run as RunRecord) : this.replay(id).run;
      if (run) runs.push(run);
    }
    return runs;
  }

  replay(id: string): Partial<Line> & { events: RunEvent[] } {
    withLineFile(this.#journal(id), "r", VERSION, () => {});
    const all: Partial<Line> & { events: RunEvent[] } = { events: [] };
    for (const line of jsonLines(this.#journal(id), ['"run":']) as Iterable<unknown> as Iterable<Line>) {
      // A write that failed at its last byte was made again.
      all.events.length = line.run.events - line.events.length;
      append(all.events, line.events);
      all.run = line.run;
      all.request ??= line.request;
    }
    return all;
  }

  add(line: Line): void {
    const { run } = line;
    const faults: Problem[] = [];
    attempt(faults, this.#folder, () => appendLines(this.#journal(run.id), VERSION, [versionedLine(VERSION, line)]));
    if (faults[0]) throw unavailable(`the run cannot be stored: ${faults[0].message}`, faults[0].hint);
    if (!hasEnded(run)) return;
    // It only saves the next daemon from reading the journal.
    const record = versionedLine(VERSION, { run });
    attempt([], this.#folder, () => writeFileSync(this.#record(run.id), record, { mode: OWNER_ONLY.file }));
  }

  /** Off the daemon's thread, which also serves the model proxy. */
  async flush(id: string): Promise<void> {
    const file = await open(this.#journal(id), "r+");
    await file.sync().finally(() => file.close());
  }

  remove(id: string): void {
    for (const path of [this.#record(id), this.#journal(id)]) rmSync(path, { force: true });
  }
}
