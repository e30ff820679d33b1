import { EventEmitter } from "node:events";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { LoadoutError } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import type { RedisAddress } from "../../system/redis/address.ts";
import { RedisLink } from "../../system/redis/link.ts";
import { cached } from "../../system/values.ts";
import {
  type Change,
  KEPT_MS,
  LISTED_RUNS,
  type RunEvent,
  type RunRecord,
  type RunRequest,
  type RunStore,
  type Status,
  STATUSES,
  unavailable,
} from "../types.ts";
import { CREATE, JOBLESS, SILENCE, SWAP } from "./scripts.ts";

export const JOB_QUEUE = "jobs";
/** A write may hold megabytes, and waits for the server's disk. */
const ANSWER_MS = 2500;
const JOB_OPTIONS = { removeOnComplete: true, removeOnFail: true };

const parsed = <T>(json: string | null) => (json === null ? undefined : (JSON.parse(json) as T));

/**
 * The runs in Redis. A BullMQ job holds no more than a run's id: it brings a worker to the run, and another when the
 * first has gone. So a job that comes twice does no harm, and one that is lost can be made again.
 */
export class RedisStore implements RunStore {
  readonly changes = new EventEmitter().setMaxListeners(0);
  /** Not the one of the rate limits, whose answers must not wait behind a large result. */
  readonly link: RedisLink;
  readonly #keys: string;
  readonly #queues = new WeakMap<Redis, Queue>();

  constructor(address: RedisAddress) {
    this.link = new RedisLink(address, { answerMs: ANSWER_MS });
    this.#keys = this.link.key("runs", "");
    this.link.watch((fault) => fault ?? void this.link.attempt((client) => this.#listen(client)));
  }

  /** In RESP3 a subscribed connection takes commands too. */
  #listen(client: Redis): Promise<unknown> {
    client.on("message", (_, text: string) => this.changes.emit(...(text.split(" ") as [string, string])));
    return client.subscribe(`${this.#keys}changes`);
  }

  get jobPrefix(): string {
    return this.link.key("runs");
  }

  #jobs(client: Redis): Queue {
    return cached(this.#queues, client, () => {
      const options = { prefix: this.jobPrefix, skipVersionCheck: true, streams: { events: { maxLen: 100 } } };
      // The link reports the faults of its connection.
      return new Queue(JOB_QUEUE, { connection: client, ...options }).on("error", () => {});
    });
  }

  async #use<T>(work: (client: Redis) => Promise<T>): Promise<T> {
    try {
      return await this.link.use(work);
    } catch (error) {
      if (!(error instanceof LoadoutError) || error.code !== "unavailable") throw error;
      throw unavailable(
        `the queue is away: ${error.message}`,
        "Send the request again, with the same idempotency key.",
      );
    }
  }

  /** Sent whole each time, so a server that has forgotten its scripts needs no care. */
  #run<T>(script: string, args: (string | number)[]): Promise<T> {
    return this.#use((client) => client.call("eval", [script, 1, this.#keys, ...args]) as Promise<T>);
  }

  #addJobs(ids: string[]): Promise<unknown> {
    const jobs = ids.map((jobId) => ({ name: "run", data: {}, opts: { jobId, ...JOB_OPTIONS } }));
    return this.link.attempt((client) => this.#jobs(client).addBulk(jobs));
  }

  async create({ run, events }: Change, request: RunRequest) {
    const texts = [run, request, events[0]].map((part) => JSON.stringify(part));
    const limits = [LIMITS.queuedRuns, LIMITS.queuedRunBytes, LISTED_RUNS, KEPT_MS];
    const args = [run.id, run.token ?? "", run.revision, run.bytes, ...texts, ...limits];
    const verdict = await this.#run<"made" | "known" | "full">(CREATE, args);
    // The run is accepted whether or not this gets through.
    if (verdict === "made") void this.#addJobs([run.id]);
    return verdict;
  }

  async swap(before: RunRecord, { run, events }: Change): Promise<boolean> {
    const limits = [LIMITS.keptRuns, LIMITS.keptRunBytes, KEPT_MS];
    const texts = [run, ...events].map((part) => JSON.stringify(part));
    const args = [run.id, before.revision, run.revision, run.status, run.bytes, ...limits, ...texts];
    const isDone = (await this.#run(SWAP, args)) === 1;
    // With no worker to take them, the jobs of cancelled runs would pile up.
    if (isDone && before.status === "queued" && run.status === "cancelled")
      void this.link.attempt((client) => this.#jobs(client).remove(run.id));
    return isDone;
  }

  /** For a daemon that died, or lost Redis, between storing a run and adding its job. */
  async addLostJobs(periodMs: number): Promise<void> {
    const ids = await this.#run<string[]>(JOBLESS, [`${this.jobPrefix}:${JOB_QUEUE}:`, periodMs]);
    if (ids.length > 0) await this.#addJobs(ids);
  }

  /** By the server's clock, so that those of the workers need not agree. */
  silenceOf(id: string): Promise<number> {
    return this.#run(SILENCE, [id]);
  }

  async read(id: string) {
    return parsed<RunRecord>(await this.#use((client) => client.hget(`${this.#keys}run:${id}`, "record")));
  }

  async request(id: string) {
    return parsed<RunRequest>(await this.#use((client) => client.hget(`${this.#keys}run:${id}`, "request")));
  }

  async events(id: string, after: number) {
    const texts = await this.#use((client) => client.lrange(`${this.#keys}events:${id}`, after, -1));
    return texts.map((text) => JSON.parse(text) as RunEvent);
  }

  async newest(token: string | undefined) {
    const list = `${this.#keys}newest${token === undefined ? "" : `:${token}`}`;
    const ids = new Set(await this.#use((client) => client.lrange(list, 0, -1)));
    return (await Promise.all([...ids].map((id) => this.read(id)))).filter((run) => run !== undefined);
  }

  unfinished() {
    return this.#use((client) => client.zrange(`${this.#keys}open`, "0", "-1"));
  }

  async counts() {
    const totals = await this.#use((client) => client.hmget(`${this.#keys}totals`, ...STATUSES));
    return Object.fromEntries(STATUSES.map((status, at) => [status, Number(totals[at])])) as Record<Status, number>;
  }

  close(): Promise<void> {
    return this.link.close();
  }
}
