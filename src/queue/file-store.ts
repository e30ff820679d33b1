import { EventEmitter } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { open, readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { attempt, type Problem } from "../system/errors.ts";
import { jsonLines, objectIn } from "../system/json-lines.ts";
import { LIMITS } from "../system/limits.ts";
import { appendLines, versionedLine, withLineFile } from "../system/line-file.ts";
import { acquireLock } from "../system/lock.ts";
import { OWNER_ONLY } from "../system/stored.ts";
import { append } from "../system/values.ts";
import {
  type Change,
  hasEnded,
  KEPT_MS,
  LISTED_RUNS,
  type RunEvent,
  type RunRecord,
  type RunRequest,
  type RunStore,
  unavailable,
} from "./types.ts";

const VERSION = 1;

type Line = Change & { request?: RunRequest };

/** Off the daemon's thread, which also serves the model proxy. */
async function flush(path: string): Promise<void> {
  const file = await open(path, "r+");
  await file.sync().finally(() => file.close());
}

/** The embedded store. A run is a journal with a line for each change, and once it has ended its last record is beside it. */
export class FileStore implements RunStore {
  readonly changes = new EventEmitter().setMaxListeners(0);
  onQueued: (id: string) => void = () => {};
  readonly #folder: string;
  readonly #release: () => void;
  /** In the order in which they were made. */
  readonly #runs = new Map<string, RunRecord>();
  /** In the order in which they ended. */
  readonly #ended = new Set<RunRecord>();
  /** Of the running runs, whose followers ask again and again. */
  readonly #events = new Map<string, RunEvent[]>();
  readonly #counts = { queued: 0, running: 0, succeeded: 0, failed: 0, cancelled: 0 };
  readonly #bytes = { open: 0, ended: 0 };

  private constructor(folder: string, release: () => void) {
    this.#folder = folder;
    this.#release = release;
  }

  /** Waits for a daemon that is still leaving. */
  static async open(folder: string): Promise<FileStore> {
    const store = new FileStore(folder, await acquireLock(join(folder, "lock")));
    await store.#load().catch(async (error: unknown) => {
      await store.close();
      throw error;
    });
    return store;
  }

  async #load(): Promise<void> {
    const runs: RunRecord[] = [];
    for (const name of await readdir(this.#folder)) {
      if (!name.endsWith(".jsonl")) continue;
      const id = basename(name, ".jsonl");
      const last = objectIn(await readFile(this.#lastRecord(id), "utf8").catch(() => ""));
      const run = last?.version === VERSION ? (last.run as RunRecord) : this.#replay(id).run;
      if (run) runs.push(run);
    }
    for (const run of runs.sort((a, b) => a.createdAt - b.createdAt)) this.#runs.set(run.id, run);
    for (const run of runs.sort((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0))) this.#count(run, 1);
    Object.assign(this.#counts, { succeeded: 0, failed: 0, cancelled: 0 });
    this.#prune();
  }

  #journal = (id: string) => join(this.#folder, `${id}.jsonl`);
  #lastRecord = (id: string) => join(this.#folder, `${id}.json`);

  #replay(id: string): Partial<Line> & { events: RunEvent[] } {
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

  #count(run: RunRecord, sign: 1 | -1): void {
    this.#counts[run.status] += sign;
    this.#bytes[hasEnded(run) ? "ended" : "open"] += sign * run.bytes;
    if (hasEnded(run)) this.#ended.add(run);
  }

  #prune(): void {
    for (const run of this.#ended) {
      const fits = this.#ended.size <= LIMITS.keptRuns && this.#bytes.ended <= LIMITS.keptRunBytes;
      if (fits && run.endedAt! > Date.now() - KEPT_MS) return;
      for (const path of [this.#lastRecord(run.id), this.#journal(run.id)]) rmSync(path, { force: true });
      this.#ended.delete(run);
      this.#runs.delete(run.id);
      this.#bytes.ended -= run.bytes;
    }
  }

  async #write(before: RunRecord | undefined, line: Line): Promise<void> {
    const { run, events } = line;
    const faults: Problem[] = [];
    attempt(faults, this.#folder, () => appendLines(this.#journal(run.id), VERSION, [versionedLine(VERSION, line)]));
    if (faults[0]) throw unavailable(`the run cannot be stored: ${faults[0].message}`, faults[0].hint);
    this.#runs.set(run.id, run);
    if (before) this.#count(before, -1);
    this.#count(run, 1);
    if (run.status === "running") append(this.#events.get(run.id) ?? [], events);
    else this.#events.delete(run.id);
    if (!before) this.onQueued(run.id);
    this.changes.emit(run.id, run.revision);
    // It only saves the next daemon from reading the journal.
    const summarize = () =>
      writeFileSync(this.#lastRecord(run.id), versionedLine(VERSION, { run }), { mode: OWNER_ONLY.file });
    if (hasEnded(run)) attempt([], this.#folder, summarize);
    if (before?.status !== run.status || before.attempts !== run.attempts) await flush(this.#journal(run.id));
  }

  /** The runs that have not ended, the oldest first. */
  get unfinished(): string[] {
    return [...this.#runs.values()].filter((run) => !hasEnded(run)).map(({ id }) => id);
  }

  async create(change: Change, request: RunRequest) {
    this.#prune();
    if (this.#runs.has(change.run.id)) return "known";
    if (this.#counts.queued >= LIMITS.queuedRuns || this.#bytes.open >= LIMITS.queuedRunBytes) return "full";
    await this.#write(undefined, { ...change, request });
    return "made";
  }

  async swap({ id, revision }: RunRecord, change: Change): Promise<boolean> {
    const before = this.#runs.get(id);
    if (before?.revision !== revision) return false;
    await this.#write(before, change);
    return true;
  }

  async read(id: string) {
    this.#prune();
    return this.#runs.get(id);
  }

  async request(id: string) {
    return attempt([], this.#folder, () => this.#replay(id).request);
  }

  async events(id: string, after: number): Promise<RunEvent[]> {
    const run = this.#runs.get(id);
    if (!run || run.events <= after) return [];
    const events = this.#events.get(id) ?? this.#replay(id).events;
    if (run.status === "running") this.#events.set(id, events);
    return events.slice(after);
  }

  async newest(token: string | undefined) {
    this.#prune();
    const own = [...this.#runs.values()].filter((run) => token === undefined || run.token === token);
    return own.slice(-LISTED_RUNS).reverse();
  }

  async counts() {
    return { ...this.#counts };
  }

  async close(): Promise<void> {
    this.#release();
  }
}
