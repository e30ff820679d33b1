import { existsSync, statSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer, type Socket } from "node:net";
import { gt, valid } from "semver";
import { version } from "../../package.json";
import { locateHubs, type Narrowing, realIfThere, userSite } from "../hub/locate.ts";
import { asLine, readLines } from "../mcp/lines.ts";
import { Pool } from "../mcp/upstream/pool.ts";
import { Environments } from "../models/environments.ts";
import { type CallStore, openStore } from "../models/store.ts";
import { daemonPort, originAt, storedToken } from "../system/daemon-address.ts";
import { daemonFile, readRecord, writeRecord } from "../system/daemon-record.ts";
import { attempt, LoadoutError } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { LIMITS } from "../system/limits.ts";
import { acquireLock } from "../system/lock.ts";
import { proxyTokenFor } from "../system/proxy-token.ts";
import { isFields, jsonIn } from "../system/values.ts";
import { daemonStatus, stopDaemon } from "./control.ts";
import { httpRoutes } from "./http.ts";
import { HubWorkers } from "./hub-workers.ts";
import { KEEPING_ALIVE, listenOnLoopback, listenPrivately, tokenFor } from "./listening.ts";
import { DaemonLog } from "./log.ts";
import { ModelRoutes } from "./model-routes.ts";
import { RunQueue } from "./run-queue.ts";
import { Runtimes } from "./runtimes.ts";
import { SocketRoutes } from "./socket-routes.ts";
import { Visits } from "./visits.ts";
import type { Hello, Reply, Status, Verdict } from "./wire.ts";

const WATCH_MS = 1000;
/** One that was started on demand leaves when it has had no client and no server for this long. */
const IDLE_MS = 5 * 60_000;
/** For the calls that are running when it stops. */
const GRACE_MS = 5000;

export interface DaemonOptions {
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
  readonly #routes: SocketRoutes;
  readonly #connections = new Set<Socket>();
  readonly #workers: HubWorkers;
  readonly #queue: RunQueue;
  readonly #visits = new Visits();
  readonly #builtAt: number | undefined;
  readonly #ending = new AbortController();
  readonly #environments: Environments;
  readonly #store: CallStore;
  #models: ModelRoutes | undefined;
  /** The tools are switched for the whole machine, so the folder in which this was started must not move them. */
  #toolsHub: string;
  #wasWoken = false;
  #onStopped!: () => void;

