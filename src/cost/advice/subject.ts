import type { Workspace } from "../../sync/workspace.ts";
import { fileAt } from "../../system/looking.ts";
import { plural } from "../../system/text.ts";
import { DAY_MS } from "../../system/units.ts";
import { cached, groupBy, sumBy, unique } from "../../system/values.ts";
import type { Held, Row, TargetBill } from "../bill/types.ts";
import type { Session } from "../usage/history.ts";
import { countOf, idleRate, type ItemUse, type Usage } from "../usage/usage.ts";
import type { FirstSeen } from "./first-seen.ts";
import { toolsInWords } from "./words.ts";

/** It takes this much history, from an item's lifetime, to be sure that the item is not used. */
const ENOUGH = { sessions: 10, days: 7 };

type Lack = "transcripts" | "sessions" | "days" | "age";

export type Holding = Row & { target: string; everyCopy: Held[] };

/** One item, with what it costs in each target and how it was used in any. */
export class Subject<H extends Held = Held> {
  readonly id: string;
  /** The dearest copy. */
  readonly held: H;
  readonly holdings: Holding[];
  readonly uses: ItemUse[];
  /** The hub that has it, or that would adopt it. None for a project without one. */
  readonly workspace: Workspace | undefined;
  readonly #usage: Usage;
  readonly #seen: FirstSeen;
  readonly #lacks = new Map<Holding, Lack | undefined>();

  constructor(holdings: Holding[], workspaces: Workspace[], usage: Usage, seen: FirstSeen) {
    this.holdings = holdings.toSorted((a, b) => (b.tokens ?? 0) - (a.tokens ?? 0));
    this.held = this.holdings[0]!.held as H;
    this.id = this.held.id;
    this.uses = usage.uses(this.held);
    this.workspace = workspaces.find(({ site }) => site.scope === this.held.scope);
    this.#usage = usage;
    this.#seen = seen;
  }

  is<K extends Held["kind"]>(kind: K): this is Subject<Held & { kind: K }> {
    return this.held.kind === kind;
  }

  get targets(): string[] {
    return this.holdings.map(({ target }) => target);
  }

  /** In the target where it costs most. */
  get tokens(): number {
    return this.holdings[0]!.tokens ?? 0;
  }

  /** Those in which a use would show. */
  get sessions(): Session[] {
    const targets = unique([...this.tracedTargets, ...this.uses.map(({ target }) => target)]);
    return this.#usage.sessions(targets.sort(), this.held);
  }

  /** Undefined where nothing is known. */
  get idle(): number | undefined {
    const { length } = this.sessions;
    return length > 0 ? idleRate(this.uses, length) : undefined;
  }

  /** Resident cost times idle rate, which for a server is taken tool by tool. */
  get waste(): number {
    const { length } = this.sessions;
    const byTool = groupBy(this.uses, ({ tool }) => tool);
    return sumBy(this.holdings, ({ tokens, tools = [] }) => {
      const rest = (tokens ?? 0) - sumBy(tools, (tool) => tool.tokens);
      const ofTools = sumBy(tools, (tool) => tool.tokens * idleRate(byTool.get(tool.name) ?? [], length));
      return ofTools + rest * idleRate(this.uses, length);
    });
  }

  /** It was there, as it is now, at this time and since. */
  #thereSince({ held }: Holding): number {
    const written = fileAt(held.path)?.mtimeMs ?? Infinity;
    if (held.kind !== "mcp") return written;
    return this.uses.reduce((first, { last }) => Math.min(first, last), Math.min(written, this.#seen(held)));
  }

  /** Whether a server gained this tool too lately for it to have been tried. */
  isNewTool(name: string): boolean {
    const held: Held = this.held;
    if (held.kind !== "mcp") return false;
    return this.#seen(held, name) > Math.max(this.#seen(held), Date.now() - ENOUGH.days * DAY_MS);
  }

  /** The targets whose transcripts would show a use. */
  get tracedTargets(): string[] {
    return this.holdings.flatMap(({ target, held }) => (this.#usage.isTraced(target, held) ? target : []));
  }

  /** What a target's history lacks, if it is not enough to be sure. */
  #lackIn(holding: Holding): Lack | undefined {
    return cached(this.#lacks, holding, () => this.#findLack(holding));
  }

  #findLack(holding: Holding): Lack | undefined {
    if (!this.#usage.isTraced(holding.target, holding.held)) return "transcripts";
    const all = this.#usage.sessions(holding.target, holding.held);
    if (all.length < ENOUGH.sessions) return "sessions";
    const isEarly = ({ start }: Session) => start <= Date.now() - ENOUGH.days * DAY_MS;
    if (!all.some(isEarly)) return "days";
    const since = this.#thereSince(holding);
    const own = all.filter(({ start }) => start >= since);
    return own.length >= ENOUGH.sessions && own.some(isEarly) ? undefined : "age";
  }

  /** The targets with enough history to be sure. */
  get provenTargets(): string[] {
    return this.holdings.flatMap((holding) => (this.#lackIn(holding) ? [] : holding.target));
  }

  /** Of the targets that suit, those with enough history, or else those with any. */
  targetsToGoBy(suits = (_target: string) => true): string[] {
    const proven = this.provenTargets.filter(suits);
    return proven.length > 0 ? proven : this.tracedTargets.filter(suits);
  }

  /** Why the history of these targets is too thin to be sure, if it is. */
  doubtIn(targets: string[]): string | undefined {
    const holdings = this.holdings.filter(({ target }) => targets.includes(target));
    const doubts = [...groupBy(holdings, (holding) => this.#lackIn(holding))].flatMap(([lack, some]) => {
      const tools = toolsInWords(some.map(({ target }) => target));
      const words = {
        transcripts: `nothing known of its use in ${tools}`,
        sessions: `under ${ENOUGH.sessions} sessions in ${tools}`,
        days: `under ${ENOUGH.days} days in ${tools}`,
        age: `it may be newer than the sessions in ${tools}`,
      };
      return lack ? words[lack] : [];
    });
    return doubts.join("; ") || undefined;
  }

  get history(): { uses: number; usedSessions: number; sessions: number; days: number } {
    const usedSessions = unique(this.uses.map(({ session }) => session)).length;
    return { uses: countOf(this.uses), usedSessions, sessions: this.sessions.length, days: this.#usage.days };
  }

  get useInWords(): string {
    const { uses, usedSessions, sessions, days } = this.history;
    const window = `in the last ${plural(days, "day")}`;
    if (sessions === 0) return `its use is unknown, with no transcripts ${window}`;
    if (usedSessions === 0) return `not used in ${plural(sessions, "session")} ${window}`;
    return `used ${plural(uses, "time")}, in ${usedSessions} of ${plural(sessions, "session")} ${window}`;
  }
}

export function holdingsByItem(bills: TargetBill[]): Holding[][] {
  const holdings = bills.flatMap(({ id: target, rows, inventory }) => {
    const copies = groupBy(inventory.items, ({ id }) => id);
    return rows.map((row) => ({ ...row, target, everyCopy: copies.get(row.item) ?? [] }));
  });
  return [...groupBy(holdings, ({ item }) => item).values()];
}
