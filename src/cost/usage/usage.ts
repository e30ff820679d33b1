import { possibleProject } from "../../hub/locate.ts";
import type { Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { isWithin } from "../../system/paths.ts";
import { DAY_MS } from "../../system/units.ts";
import { cached, sumBy } from "../../system/values.ts";
import type { Held, TargetBill } from "../bill/types.ts";
import { type Session, Tally, type Use } from "./history.ts";
import { type Found, Names } from "./names.ts";
import { READERS } from "./readers.ts";

export const DEFAULT_DAYS = 30;

export type ItemUse = Use & Found & { target: string; session: Session };

/** What the clients' transcripts say about the items of some bills. */
export class Usage {
  readonly warnings: Problem[] = [];
  readonly #root: string | undefined;
  readonly #sessions = new Map<string, Session[]>();
  readonly #inReach = new Map<string, Session[]>();
  readonly #uses = new Map<string, ItemUse[]>();

  readonly #days: number;

  private constructor(host: Host, days: number) {
    this.#days = days;
    this.#root = possibleProject(host)?.root;
  }

  /** Without `days`, someone who has been away for the whole of the usual window gets all the history that there is. */
  static async read(host: Host, bills: TargetBill[], days?: number): Promise<Usage> {
    const recent = await Usage.#within(host, bills, days ?? DEFAULT_DAYS);
    if (days !== undefined || recent.#everySession.length > 0) return recent;
    const whole = await Usage.#within(host, bills, Infinity);
    return whole.#everySession.length > 0 ? whole : recent;
  }

  /** Every client is read, billed or not: what one never uses may be in daily use in another. */
  static async #within(host: Host, bills: TargetBill[], days: number): Promise<Usage> {
    const usage = new Usage(host, days);
    const all = bills.flatMap(({ inventory }) => inventory.items);
    const anywhere = new Names(all);
    for (const [target, reader] of Object.entries(READERS)) {
      const tally = new Tally(Math.max(0, Date.now() - days * DAY_MS));
      await reader.read({ host, target, tally, problems: usage.warnings });
      const own = new Names(bills.find(({ id }) => id === target)?.inventory.items ?? []);
      const found = new Map<string, Found | undefined>();
      usage.#add(target, tally.sessions, (use) =>
        cached(found, `${use.kind} ${use.name}`, () => own.find(use) ?? anywhere.find(use)),
      );
    }
    return usage;
  }

  get #everySession(): Session[] {
    return [...this.#sessions.values()].flat();
  }

  /** How far back the counts go. */
  get days(): number {
    if (Number.isFinite(this.#days)) return this.#days;
    const first = this.#everySession.reduce((earliest, { start }) => Math.min(earliest, start), Infinity);
    return Math.ceil((Date.now() - first) / DAY_MS);
  }

  #add(target: string, sessions: Session[], find: (use: Use) => Found | undefined): void {
    this.#sessions.set(target, sessions);
    for (const session of sessions) {
      for (const use of session.uses.values()) {
        const found = find(use);
        if (found) cached(this.#uses, found.item, () => []).push({ ...use, ...found, target, session });
      }
    }
  }

  /** A session that does not say where it ran may have run here. */
  #couldUse({ scope }: Held, { folder }: Session): boolean {
    return scope === "user" || folder === undefined || (this.#root !== undefined && isWithin(this.#root, folder));
  }

  /** Some clients' sessions or, with an item, those that had it in reach. Thousands of items ask for the same. */
  sessions(targets: string | string[], held?: Held): Session[] {
    return cached(this.#inReach, `${String(targets)} ${held?.scope}`, () => {
      const all = [targets].flat().flatMap((target) => this.#sessions.get(target) ?? []);
      return held ? all.filter((session) => this.#couldUse(held, session)) : all;
    });
  }

  /** In every client. */
  uses(held: Held): ItemUse[] {
    return (this.#uses.get(held.id) ?? []).filter(({ session }) => this.#couldUse(held, session));
  }

  /** Whether a use would have left a trace. A rule is never called, and some clients do not note commands. */
  isTraced(target: string, held: Held): boolean {
    if (held.kind === "rule" || this.sessions(target, held).length === 0) return false;
    return held.kind !== "command" || READERS[target]!.recordsCommands;
  }
}

export const countOf = (uses: ItemUse[]) => sumBy(uses, ({ count }) => count);

/** The share of the sessions that did not use an item. */
export const idleRate = (uses: ItemUse[], sessions: number) =>
  1 - new Set(uses.map(({ session }) => session)).size / Math.max(sessions, 1);
