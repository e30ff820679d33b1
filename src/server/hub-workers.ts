import { type ChildProcess, spawn } from "node:child_process";
import { parse } from "node:path";
import type { Host } from "../system/host.ts";
import { LIMITS } from "../system/limits.ts";
import { RunError } from "../system/run-errors.ts";
import type { Asked, Lane } from "./api/route.ts";

// Planning a large hub takes seconds of synchronous work, and the daemon also carries the tools' model streams. So
// the hub's routes run in processes beside it. Threads would not do: the lock on writing goes by the process's id.

export interface Job {
  route: string;
  asked: Asked<unknown, unknown>;
}

export type Done = { status: number; body: object; crash?: undefined } | { crash: string };

const LANES: Record<Lane, { atOnce: number; idleMs: number }> = {
  quick: { atOnce: 1, idleMs: 300_000 },
  read: { atOnce: 6, idleMs: 30_000 },
  write: { atOnce: 1, idleMs: 30_000 },
};

interface Waiting {
  job: Job;
  signal: AbortSignal;
  settle: (done: Done) => void;
}

/** One process, which is started for the first job and let go when it has had none for a while. */
class Worker {
  readonly #host: Host;
  readonly #lane: Lane;
  readonly #waiting: Waiting[] = [];
  readonly #running = new Map<number, Waiting>();
  #child: ChildProcess | undefined;
  #isReady = false;
  #idle: NodeJS.Timeout | undefined;
  #lastId = 0;

  constructor(host: Host, lane: Lane) {
    this.#host = host;
    this.#lane = lane;
  }

  run(job: Job, signal: AbortSignal): Promise<Done> {
    if (this.#waiting.length >= LIMITS.queuedHubRequests)
      throw new RunError("LimitError", `${LIMITS.queuedHubRequests} requests are waiting already`, { transient: true });
    return new Promise((settle) => {
      this.#waiting.push({ job, signal, settle });
      this.wake();
    });
  }

  wake(): void {
    clearTimeout(this.#idle);
    const child = (this.#child ??= this.#start());
    while (this.#isReady && this.#running.size < LANES[this.#lane].atOnce && this.#waiting.length > 0) {
      const next = this.#waiting.shift()!;
      // A search that the next key has outdated.
      if (next.signal.aborted) next.settle({ status: 499, body: {} });
      else {
        this.#running.set(++this.#lastId, next);
        child.send({ id: this.#lastId, job: next.job }, () => {});
      }
    }
    if (this.#running.size + this.#waiting.length === 0)
      this.#idle = setTimeout(() => this.close(), LANES[this.#lane].idleMs).unref();
  }

  #start(): ChildProcess {
    const [node, script] = this.#host.program;
    const child = spawn(node, [script, "hub-worker"], {
      cwd: parse(script).root,
      env: this.#host.env,
      windowsHide: true,
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    child.on("message", ({ id, done }: { id: number; done: Done }) => {
      if (this.#child !== child) return;
      this.#isReady = true;
      this.#running.get(id)?.settle(done);
      this.#running.delete(id);
      this.wake();
    });
    const lost = (why: unknown) => {
      if (this.#child !== child) return;
      // Those that wait get a new process, unless this one could not even start.
      const failed = [...this.#running.values(), ...(this.#isReady ? [] : this.#waiting.splice(0))];
      for (const { settle } of failed) settle({ crash: `the process for the hub's routes ended: ${String(why)}` });
      this.close();
      if (this.#waiting.length > 0) this.wake();
    };
    return child.on("error", lost).on("exit", (code, signal) => lost(signal ?? code));
  }

  close(): void {
    clearTimeout(this.#idle);
    if (this.#child?.connected) this.#child.disconnect();
    this.#running.clear();
    this.#child = undefined;
    this.#isReady = false;
  }
}

export class HubWorkers {
  readonly #workers: Record<Lane, Worker>;

  constructor(host: Host) {
    const [quick, read, write] = [new Worker(host, "quick"), new Worker(host, "read"), new Worker(host, "write")];
    this.#workers = { quick, read, write };
  }

  /** For when a page is about to open. */
  warm(): void {
    this.#workers.quick.wake();
  }

  async run(lane: Lane, job: Job, signal: AbortSignal): Promise<{ status: number; body: object }> {
    const done = await this.#workers[lane].run(job, signal);
    if (done.crash !== undefined) throw new Error(done.crash);
    return done;
  }

  close(): void {
    for (const worker of Object.values(this.#workers)) worker.close();
  }
}
