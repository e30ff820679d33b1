import { DelayedError, type Job, WaitingError, Worker } from "bullmq";
import type { LoadoutError } from "../../system/errors.ts";
import { answeredWithin } from "../../system/redis/connecting.ts";
import { attemptRun, type Taker } from "../attempt.ts";
import type { RunRecord } from "../types.ts";
import { JOB_QUEUE, type RedisStore } from "./store.ts";

const RECONNECT_MS = 500;
/** Longer than BullMQ's blocking read, so that only a dead connection is silent for this long. */
const SILENCE_MS = 15_000;
const CLOSE_MS = 2000;

type RedisTaker = Taker & { store: RedisStore; leaseMs: number };

/** What docs/queue.md asks of the server, as far as INFO shows it. */
const SETTINGS: [wanted: RegExp, warning: string][] = [
  [/^aof_enabled:1/m, "Redis has `appendonly` off, so accepted runs are lost if it crashes"],
  [/^maxmemory(?:_policy:noeviction|:0\b)/m, "Redis may drop accepted runs: set `maxmemory-policy noeviction`"],
];

/** Takes runs from the queue in Redis, for as long as Redis can be used. */
export class RedisWorker {
  readonly #taker: RedisTaker;
  readonly #concurrency: number;
  #jobs: Worker | undefined;
  #sweeper: NodeJS.Timeout | undefined;
  #lastError = "";
  #era = "";
  /** When Redis last came back, as far as this worker knows. */
  #steadySince = performance.now();

  constructor(taker: RedisTaker, concurrency: number) {
    this.#taker = { ...taker, patienceFor: (run) => this.#patienceFor(run) };
    this.#concurrency = concurrency;
  }

  /** Waits for a server that is away, and throws for one whose data is not for this version. */
  async start(): Promise<void> {
    const { store, leaseMs, log } = this.#taker;
    const { link } = store;
    // It also keeps the process alive.
    this.#sweeper = setInterval(() => void store.addLostJobs(leaseMs).catch(() => {}), leaseMs / 2);
    await new Promise<void>((connected, fail) => {
      link.watch((fault) => {
        if (fault && fault.code !== "unavailable" && !this.#jobs) {
          clearInterval(this.#sweeper);
          return fail(fault);
        }
        this.#follow(fault);
        if (!fault) connected();
      });
      void link.start();
    });
    const info = await link.attempt((client) => client.info());
    this.#steadySince = performance.now() - 1000 * Number(/^uptime_in_seconds:(\d+)/m.exec(info ?? "")?.[1] ?? 0);
    for (const [wanted, warning] of SETTINGS) if (info !== undefined && !wanted.test(info)) log(warning);
  }

  /** Nobody could write while Redis was away, so a holder also gets half a lease from its return. */
  async #patienceFor({ id, holder }: RunRecord): Promise<number> {
    const leaseMs = holder?.leaseMs ?? 0;
    const silentMs = await this.#taker.store.silenceOf(id);
    return Math.max(0, leaseMs - silentMs, this.#steadySince + leaseMs / 2 - performance.now());
  }

  /** BullMQ would ask a server that refuses writes again without a pause. */
  #follow(fault: LoadoutError | undefined): void {
    const { log, drain, store } = this.#taker;
    const { era } = store.link;
    if (fault) log(`${fault.message}; runs wait until it is back`);
    else if (this.#jobs)
      log(era === this.#era ? "Redis is back" : "Redis is back without its data, so earlier runs are lost");
    if (!fault) this.#era = era;
    this.#steadySince = performance.now();
    if (drain.closed.aborted) return;
    if (fault) void this.#jobs?.pause(true);
    else if (this.#jobs) void this.#jobs.resume();
    else this.#jobs = this.#open();
  }

  #open(): Worker {
    const { store, leaseMs } = this.#taker;
    const jobs = new Worker(JOB_QUEUE, (job, token) => this.#take(job, token), {
      connection: { ...store.link.address.options, retryStrategy: () => RECONNECT_MS, socketTimeout: SILENCE_MS },
      prefix: store.jobPrefix,
      concurrency: this.#concurrency,
      lockDuration: leaseMs,
      stalledInterval: Math.ceil(leaseMs / 4),
      // A run counts its own attempts, and a stalled job need not be one.
      maxStalledCount: Number.MAX_SAFE_INTEGER,
      runRetryDelay: RECONNECT_MS,
      skipVersionCheck: true,
    });
    return jobs.on("error", (error) => this.#note(error));
  }

  /** The link reports outages, and a lost lock decides nothing. */
  #note({ message }: Error): void {
    const isKnown = message === this.#lastError || /\block\b|Missing key for job|ECONN|^$/i.test(message);
    if (this.#taker.store.link.isUp && !isKnown) this.#taker.log(`BullMQ: ${(this.#lastError = message)}`);
  }

  async #take(job: Job, token: string | undefined): Promise<void> {
    const status = await attemptRun(this.#taker, job.id!);
    if (status === "queued") {
      await job.moveToWait(token);
      throw new WaitingError();
    }
    if (status === "running") {
      // Its holder lives, and has lost only the job. Someone looks again later.
      await job.moveToDelayed(Date.now() + this.#taker.leaseMs, token);
      throw new DelayedError();
    }
  }

  /** False if some run could not be recorded or handed back. */
  async close(graceMs: number): Promise<boolean> {
    const closing = this.#jobs?.close();
    const isClean = await this.#taker.drain.close(graceMs);
    // Without Redis, BullMQ would wait for ever. A job that it leaves locked is found as stalled.
    if (closing) await answeredWithin(CLOSE_MS, closing).catch(() => {});
    clearInterval(this.#sweeper);
    return isClean;
  }
}
