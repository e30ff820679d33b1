import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import type { Narrowing } from "../hub/locate.ts";
import type { Taker } from "../queue/attempt.ts";
import { Drain } from "../queue/drain.ts";
import { Runs } from "../queue/runs.ts";
import { type RunStore, type Status, unavailable } from "../queue/types.ts";
import { messageOf } from "../system/errors.ts";
import { hostFor } from "../system/grant.ts";
import type { Host } from "../system/host.ts";
import { fileAt } from "../system/looking.ts";
import { redisAddress } from "../system/redis/address.ts";
import { RunError } from "../system/run-errors.ts";
import { realStateFolder } from "../system/stored.ts";
import { plural } from "../system/text.ts";
import { hubsOf } from "./hubs-of.ts";
import type { Runtimes } from "./runtimes.ts";
import { watchRevoked } from "./tokens/revoked.ts";

type Place = Pick<Taker, "name" | "revoked" | "withRuntime">;

/** The name of this process as a taker of runs, and where on this machine it does them. */
export const workplace = (host: Host, narrowing: Narrowing, runtimes: Runtimes): Place => ({
  name: `${hostname()}/${process.pid}`,
  revoked: watchRevoked(host),
  withRuntime({ origin, project, scope, grant }, work) {
    const there = hostFor({ ...host, cwd: origin?.cwd ?? project ?? host.cwd }, grant);
    if (!fileAt(there.cwd)?.isDirectory())
      throw new RunError("NotFoundError", `there is no folder ${there.cwd} on ${hostname()}`);
    return runtimes.with(there, origin?.narrowing ?? hubsOf({ ...narrowing, host: there }, scope ?? null), work);
  },
});

/** The daemon's side of the queue. Its store is opened at first use. */
export class RunQueue {
  readonly #host: Host;
  readonly #place: Place;
  readonly #log: (line: string) => void;
  readonly #drain = new Drain();
  readonly #closed = new AbortController();
  /** Ends the streams of events. */
  readonly closed = this.#closed.signal;
  #store: Promise<RunStore> | undefined;
  /** The revoked tokens whose runs have been cancelled, or are being so. */
  #swept: ReadonlySet<string> | undefined;

  constructor(host: Host, runtimes: Runtimes, log: (line: string) => void) {
    this.#host = host;
    this.#place = workplace(host, {}, runtimes);
    this.#log = (line) => log(`queue: ${line}`);
  }

  /** The daemon then does the runs itself. */
  get isEmbedded(): boolean {
    return redisAddress(this.#host) === undefined;
  }

  get isBusy(): boolean {
    return this.#drain.size > 0;
  }

  get #folder(): string {
    return join(realStateFolder(this.#host), "queue");
  }

  async #open(): Promise<RunStore> {
    const address = redisAddress(this.#host);
    if (address) return new (await import("../queue/redis/store.ts")).RedisStore(address);
    const { FileStore } = await import("../queue/file-store.ts");
    const { takeOwnRuns } = await import("../queue/local-worker.ts");
    const store = await FileStore.open(this.#folder);
    await takeOwnRuns({ ...this.#place, store, drain: this.#drain, log: this.#log });
    return store;
  }

  async #opened(): Promise<RunStore> {
    if (this.closed.aborted) throw unavailable("the daemon is stopping");
    return (this.#store ??= this.#open().catch((error: unknown) => {
      this.#store = undefined;
      throw error;
    }));
  }

  async runs(): Promise<Runs> {
    return new Runs(await this.#opened());
  }

  /** Goes on with what an earlier daemon has left. */
  resume(): void {
    if (this.isEmbedded && existsSync(this.#folder))
      this.#opened().catch((error: unknown) => this.#log(`its runs cannot be read: ${messageOf(error)}`));
  }

  /** For each beat of the daemon, since a worker may not have the tokens' file and a running run has to be stopped. */
  async cancelRevoked(): Promise<void> {
    if (this.isEmbedded && !this.#store) return;
    const revoked = this.#place.revoked();
    if (revoked.size === 0 || revoked === this.#swept) return;
    this.#swept = revoked;
    try {
      const count = await (await this.runs()).cancelAllOf(revoked);
      if (count > 0) this.#log(`it has cancelled ${plural(count, "run")} of revoked tokens`);
    } catch {
      this.#swept = undefined;
    }
  }

  /** None while the store cannot be reached. An embedded one that was never used is not made for this. */
  async counts(): Promise<Partial<Record<Status, number>> | undefined> {
    if (this.isEmbedded && !this.#store) return { queued: 0, running: 0 };
    return this.#opened()
      .then((store) => store.counts())
      .catch(() => undefined);
  }

  /** Begins no more runs here. */
  drain(graceMs: number): Promise<unknown> {
    return this.#drain.close(graceMs);
  }

  /** Followers ask again elsewhere. The daemon's last word on other streams is an `end`, which would pass for the run's. */
  endStreams(): void {
    this.#closed.abort();
  }

  async close(graceMs: number): Promise<void> {
    await this.#drain.close(graceMs);
    this.endStreams();
    await (await this.#store?.catch(() => undefined))?.close();
  }
}
