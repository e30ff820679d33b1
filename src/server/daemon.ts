import { existsSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { version } from "../../package.json";
import { locateHubs, type Narrowing } from "../hub/locate.ts";
import { retentionOf } from "../hub/retention.ts";
import { pruneListings } from "../mcp/listing-cache.ts";
import { Pool } from "../mcp/upstream/pool.ts";
import { Environments } from "../models/environments.ts";
import { type CallStore, openStore } from "../models/store.ts";
import { isAskedForByName } from "../runtime/traces/otlp/settings.ts";
import { originAt } from "../system/daemon-address.ts";
import { daemonFile, readRecord, writeRecord } from "../system/daemon-record.ts";
import { attempt, LoadoutError } from "../system/errors.ts";
import { type Host, withVariables } from "../system/host.ts";
import { acquireLock } from "../system/lock.ts";
import { daemonStatus, stopDaemon } from "./control.ts";
import { Greeter } from "./greeter.ts";
import { HubWorkers } from "./hub-workers.ts";
import { listenPrivately } from "./listening.ts";
import { DaemonLog } from "./log.ts";
import { Metrics } from "./metrics/metrics.ts";
import { measuredStore } from "./metrics/store.ts";
import { observe } from "./metrics/observing.ts";
import { RunQueue } from "./run-queue.ts";
import { Runtimes } from "./runtimes.ts";
import { SocketRoutes } from "./socket-routes.ts";
import { isForTeam, requireExplicitTokens, type WantedAddress } from "./web/team-address.ts";
import { Visits } from "./visits.ts";
import { Web } from "./web/web.ts";
import type { Status } from "./wire.ts";

const WATCH_MS = 1000;
/** One that was started on demand leaves when it has had no client and no server for this long. */
const IDLE_MS = 5 * 60_000;
/** For the calls that are running when it stops. */
const GRACE_MS = 5000;

export interface DaemonOptions extends WantedAddress {
  port?: number;
  isForeground: boolean;
  /** The hubs for a request over HTTP. */
  narrowing: Narrowing;
  /** Gets the log's text too. */
  echo?: (text: string) => void;
}

/** The one process for a state folder that keeps its servers and skills warm. */
export class Daemon {
  readonly log: DaemonLog;
  /** Resolves when its servers are gone. */
  readonly stopped: Promise<void>;
  readonly runtimes: Runtimes;
  status!: Status;
  readonly #host: Host;
  readonly #options: DaemonOptions;
  readonly #pool: Pool;
  readonly #greeter: Greeter;
  readonly #connections = new Set<Socket>();
  readonly #workers: HubWorkers;
  readonly #queue: RunQueue;
  readonly #visits = new Visits();
  readonly #ending = new AbortController();
  readonly #environments: Environments;
  readonly #metrics = new Metrics();
  readonly #store: CallStore;
  #web: Web | undefined;
  #onStopped!: () => void;

  constructor(host: Host, options: DaemonOptions) {
    this.#host = host;
    this.#options = options;
    this.log = new DaemonLog(daemonFile(host, "daemon.log"), options.echo, "daemon", retentionOf(host, "logs"));
    this.#pool = new Pool(this.log.write);
    const store = openStore(host, { log: (line) => this.log.write(`proxy: ${line}`), warn: this.log.write });
    this.#store = measuredStore(store, this.#metrics);
    const isTracing = options.isForeground || isAskedForByName(host);
    this.runtimes = new Runtimes(
      isTracing ? host : withVariables(host, { LOADOUT_OTLP: "off" }),
      this.#pool,
      this.#store,
    );
    this.#workers = new HubWorkers(host);
    this.#queue = new RunQueue(host, this.runtimes, this.log.write);
    this.#environments = new Environments(host.env);
    this.#greeter = new Greeter({
      host,
      config: options.narrowing.config,
      routes: new SocketRoutes(this.#pool, this.runtimes),
      workers: this.#workers,
      visits: this.#visits,
      environments: this.#environments,
      ending: this.#ending.signal,
      log: this.log.write,
      status: () => this.status,
      stop: (why) => void this.stop(why),
    });
    this.stopped = new Promise((done) => (this.#onStopped = done));
  }

  /** A tool cannot start the proxy again in the middle of a session, and some cannot start it at all. */
  get #isProxying(): boolean {
    return this.#greeter.wasWoken || this.#web?.models.isWanted === true;
  }

  /** Returns false if another one serves already. One that is started by hand takes over from one that was not. */
  async start(): Promise<boolean> {
    const host = this.#host;
    // Before anything is stopped, since `--project` may name no hub.
    const hubs = locateHubs(host, this.#options.narrowing);
    if (isForTeam(this.#options)) requireExplicitTokens(host);
    const unlock = await acquireLock(daemonFile(host, "lock"));
    try {
      const other = await daemonStatus(host);
      if (other && !this.#options.isForeground) return false;
      if (other?.isForeground)
        throw new LoadoutError("busy", `the daemon is running already (process ${other.pid}), at ${other.url}`, {
          hint: "`loadout stop` ends it.",
        });
      if (other) await stopDaemon(host);
      await this.#listen();
      void this.#store.redis?.start();
      pruneListings(host);
      for (const { dir } of hubs)
        this.log.write(existsSync(dir) ? `it serves ${dir}` : `there is no hub at ${dir} yet`);
      return true;
    } finally {
      unlock();
    }
  }

  async #listen(): Promise<void> {
    const host = this.#host;
    const { narrowing, isForeground } = this.#options;
    const onConnection = (socket: Socket) =>
      void this.#connections.add(socket.on("close", () => this.#connections.delete(socket)));
    const [pool, metrics, runtimes] = [this.#pool, this.#metrics, this.runtimes];
    const proxy = {
      ...(isForeground ? narrowing : { config: this.#greeter.toolsHub }),
      toolsHub: () => this.#greeter.toolsHub,
      host,
      environments: this.#environments,
      store: this.#store,
      log: (line: string) => this.log.write(`proxy: ${line}`),
      onCall: observe(metrics, runtimes.shared, this.#queue),
    };
    const parts = { pool, metrics, runtimes, queue: this.#queue, workers: this.#workers, visits: this.#visits };
    const web = (this.#web = await Web.open({ ...this.#options, ...parts, host, proxy, onConnection }));
    this.#queue.resume();
    const { port, hostUrl } = web;
    this.status = { pid: process.pid, url: originAt(port), hostUrl, version, isForeground };
    const local = createServer((socket) => this.#greeter.greet(socket)).on("connection", onConnection);
    const { path, clear } = await listenPrivately(host, local);
    writeRecord(host, { pid: process.pid, socket: path, port, redis: this.#store.redis?.address.place });
    const urls = [this.status.url, hostUrl].filter(Boolean).join(" and ");
    this.log.write(`version ${version} listens at ${urls}, as process ${process.pid}`);

    let usedAt = Date.now();
    const watch = setInterval(() => {
      const busy = this.#connections.size + this.#pool.active.length + this.runtimes.shared.hosts.size;
      if (isForeground || busy > 0 || this.#queue.isBusy) usedAt = Date.now();
      if (Date.now() - usedAt > IDLE_MS) {
        if (this.#isProxying) usedAt = Date.now();
        else void this.stop("it was idle");
      }
      void this.#queue.cancelRevoked();
      // Nobody could reach or stop it any more.
      if (attempt([], "", () => readRecord(host))?.pid !== process.pid)
        void this.stop("its record in the state folder is gone, or is another's");
    }, WATCH_MS);
    this.#ending.signal.addEventListener("abort", () => {
      clearInterval(watch);
      web.stopListening();
      local.close();
      clear();
    });
  }

  /** Takes no new request over HTTP, and stops when those that run have ended, or after `ms`. */
  async drain(why: string, ms: number): Promise<void> {
    const deadline = performance.now() + ms;
    const msLeft = () => Math.max(0, deadline - performance.now());
    this.log.write(`draining for up to ${ms} ms: ${why}`);
    await Promise.all([this.#queue.drain(ms), this.#web?.drain(() => msLeft() > 0 && !this.#ending.signal.aborted)]);
    await this.stop(msLeft() > 0 ? why : "the time for draining is over", msLeft);
  }

  async stop(why: string, graceMs = () => GRACE_MS): Promise<void> {
    if (this.#ending.signal.aborted) return;
    this.#ending.abort();
    this.log.write(`stopping: ${why}`);
    await this.#queue.close(graceMs());
    // A running skill still needs its servers and models.
    await this.runtimes.shared.close(graceMs());
    await Promise.all([this.#pool.close(graceMs()), this.#web?.models.close(graceMs())]);
    await Promise.all([this.#store.close(), this.runtimes.shared.traces.exported.flush()]);
    await this.#leave();
  }

  /** Waits for nothing. The guards of its servers and skills end them when this process has gone. */
  async halt(why: string): Promise<void> {
    this.#ending.abort();
    this.log.write(`stopping at once: ${why}`);
    this.#queue.endStreams();
    this.runtimes.shared.traces.flush();
    void this.runtimes.shared.usage.flush();
    void this.#web?.models.close(0);
    await this.#leave();
  }

  async #leave(): Promise<void> {
    this.#workers.close();
    // The last results are still on their way out.
    await sleep(20);
    await this.#web?.close();
    this.log.flush();
    this.#onStopped();
  }
}
