import { EventEmitter } from "node:events";
import { join } from "node:path";
import { attempt } from "../system/errors.ts";
import { LIMITS } from "../system/limits.ts";
import { acquireLock } from "../system/lock.ts";
import { append } from "../system/values.ts";
import { Journals, type Line } from "./journals.ts";
import {
  type Change,
  hasEnded,
  KEPT_MS,
  LISTED_RUNS,
  type RunEvent,
  type RunRecord,
  type RunRequest,
  type RunStore,
} from "./types.ts";

/** The embedded store, which one daemon has to itself. The records are in memory too. */
export class FileStore implements RunStore {
  readonly changes = new EventEmitter().setMaxListeners(0);
  onQueued: (id: string) => void = () => {};
  readonly #journals: Journals;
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
    this.#journals = new Journals(folder);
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
    const runs = await this.#journals.all();
    for (const run of runs.sort((a, b) => a.createdAt - b.createdAt)) this.#runs.set(run.id, run);
    for (const run of runs.sort((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0))) this.#count(run, 1);
    Object.assign(this.#counts, { succeeded: 0, failed: 0, cancelled: 0 });
    this.#prune();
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
      this.#journals.remove(run.id);
      this.#ended.delete(run);
      this.#runs.delete(run.id);
      this.#bytes.ended -= run.bytes;
    }
  }

  async #write(before: RunRecord | undefined, line: Line): Promise<void> {
    const { run, events } = line;
    this.#journals.add(line);
    this.#runs.set(run.id, run);
    if (before) this.#count(before, -1);
    this.#count(run, 1);
    if (run.status === "running") append(this.#events.get(run.id) ?? [], events);
    else this.#events.delete(run.id);
    if (!before) this.onQueued(run.id);
    this.changes.emit(run.id, run.revision);
    if (before?.status !== run.status || before.attempts !== run.attempts) await this.#journals.flush(run.id);
  }

  async unfinished() {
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
    return attempt([], "", () => this.#journals.replay(id).request);
  }

  async events(id: string, after: number): Promise<RunEvent[]> {
    const run = this.#runs.get(id);
    if (!run || run.events <= after) return [];
    const events = this.#events.get(id) ?? this.#journals.replay(id).events;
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
