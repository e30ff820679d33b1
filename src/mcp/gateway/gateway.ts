import { usesGateway } from "../../hub/exposure.ts";
import { didYouMean } from "../../hub/schema.ts";
import { attempt, LoadoutError, type Problem, toError, toProblem } from "../../system/errors.ts";
import type { Grant } from "../../system/grant.ts";
import type { Host } from "../../system/host.ts";
import { isSameWord } from "../../system/text.ts";
import { asText, sameValue } from "../../system/values.ts";
import { launchOf, projectFolder } from "../launch.ts";
import type { Roster, RosterOptions } from "../roster.ts";
import type { SkillServer } from "../skill-tools.ts";
import type { Served } from "../types.ts";
import type { Era, Message } from "../upstream/connection.ts";
import { changeNotice, UPDATED } from "../upstream/notices.ts";
import type { Pool, Tenant } from "../upstream/pool.ts";
import type { Upstream } from "../upstream/upstream.ts";
import { LiveRoster } from "./live-roster.ts";

const POLL_MS = 1000;

/** Who a gateway is for. */
export interface Scope extends RosterOptions {
  host: Host;
  era: Era;
  session: string;
  /** One server, whatever its exposure, under its own names. */
  only?: string;
  /** Every server, whatever its exposure. */
  isShell?: boolean;
  skills?: SkillServer;
  /** Of the token that a client over HTTP came with. */
  grant?: Grant;
}

/** A server in scope. One that may not be started, or whose references cannot be filled in, has a `fault`. */
export type Member = { served: Served } & (
  | { upstream: Upstream; fault?: undefined }
  | { upstream?: undefined; fault: LoadoutError }
);

export type Listener = (notification: Message, from?: Served) => void;

export function upstreamOf(member: Member): Upstream {
  if (member.fault) throw member.fault;
  return member.upstream;
}

/** The servers that one client has, kept in step with the hubs. */
export class Gateway implements Tenant {
  readonly scope: Scope;
  readonly era: Era;
  readonly session: string;
  readonly guest: string | undefined;
  readonly outlivesTenant: boolean;
  readonly folder: string;
  readonly pool: Pool;
  listener: Listener | undefined;
  readonly #live: LiveRoster;
  readonly #poll: NodeJS.Timeout;
  #roster: Roster | undefined;
  #members: Member[] = [];
  #isClosed = false;

  constructor(pool: Pool, scope: Scope) {
    this.pool = pool;
    this.scope = scope;
    this.era = scope.era;
    this.session = scope.session;
    this.guest = scope.host.guest;
    this.outlivesTenant = scope.isShell === true;
    this.folder = projectFolder(scope.host);
    this.#live = new LiveRoster(scope.host, scope);
    this.#refresh();
    this.#poll = setInterval(() => attempt([], "", () => this.#refresh()), POLL_MS).unref();
  }

  get members(): Member[] {
    this.#refresh();
    return this.#members;
  }

  /** Faults in the hubs. */
  get problems(): Problem[] {
    return this.#roster?.problems ?? [];
  }

  get denies(): Roster["denies"] {
    this.#refresh();
    return this.#roster?.denies;
  }

  /** For each server of a hub that this client does not get, why. */
  get withheld(): ReadonlyMap<string, string> {
    return this.#roster?.withheld ?? new Map();
  }

  member(name: string): Member {
    const { members } = this;
    const found =
      members.find(({ served }) => served.name === name) ?? members.find(({ served }) => isSameWord(served.name, name));
    if (found) return found;
    const reason = this.#roster?.withheld.get(name);
    if (reason)
      throw new LoadoutError("unresolved", `mcp/${name} ${reason}`, {
        hint: "See `items` and `policy` in loadout.yaml.",
      });
    const [fault] = this.problems;
    if (fault) throw toError(fault);
    const names = this.#roster?.servers.map((served) => served.name) ?? [];
    const hint = names.length > 0 ? didYouMean(name, names) : "`loadout mcp add` adds one.";
    throw new LoadoutError("unresolved", `no hub here has a server named ${name}`, { hint });
  }

  #isInScope({ name, exposure }: Served): boolean {
    const { only, isShell } = this.scope;
    return only === undefined ? isShell === true || usesGateway(exposure) : name === only;
  }

  #join(served: Served): Member {
    try {
      return { served, upstream: this.pool.hold(launchOf(this.scope.host, served), this) };
    } catch (error) {
      const { message, ...details } = toProblem(error, served.file);
      return {
        served,
        fault: new LoadoutError(error instanceof LoadoutError ? error.code : "invalid", message, details),
      };
    }
  }

  #refresh(): void {
    const roster = this.#isClosed ? this.#roster : this.#live.current;
    if (!roster || roster === this.#roster) return;
    const [old, isFirst] = [this.#members, this.#roster === undefined];
    this.#roster = roster;
    const members = roster.servers.filter((served) => this.#isInScope(served)).map((served) => this.#join(served));
    const isKept = (upstream: Upstream) => members.some((member) => member.upstream === upstream);
    for (const { upstream } of old) if (upstream && !isKept(upstream)) this.pool.release(upstream, this, true);
    const isSame = (member: Member, at: number) =>
      member.upstream === old[at]?.upstream && sameValue(member.served, old[at]?.served);
    if (members.length === old.length && members.every(isSame)) return;
    this.#members = members;
    if (!isFirst) for (const list of ["tools", "prompts", "resources"] as const) this.tell(changeNotice(list));
  }

  hear(upstream: Upstream, notification: Message): void {
    const from = this.#members.find((member) => member.upstream === upstream)?.served;
    if (notification.method === UPDATED && !upstream.subscriptions.covers(asText(notification.params?.uri), this))
      return;
    // The meta-tools stay as they are, and a client that lists again may lose its prompt cache.
    const isHidden =
      from?.exposure === "search" &&
      this.scope.only === undefined &&
      notification.method === changeNotice("tools").method;
    if (!isHidden) this.tell(notification, from);
  }

  tell(notification: Message, from?: Served): void {
    this.listener?.(notification, from);
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#poll);
    for (const { upstream } of this.#members) if (upstream) this.pool.release(upstream, this, false);
    this.#members = [];
  }
}
