import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../system/errors.ts";
import { omit } from "../system/values.ts";
import { onAbort } from "../system/waiting.ts";
import { Bell } from "./bell.ts";
import type { Drain } from "./drain.ts";
import { EventBuffer } from "./event-buffer.ts";
import { execute, type Workplace } from "./execute.ts";
import { apply, begin, cancel, finish, type Holder, isHeldBy, letGo, report, type Transition } from "./transitions.ts";
import { type Ending, hasEnded, type RunRecord, type RunStore } from "./types.ts";

const RETRY_MS = 250;
const BATCH_MS = 50;
/** The embedded store has no lease and misses no change, so there is nothing to wake for. */
const QUIET_MS = 3600_000;
const BEATS_PER_LEASE = 5;

/** Whoever takes runs: `loadout worker`, or a daemon with the embedded store. */
export interface Taker extends Workplace {
  store: RunStore;
  name: string;
  /** How long it may be silent before it loses its runs. None where nobody else could take them. */
  leaseMs?: number;
  /** How many more milliseconds a running run's holder has to show that it lives. */
  patienceFor?(run: RunRecord): Promise<number>;
  /** The ids of the tokens whose runs it must not start. */
  revoked(): ReadonlySet<string>;
  drain: Drain;
  log: (line: string) => void;
}

/** One taker's try at one run. */
class Attempt {
  readonly #taker: Taker;
  readonly #id: string;
  readonly #holder: Holder;
  readonly #bell = new Bell();
  readonly #buffer = new EventBuffer();
  /** As last seen. */
  #run: RunRecord | undefined;
  #batches = 0;
  /** The latest revision that the store has told of. */
  #heard: string | undefined;

  constructor(taker: Taker, id: string) {
    this.#taker = taker;
    this.#id = id;
    this.#holder = { id: randomUUID(), worker: taker.name, leaseMs: taker.leaseMs, batches: 0 };
  }

  /** A result that cannot be written yet is held until it can. */
  async #insist<T>(work: (store: RunStore) => Promise<T>): Promise<T> {
    for (let failures = 0; ; failures++) {
      try {
        return await work(this.#taker.store);
      } catch (error) {
        if (failures === 0) this.#taker.log(`run ${this.#id} waits for the store: ${messageOf(error)}`);
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }

  async #refresh(): Promise<void> {
    this.#run = await this.#insist((store) => store.read(this.#id));
  }

  async #apply(transition: Transition): Promise<void> {
    const known = this.#run;
    if (known) this.#run = await this.#insist((store) => apply(store, known, transition));
  }

  /** A lock also lapses while Redis is away. So a holder gets the time to show, by any write, that it lives. */
  async #claim(): Promise<void> {
    const { closed } = this.#taker.drain;
    await this.#refresh();
    if (this.#taker.revoked().has(this.#run?.tokenId ?? "")) await this.#apply(cancel);
    const silent = this.#run?.status === "running" ? this.#run : undefined;
    if (silent) await this.#bell.wait(await this.#insist(async () => this.#taker.patienceFor?.(silent) ?? 0), closed);
    if (!closed.aborted) await this.#apply(begin(this.#holder, silent?.revision));
  }

  #report(): Promise<void> {
    return this.#apply(report(this.#holder, ++this.#batches, this.#buffer.take()));
  }

  /** Until the work has ended: writes its events, shows signs of life, and stops it if it is cancelled or another's. */
  async #accompany(working: Promise<Ending>, stop: () => void): Promise<void> {
    const { leaseMs } = this.#taker;
    const beatMs = leaseMs === undefined ? QUIET_MS : leaseMs / BEATS_PER_LEASE;
    const done = new AbortController();
    void working.finally(() => done.abort());
    for (let dueAt = performance.now() + beatMs; !done.signal.aborted;) {
      if (!isHeldBy(this.#run, this.#holder) || this.#run.isCancelling) stop();
      await this.#bell.wait(Math.max(0, dueAt - performance.now()), done.signal);
      if (!this.#buffer.isEmpty || performance.now() >= dueAt) {
        await this.#report();
        dueAt = performance.now() + beatMs;
        await new Bell().wait(BATCH_MS, done.signal);
      }
      const isNews = this.#heard !== undefined && this.#heard !== this.#run?.revision;
      this.#heard = undefined;
      if (isNews) await this.#refresh();
    }
    if (!this.#buffer.isEmpty) await this.#report();
  }

  async carryOut(): Promise<RunRecord | undefined> {
    const { changes } = this.#taker.store;
    const hear = (revision: string) => ((this.#heard = revision), this.#bell.ring());
    changes.on(this.#id, hear);
    return this.#work().finally(() => changes.off(this.#id, hear));
  }

  async #work(): Promise<RunRecord | undefined> {
    const { drain, log } = this.#taker;
    await this.#claim();
    const run = this.#run;
    if (!isHeldBy(run, this.#holder)) return run;
    const request = await this.#insist((store) => store.request(run.id));
    const stopping = new AbortController();
    const stop = () => stopping.abort();
    const stopListening = onAbort(drain.leaving, stop);
    const working = execute(this.#taker, run, request, {
      signal: stopping.signal,
      emit: (event) => (this.#buffer.add(event), this.#bell.ring()),
    });
    await this.#accompany(working, stop);
    stopListening();
    const ending = await working;
    const wasStopped = ending.status === "cancelled";
    await this.#apply(wasStopped ? letGo(this.#holder, omit(ending, ["error"])) : finish(this.#holder, ending));
    const isOwn = this.#run?.holder?.id === this.#holder.id && (wasStopped || this.#run.status === ending.status);
    const fate = this.#run ? "was taken from this worker" : "is no longer in the store";
    if (!isOwn) log(`run ${run.id} ${fate}, so attempt ${run.attempts} is dropped`);
    return this.#run;
  }
}

/** Makes one attempt, if the run needs one. Gives the status of a run that has not ended by then. */
export async function attemptRun(taker: Taker, id: string): Promise<"queued" | "running" | undefined> {
  const run = await taker.drain.track(new Attempt(taker, id).carryOut());
  return !run || hasEnded(run) ? undefined : (run.status as "queued" | "running");
}