  constructor(host: Host, options: DaemonOptions) {
    this.#host = host;
    this.#options = options;
    this.log = new DaemonLog(daemonFile(host, "daemon.log"), options.echo);
    this.#pool = new Pool(this.log.write);
    this.#store = openStore(host, { log: (line) => this.log.write(`proxy: ${line}`), warn: this.log.write });
    this.runtimes = new Runtimes(host, this.#pool, this.#store);
    this.#routes = new SocketRoutes(this.#pool, this.runtimes);
    this.#workers = new HubWorkers(host);
    this.#queue = new RunQueue(host, this.runtimes, this.log.write);
    this.#environments = new Environments(host.env);
    this.#builtAt = this.#programTime();
    this.#toolsHub = locateHubs(host, { global: true, config: options.narrowing.config })[0]!.dir;
    this.stopped = new Promise((done) => (this.#onStopped = done));
  }

  /** A tool cannot start the proxy again in the middle of a session, and some cannot start it at all. */
  get #isProxying(): boolean {
    return this.#wasWoken || this.#models?.isWanted === true;
  }

  #programTime(): number | undefined {
    return attempt([], "", () => statSync(this.#host.program[1]).mtimeMs);
  }

  /** Returns false if another one serves already. One that is started by hand takes over from one that was not. */
  async start(): Promise<boolean> {
    const host = this.#host;
    // Before anything is stopped, since `--project` may name no hub.
    const hubs = locateHubs(host, this.#options.narrowing);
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
      for (const { dir } of hubs)
        this.log.write(existsSync(dir) ? `it serves ${dir}` : `there is no hub at ${dir} yet`);
      return true;
    } finally {
      unlock();
    }
  }

  async #listen(): Promise<void> {
    const host = this.#host;
    const { narrowing, isForeground, port: wanted = daemonPort(host) } = this.#options;
    const token = tokenFor(host);
    const web = createHttpServer(KEEPING_ALIVE);
    const local = createServer((socket) => this.#greet(socket));
    for (const server of [web, local]) {
      server.on("connection", (socket: Socket) => {
        this.#connections.add(socket.on("close", () => this.#connections.delete(socket)));
      });
    }
    const port = await listenOnLoopback(web, wanted);
    const models = (this.#models = new ModelRoutes({
      ...(isForeground ? narrowing : { config: this.#toolsHub }),
      toolsHub: () => this.#toolsHub,
      host,
      port,
      environments: this.#environments,
      store: this.#store,
      log: (line) => this.log.write(`proxy: ${line}`),
      tokens: () => {
        const lasting = attempt([], "", () => storedToken(host));
        return lasting ? [proxyTokenFor(lasting, originAt(port)), lasting, token] : [token];
      },
    }));
    const parts = { pool: this.#pool, runtimes: this.runtimes, workers: this.#workers, visits: this.#visits };
    web.on("request", httpRoutes({ host, narrowing, token, models, queue: this.#queue, ...parts }));
    this.#queue.resume();
    this.status = { pid: process.pid, url: originAt(port), version, isForeground };
    const { path, clear } = await listenPrivately(host, local);
    writeRecord(host, { pid: process.pid, socket: path, port });
    if (wanted !== 0 && port !== wanted) this.log.write(`port ${wanted} is taken, so it uses ${port} from now on`);
    this.log.write(`version ${version} listens at ${this.status.url}, as process ${process.pid}`);

    let usedAt = Date.now();
    const watch = setInterval(() => {
      const busy = this.#connections.size + this.#pool.active.length + this.runtimes.shared.hosts.size;
      if (isForeground || busy > 0 || this.#queue.isBusy) usedAt = Date.now();
      if (Date.now() - usedAt > IDLE_MS) {
        if (this.#isProxying) usedAt = Date.now();
        else void this.stop("it was idle");
      }
      // Nobody could reach or stop it any more.
      if (attempt([], "", () => readRecord(host))?.pid !== process.pid)
        void this.stop("its record in the state folder is gone, or is another's");
    }, WATCH_MS);
    this.#ending.signal.addEventListener("abort", () => {
      clearInterval(watch);
      web.close();
      local.close();
      clear();
    });
  }

  #greet(socket: Socket): void {
    socket.on("error", () => {});
    const reader = readLines(socket, LIMITS.mcpMessageBytes, (line) => {
      reader.stop();
      const hello = jsonIn(line) as Hello;
      if (!isFields(hello)) return void socket.destroy();
      const isOutdated = (valid(hello.version) && gt(hello.version, version)) || this.#programTime() !== this.#builtAt;
      const verdict: Verdict =
        hello.ask !== "stop" && (isOutdated || this.#ending.signal.aborted) ? "leaving" : "accepted";
      if (verdict === "accepted" && isFields(hello.host?.env))
        this.#environments.add(hello.host.env, hello.ask === "wake");
      socket.write(asLine(verdict), (error) => {
        // Its caller gave up while this process was suspended, and takes it that nothing has run.
        if (error) return;
        if (verdict === "leaving") void this.stop("a newer Loadout takes over");
        else if (hello.ask === "stop") void this.stop("it was told to");
        else if (hello.ask === "status") socket.end(asLine({ result: this.status }));
        else if (hello.ask === "wake") socket.end(asLine(this.#wake(userSite(hello.host).dir)));
        else if (hello.ask === "link") socket.end(asLine({ result: this.#link(hello) }));
        else void this.#routes.handle(hello, socket);
      });
    });
  }

  #link({ host, caller: { global, project, config } }: Hello): { url: string } {
    this.#workers.warm();
    // It is relative to the caller's folder, and the page may go on to another project.
    const fixed = config === undefined ? undefined : locateHubs(host, { config })[0]!.dir;
    const code = this.#visits.newLink({ host, narrowing: { global, project, config: fixed } });
    return { url: `${this.status.url}/?link=${code}` };
  }

  /** The tools get the providers of the hub that switched them, or else none. */
  #wake(hub: string): Reply {
    if (realIfThere(hub) !== realIfThere(this.#toolsHub)) {
      if (this.#options.narrowing.config !== undefined) {
        const message = `the daemon was started for the hub ${this.#toolsHub} alone, and cannot serve this one`;
        return { error: { code: "busy", path: hub, message, hint: "`loadout stop` ends it." } };
      }
      this.log.write(`proxy: the tools now get the providers of ${hub}`);
      this.#toolsHub = hub;
    }
    this.#wasWoken = true;
    return { result: this.status };
  }

  async stop(why: string): Promise<void> {
    if (this.#ending.signal.aborted) return;
    this.#ending.abort();
    this.log.write(`stopping: ${why}`);
    await this.#queue.close(GRACE_MS);
    // A running skill still needs its servers and models.
    await this.runtimes.shared.close(GRACE_MS);
    await Promise.all([this.#pool.close(GRACE_MS), this.#models?.close(GRACE_MS)]);
    await this.#store.close();
    this.#workers.close();
    // The last results are still on their way out.
    await new Promise((resume) => setTimeout(resume, 20));
    this.log.flush();
    this.#onStopped();
  }
}
