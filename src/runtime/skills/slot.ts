import { Recent } from "../../system/recent.ts";
import type { Hosts } from "../hosts/hosts.ts";
import type { HostSpec } from "../hosts/types.ts";
import type { Edition } from "./edition.ts";

const MOST_SPECS = 200;
/** What an edit lacks may be installed at any time, and that changes none of its files. */
const RETRY_BROKEN_MS = 5000;

/** What is known of a skill's stable version, or of its canary, across edits. */
export class Slot {
  good: Edition | undefined;
  readonly #hosts: Hosts;
  /** Those that have loaded. Callers differ in project and variables, so one edition can have several. */
  readonly #specs = new Recent<string, HostSpec>(MOST_SPECS);
  #failure: { revision: string; error: unknown; at: number } | undefined;

  constructor(hosts: Hosts) {
    this.#hosts = hosts;
  }

  hasLoaded(key: string): boolean {
    return this.#specs.has(key);
  }

  noteLoaded(key: string, spec: HostSpec): void {
    this.#specs.set(key, spec);
  }

  /** Ends the processes of all other specs, once their calls are done. */
  keepOnly(revision: string): void {
    for (const [key, spec] of this.#specs) {
      if (spec.revision === revision) continue;
      this.#specs.delete(key);
      this.#hosts.retire(spec);
    }
  }

  promote(edition: Edition): void {
    this.good = edition;
    this.#failure = undefined;
    this.keepOnly(edition.revision);
  }

  /** The one to go back to, if this edition is an edit that is yet to prove itself. */
  before({ revision }: Edition): Edition | undefined {
    return this.good?.revision === revision ? undefined : this.good;
  }

  noteFailure({ revision }: Edition, error: unknown): void {
    this.#failure = { revision, error, at: Date.now() };
  }

  recentFailure({ revision }: Edition): unknown {
    const failure = this.#failure;
    return failure?.revision === revision && Date.now() - failure.at < RETRY_BROKEN_MS ? failure.error : undefined;
  }
}
