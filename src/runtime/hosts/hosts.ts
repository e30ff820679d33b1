import { setTimeout as sleep } from "node:timers/promises";
import type { Host } from "../../system/host.ts";
import { type Run, warn } from "../../system/run.ts";
import { RunError } from "../../system/run-errors.ts";
import { sameValue } from "../../system/values.ts";
import { CAPACITY, type Capacity, type Place, Places } from "./places.ts";
import { AlreadyLeaving, type SkillProcess } from "./process.ts";
import { loadSkill, startProcess } from "./start.ts";
import type { Execution, HostSpec, Loaded, Preparation } from "./types.ts";

const keyOf = ({ home, env }: Host, spec: HostSpec) => JSON.stringify([home, env.PATH, spec]);
const stopping = () => new RunError("SkillError", "Loadout is stopping", { hint: "Call the skill again." });

/** The warm processes of all skills. Failures are `RunError`s. */
export class Hosts {
  readonly #places: Places;
  /** With those that are on their way out. */
  readonly #processes = new Set<SkillProcess>();
  readonly #working = new Set<Promise<unknown>>();
  #isClosed = false;

  constructor(capacity: Partial<Capacity> = {}) {
    this.#places = new Places({ ...CAPACITY, ...capacity });
  }

  get size(): number {
    return [...this.#processes].filter(({ isEnded }) => !isEnded).length;
  }

  /** Has one process up, with the skill loaded. `host` is the caller's machine, for `PATH` and the home folder. */
  async load(host: Host, spec: HostSpec, run: Run, preparation?: Preparation): Promise<Loaded> {
    const places = this.#places.groups.get(keyOf(host, spec))?.places ?? [];
    const warm = [...places].find(({ loaded, process }) => loaded && !process?.isEnded);
    if (warm) return warm.loaded!;
    return this.#holding(host, spec, run, async (place) => {
      await this.#prepare(host, place, run, preparation);
      return place.loaded!;
    });
  }

  execute(host: Host, spec: HostSpec, execution: Execution): Promise<unknown> {
    const { input, config, run } = execution;
    const attempt = async (place: Place): Promise<unknown> => {
      const process = await this.#prepare(host, place, run, execution);
      for (const warning of process.started.warnings) warn(run, warning);
      try {
        return await process.ask("execute", { input, config }, execution);
      } catch (error) {
        if (error instanceof AlreadyLeaving) return attempt(place);
        throw error;
      }
    };
    return this.#holding(host, spec, run, attempt);
  }

  /** Its idle processes end now, and the others after their calls. */
  retire(spec: HostSpec): void {
    for (const group of this.#places.groups.values()) group.isRetired ||= sameValue(group.spec, spec);
    this.#places.dropFree(({ group }) => group.isRetired);
  }

  async close(graceMs: number): Promise<void> {
    this.#isClosed = true;
    this.#places.close(stopping());
    await Promise.race([Promise.allSettled(this.#working), sleep(graceMs, undefined, { ref: false })]);
    for (const { holder, process } of this.#places.all) if (holder !== undefined) process?.kill(stopping());
    await Promise.allSettled(this.#working);
    await Promise.all([...this.#processes].map((process) => process.end()));
  }

  async #holding<T>(host: Host, spec: HostSpec, run: Run, work: (place: Place) => Promise<T>): Promise<T> {
    if (this.#isClosed) throw stopping();
    const place = await this.#places.take(keyOf(host, spec), spec, run);
    const working = work(place);
    this.#working.add(working);
    try {
      return await working;
    } finally {
      this.#working.delete(working);
      this.#places.free(place);
    }
  }

  /** The place's process, with the skill loaded. */
  async #prepare(host: Host, place: Place, run: Run, preparation?: Preparation): Promise<SkillProcess> {
    const { spec } = place.group;
    if (place.process?.isEnded === false && !place.process.started.isStale()) return place.process;
    void place.process?.end();
    place.loaded = undefined;
    const process = (place.process = await startProcess(host, spec));
    this.#processes.add(process);
    process.onEnd = () => {
      if (place.process === process && place.holder === undefined) this.#places.drop(place);
      void process.end().then(() => this.#processes.delete(process));
    };
    try {
      if (this.#isClosed) throw stopping();
      place.loaded = await loadSkill(process, spec, run, preparation);
      return process;
    } catch (error) {
      void process.end();
      throw error;
    }
  }
}
