import { LIMITS } from "../../system/limits.ts";
import type { Run } from "../../system/run.ts";
import { RunError } from "../../system/run-errors.ts";
import { cached } from "../../system/values.ts";
import { onAbort } from "../../system/waiting.ts";
import type { SkillProcess } from "./process.ts";
import type { HostSpec, Loaded } from "./types.ts";

/** The right to one process. */
export interface Place {
  readonly group: Group;
  process?: SkillProcess | undefined;
  loaded?: Loaded | undefined;
  /** The trace of the call that holds it. None while it is free. */
  holder: string | undefined;
  freeSince: number;
}

/** The places of equal specs. */
export interface Group {
  readonly key: string;
  readonly spec: HostSpec;
  readonly places: Set<Place>;
  isRetired: boolean;
}

interface Waiter {
  group: Group;
  traceId: string;
  settle(outcome: Place | Error): void;
}

export interface Capacity {
  processes: number;
  waiting: number;
  idleMs: number;
}

export const CAPACITY: Capacity = {
  processes: LIMITS.skillProcesses,
  waiting: LIMITS.queuedSkillCalls,
  idleMs: 300_000,
};

/** Decides which call gets a process, and which process has to go. */
export class Places {
  readonly all = new Set<Place>();
  readonly groups = new Map<string, Group>();
  readonly #waiting = new Set<Waiter>();
  readonly #capacity: Capacity;
  #sweeper: NodeJS.Timeout | undefined;

  constructor(capacity: Capacity) {
    this.#capacity = capacity;
  }

  take(key: string, spec: HostSpec, { span: { traceId }, signal }: Run): Place | Promise<Place> {
    signal.throwIfAborted();
    const group = cached(this.groups, key, () => ({ key, spec, places: new Set<Place>(), isRetired: false }));
    const place = this.#find(group, traceId);
    if (place) return place;
    if (this.#waiting.size >= this.#capacity.waiting) {
      const hint = "Call it less often, or raise its `concurrency`.";
      const message = `${this.#capacity.waiting} calls are already waiting for a skill`;
      throw new RunError("LimitError", message, { path: spec.file, hint });
    }
    return new Promise((done, fail) => {
      const settle = (outcome: Place | Error) => {
        this.#waiting.delete(waiter);
        stopListening();
        if (outcome instanceof Error) fail(outcome);
        else done(outcome);
      };
      const waiter = { group, traceId, settle };
      const stopListening = onAbort(signal, () => {
        this.#waiting.delete(waiter);
        fail(signal.reason);
      });
      this.#waiting.add(waiter);
    });
  }

  free(place: Place): void {
    place.holder = undefined;
    place.freeSince = performance.now();
    if (place.process?.isEnded !== false) this.drop(place);
    this.#serve();
    const { idleMs, processes } = this.#capacity;
    if (place.holder === undefined && (place.group.isRetired || this.all.size > processes)) this.drop(place);
    this.#sweeper ??= setInterval(
      () => this.dropFree((free) => performance.now() - free.freeSince > idleMs),
      idleMs / 5,
    ).unref();
  }

  drop(place: Place): void {
    if (!this.all.delete(place)) return;
    place.group.places.delete(place);
    void place.process?.end();
  }

  dropFree(isMeant: (place: Place) => boolean): void {
    for (const place of this.all) if (place.holder === undefined && isMeant(place)) this.drop(place);
    const wanted = new Set([...this.#waiting].map(({ group }) => group));
    for (const [key, group] of this.groups) if (group.places.size === 0 && !wanted.has(group)) this.groups.delete(key);
  }

  /** Fails the calls that wait. */
  close(reason: Error): void {
    clearInterval(this.#sweeper);
    for (const waiter of this.#waiting) waiter.settle(reason);
  }

  /** One place has come free, so at most one call can go on. */
  #serve(): void {
    for (const waiter of this.#waiting) {
      const place = this.#find(waiter.group, waiter.traceId);
      if (place) return waiter.settle(place);
    }
  }

  #find(group: Group, holder: string): Place | undefined {
    for (const place of group.places) if (place.holder === undefined) return Object.assign(place, { holder });
    if (group.places.size >= group.spec.concurrency || !this.#makeRoom(holder)) return undefined;
    const place = { group, holder, freeSince: 0 };
    group.places.add(place);
    this.all.add(place);
    return place;
  }

  #makeRoom(traceId: string): boolean {
    const { processes } = this.#capacity;
    if (this.all.size < processes) return true;
    const places = [...this.all];
    const [oldest] = places.filter(({ holder }) => holder === undefined).sort((a, b) => a.freeSince - b.freeSince);
    if (oldest) this.drop(oldest);
    // Were all places held by skills that call skills, each would wait for the others.
    return oldest !== undefined || (places.length < 2 * processes && places.some(({ holder }) => holder === traceId));
  }
}
