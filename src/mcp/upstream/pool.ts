import { approvalsFor } from "../../hub/trust.ts";
import { valueHash } from "../../system/hash.ts";
import type { Sink } from "../../system/trace.ts";
import type { Launch } from "../launch.ts";
import type { Era } from "./connection.ts";
import { stopping } from "./supervisor.ts";
import { type Holder, Upstream } from "./upstream.ts";

/** Takes a server's name, or none for the daemon's own lines. */
export type Log = (line: string, server?: string) => void;

export interface Tenant extends Holder {
  era: Era;
  /** Who counts as one caller under `share: session`. */
  session: string;
  /** A server may keep what one call has left, and tell its logs to all, so a guest has processes of its own. */
  guest?: string;
  /** The session goes on when this tenant has left, as a shell's does. */
  outlivesTenant: boolean;
}

interface Entry {
  upstream: Upstream;
  /** The same for every definition that one server has had, for the same callers. */
  slot: string;
  /** It ends with the last of its holders. */
  isPrivate: boolean;
}

/** The servers that run, each shared by all the callers for whom it would be started in the same way. */
export class Pool {
  readonly log: Log;
  /** Hears of the calls of the gateway's clients. */
  onSpan: Sink | undefined;
  readonly #entries = new Map<string, Entry>();
  /** They take no more calls, and may still be running their last. */
  readonly #leaving = new Set<Upstream>();
  #isClosed = false;

  constructor(log: Log) {
    this.log = log;
  }

  get active(): Upstream[] {
    return [...this.#entries.values()].flatMap(({ upstream }) => (upstream.supervisor.isActive ? upstream : []));
  }

  /** Starts nothing. */
  hold(launch: Launch, tenant: Tenant): Upstream {
    if (this.#isClosed) throw stopping();
    const { source, server, cwd, project } = launch;
    const isPrivate = source.serving?.share === "session";
    // A second session at an address costs nothing, and spares the translation between eras.
    const slot = valueHash([
      source.hubDir,
      source.name,
      project,
      tenant.guest ?? false,
      isPrivate && tenant.session,
      server.url && tenant.era,
    ]);
    // What runs has to be what is trusted now, even if nobody saw the trust lapse in between.
    const approved = source.root && approvalsFor(source.root, source.name, source.server, true);
    const key = valueHash([slot, server, cwd, approved]);
    let entry = this.#entries.get(key);
    if (!entry) {
      for (const [other, { slot: same }] of this.#entries)
        if (same === slot) this.#dropIfUnheld(other, "its definition changed");
      const log = (line: string) => this.log(line, source.name);
      entry = {
        upstream: new Upstream(launch, log, () => this.#forgetIfUnheld(key)),
        slot,
        isPrivate: isPrivate && !tenant.outlivesTenant,
      };
      this.#entries.set(key, entry);
    }
    entry.upstream.holders.add(tenant);
    entry.upstream.era = tenant.era;
    entry.upstream.update(launch);
    return entry.upstream;
  }

  /** A shared server stays warm for the next caller, unless it `isObsolete`. */
  release(upstream: Upstream, holder: Holder, isObsolete: boolean): void {
    upstream.holders.delete(holder);
    void upstream.unsubscribe(holder);
    for (const [key, entry] of this.#entries) {
      if (entry.upstream !== upstream) continue;
      if (isObsolete || entry.isPrivate)
        this.#dropIfUnheld(key, isObsolete ? "its definition changed" : "its client left");
      else this.#forgetIfUnheld(key);
    }
  }

  #forgetIfUnheld(key: string): void {
    if (this.#entries.get(key)?.upstream.supervisor.isActive === false) this.#dropIfUnheld(key, "");
  }

  #dropIfUnheld(key: string, why: string): void {
    const upstream = this.#entries.get(key)?.upstream;
    if (!upstream || upstream.holders.size > 0) return;
    this.#entries.delete(key);
    for (const gone of this.#leaving) if (gone.supervisor.isGone) this.#leaving.delete(gone);
    this.#leaving.add(upstream);
    upstream.supervisor.retire(why);
  }

  async close(graceMs: number): Promise<void> {
    this.#isClosed = true;
    const upstreams = [...this.#entries.values()].map(({ upstream }) => upstream);
    await Promise.all(
      [...upstreams, ...this.#leaving].map(({ supervisor }) => supervisor.stop("the daemon stops", graceMs)),
    );
  }
}
