import type { Upstream } from "../../mcp/upstream/upstream.ts";
import { treeMemory } from "../../system/memory.ts";
import { cached } from "../../system/values.ts";
import { waitFor } from "../../system/waiting.ts";
import { askHealth, healthAddress } from "./health-check.ts";

/** docs/dependencies.md states these. A pass is taken as it is, then renewed behind the call, and at last waited for. */
const FRESH_MS = 1000;
const STALE_MS = 3000;
/** A failure stands this long, so that a stream of calls does not become a stream of starts. */
const FAILURE_MS = 1000;
/** How long a call waits to hear that a failed server is back. */
const RECOVERY_MS = 3000;
/** A server that has lost a call is the last choice for this long, whatever it says to a ping. */
const BENCHED_MS = 3000;
const MEMORY_MS = 5000;
/** How long a server may take to come up while another could serve. */
export const PATIENCE_MS = 5000;

/** What is known of one server, to all the runtimes of a process. */
export class Vitals {
  readonly #upstream: Upstream;
  #checkedAt = 0;
  #failure: unknown;
  #benchedUntil = 0;
  #check: Promise<void> | undefined;
  #slowFrom = Infinity;
  #memory: { pid: number; at: number; bytes?: number } | undefined;

  constructor(upstream: Upstream) {
    this.#upstream = upstream;
  }

  /** It can take a call without a wait. */
  isUp(): boolean {
    const age = Date.now() - this.#checkedAt;
    if (this.#failure || !this.#upstream.supervisor.running || age > STALE_MS) return false;
    if (age > FRESH_MS && this.#upstream.launch.source.serving?.healthCheck) this.check().catch(() => {});
    return true;
  }

  /** Others should go first. Asking this is also what has a failed server looked at again. */
  isDown(): boolean {
    if (this.#failure && Date.now() - this.#checkedAt > FAILURE_MS) this.check().catch(() => {});
    return this.#failure !== undefined || Date.now() < this.#benchedUntil || Date.now() >= this.#slowFrom;
  }

  /** Has it up, or throws why it is not. */
  async awaitUp(signal: AbortSignal): Promise<void> {
    const failure = this.#failure;
    if (failure && Date.now() - this.#checkedAt <= FAILURE_MS) throw failure;
    await waitFor(this.check(), signal, failure ? { ms: RECOVERY_MS, late: () => failure } : undefined);
  }

  /** Looks now, and starts it if need be. */
  check(): Promise<void> {
    return (this.#check ??= this.#look().finally(() => {
      this.#check = undefined;
      this.#slowFrom = Infinity;
      this.#checkedAt = Date.now();
    }));
  }

  async #look(): Promise<void> {
    const { launch, supervisor } = this.#upstream;
    this.#slowFrom = Date.now() + PATIENCE_MS;
    try {
      // The supervisor's pause grows to half a minute, and a mended server should be back sooner.
      if (this.#failure) supervisor.forgive();
      const { url } = healthAddress(launch);
      if (url && launch.server.url) await askHealth(launch, url);
      await this.#upstream.probe();
      if (url && !launch.server.url) await askHealth(launch, url);
      if (this.#memory?.pid !== supervisor.running?.pid) await this.sample();
      this.#failure = undefined;
    } catch (error) {
      this.#failure = error;
      throw error;
    }
  }

  /** An answer is as good as a ping, but does not stand in for a `health_check`. */
  noteAnswer(): void {
    if (!this.#failure && !this.#upstream.launch.source.serving?.healthCheck) this.#checkedAt = Date.now();
  }

  noteLostCall(): void {
    this.#benchedUntil = Date.now() + BENCHED_MS;
    this.doubt();
  }

  /** Has the next call wait for a check. */
  doubt(): void {
    if (!this.#failure) this.#checkedAt = 0;
  }

  async sample(): Promise<number | undefined> {
    const pid = this.#upstream.supervisor.running?.pid;
    if (pid === undefined) return undefined;
    const memory = { pid, at: Date.now(), bytes: this.#memory?.pid === pid ? this.#memory.bytes : undefined };
    this.#memory = memory;
    return (memory.bytes = await treeMemory(pid));
  }

  /** The last sample of its process tree, which is renewed for the next call. */
  memory(): number | undefined {
    if (Date.now() - (this.#memory?.at ?? 0) > MEMORY_MS) void this.sample();
    return this.#memory?.bytes;
  }
}

export class ServerHealth {
  readonly #vitals = new WeakMap<Upstream, Vitals>();

  of(upstream: Upstream): Vitals {
    return cached(this.#vitals, upstream, () => new Vitals(upstream));
  }
}
