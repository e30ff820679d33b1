import { setTimeout as sleep } from "node:timers/promises";
import { LoadoutError, messageOf } from "../../system/errors.ts";
import type { Connection } from "./connection.ts";

const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 30_000;
/** A call waits out a pause up to this long, and otherwise fails at once. */
const LONGEST_WAIT_MS = 2000;
/** Failures are forgiven once it has stayed up this long. */
const STABLE_MS = 10_000;

export const stopping = () =>
  new LoadoutError("unavailable", "Loadout's daemon is stopping, so the request was not run", {
    hint: "Try it again.",
  });

export interface Supervised {
  name: string;
  open(signal: AbortSignal): Promise<Connection>;
  /** How long it may sit unused. None keeps it running, and brings it back after a crash. */
  idleMs(): number | undefined;
  onStopped(): void;
  log(line: string): void;
}

/** Starts one server when it is needed, stops it when it is not, and spaces out its restarts. */
export class Supervisor {
  running: Connection | undefined;
  /** When the start that is under way began. */
  startingSince: number | undefined;
  /** Why it last failed to start, until it has started. */
  lastFailure: unknown;
  /** How long the last try took. */
  lastStartMs = 0;
  readonly #server: Supervised;
  readonly #uses = new Map<Connection, number>();
  #start: { done: Promise<Connection>; abort: AbortController } | undefined;
  readonly #closing = new Set<Promise<void>>();
  #timer: NodeJS.Timeout | undefined;
  #failures = 0;
  #retryAt = 0;
  #isStopped = false;

  constructor(server: Supervised) {
    this.#server = server;
  }

  get isActive(): boolean {
    return this.running !== undefined || this.#start !== undefined;
  }

  get isGone(): boolean {
    return !this.isActive && this.#uses.size + this.#closing.size === 0;
  }

  /** Runs `work` on the server, which is started first if need be. */
  async use<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const connection = this.running ?? (await this.#ready());
    this.#uses.set(connection, (this.#uses.get(connection) ?? 0) + 1);
    try {
      return await work(connection);
    } finally {
      const left = this.#uses.get(connection)! - 1;
      if (left > 0) this.#uses.set(connection, left);
      else {
        this.#uses.delete(connection);
        if (connection === this.running) this.awaitIdle();
        else this.#close(connection);
      }
    }
  }

  #ready(): Promise<Connection> {
    if (this.#isStopped) return Promise.reject(stopping());
    if (this.#start) return this.#start.done;
    const pause = this.#retryAt - Date.now();
    if (pause > LONGEST_WAIT_MS) {
      const last = this.lastFailure instanceof LoadoutError ? this.lastFailure : undefined;
      const message = `${last?.message ?? `mcp/${this.#server.name} keeps crashing`}; the next try is in ${Math.ceil(pause / 1000)} s`;
      return Promise.reject(new LoadoutError("unavailable", message, last?.details));
    }
    const abort = new AbortController();
    this.startingSince = Date.now();
    const done = this.#open(pause, abort.signal).finally(() => {
      this.lastStartMs = Date.now() - this.startingSince!;
      this.#start = this.startingSince = undefined;
      if (!this.running) this.#afterFailure(abort.signal.aborted);
    });
    this.#start = { done, abort };
    return done;
  }

  async #open(pause: number, signal: AbortSignal): Promise<Connection> {
    try {
      // The last process may hold a port or a browser's profile until it is gone.
      await Promise.all([...this.#closing, sleep(Math.max(pause, 0))]);
      const connection = await this.#server.open(signal);
      const since = Date.now();
      connection.onClose = () => this.#onLost(connection, since);
      this.lastFailure = undefined;
      if (connection.isClosed) this.#noteFailure();
      else this.running = connection;
      return connection;
    } catch (error) {
      this.lastFailure = error;
      // A missing login or secret is no fault of the server's, and may be mended at any moment.
      if (!signal.aborted && error instanceof LoadoutError && error.code === "unavailable") this.#noteFailure();
      this.#server.log(messageOf(error));
      throw error;
    }
  }

  #noteFailure(): void {
    this.#retryAt = Date.now() + Math.min(FIRST_BACKOFF_MS * 2 ** this.#failures++, LONGEST_BACKOFF_MS);
  }

  /** A call that got its answer shows that the server works. */
  noteSuccess(): void {
    this.#failures = 0;
  }

  #onLost(connection: Connection, since: number): void {
    if (connection !== this.running) return;
    this.running = undefined;
    this.#server.log(`stopped by itself: ${connection.fault ?? "the connection ended"}`);
    if (Date.now() - since > STABLE_MS) this.noteSuccess();
    this.#noteFailure();
    this.#close(connection);
    this.#afterFailure(false);
  }

  #afterFailure(isStopped: boolean): void {
    clearTimeout(this.#timer);
    this.#server.onStopped();
    if (isStopped || this.#server.idleMs() !== undefined) return;
    const again = () => this.#server.idleMs() === undefined && void this.use(async () => {}).catch(() => {});
    this.#timer = setTimeout(again, Math.max(this.#retryAt - Date.now(), LONGEST_WAIT_MS / 2));
  }

  /** Counts the idle time from now. */
  awaitIdle(): void {
    if (!this.running) return;
    clearTimeout(this.#timer);
    const idleMs = this.#server.idleMs();
    const stopIfUnused = () => this.running && !this.#uses.has(this.running) && this.retire("it was idle");
    // A longer delay would overflow, and fire at once.
    if (idleMs !== undefined) this.#timer = setTimeout(stopIfUnused, Math.min(idleMs, 2 ** 31 - 1));
  }

  #close(connection: Connection): void {
    const closing = connection.close().finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }

  /** Gives it no more calls, and stops it when those that are running have ended. The next use starts it anew. */
  retire(why: string, connection = this.running): void {
    if (connection !== this.running) return;
    clearTimeout(this.#timer);
    this.#start?.abort.abort();
    if (!connection) return;
    this.running = undefined;
    this.#server.log(`stopping: ${why}`);
    if (!this.#uses.has(connection)) this.#close(connection);
    this.#server.onStopped();
  }

  /** For good. Running calls get `graceMs` to end. Resolves when its processes are gone. */
  async stop(why: string, graceMs: number): Promise<void> {
    this.#isStopped = true;
    this.retire(why);
    await this.#start?.done.catch(() => {});
    this.retire(why);
    for (const until = Date.now() + graceMs; this.#uses.size > 0 && Date.now() < until;) await sleep(20);
    for (const connection of this.#uses.keys()) this.#close(connection);
    await Promise.all(this.#closing);
  }

  /** Lets the next use try at once. */
  forgive(): void {
    this.#failures = this.#retryAt = 0;
  }
}
