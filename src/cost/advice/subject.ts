import { statSync } from "node:fs";
import type { Workspace } from "../../sync/workspace.ts";
import { attempt } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import { groupBy, unique } from "../../system/values.ts";
import type { Held, Row, TargetBill } from "../bill/types.ts";
import type { Session } from "../usage/history.ts";
import { countOf, DAY_MS, idleRate, type ItemUse, total, type Usage } from "../usage/usage.ts";
import type { FirstSeen } from "./first-seen.ts";

/** It takes this much history, from an item's lifetime, to say that the item is not used. */
const ENOUGH = { sessions: 10, days: 7 };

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
    const traced = this.targets.filter((target) => this.#usage.isTraced(target, this.held));
    const targets = unique([...traced, ...this.uses.map(({ target }) => target)]);
    return targets.flatMap((target) => this.#usage.sessions(target, this.held));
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
    return total(this.holdings, ({ tokens, tools = [] }) => {
      const rest = (tokens ?? 0) - total(tools, (tool) => tool.tokens);
      const ofTools = total(tools, (tool) => tool.tokens * idleRate(byTool.get(tool.name) ?? [], length));
      return ofTools + rest * idleRate(this.uses, length);
    });
  }

  /** It was there, as it is now, at this time and since. */
  #thereSince({ held }: Holding): number {
    const written = attempt([], held.path, () => statSync(held.path).mtimeMs) ?? Infinity;
    if (held.kind !== "mcp") return written;
    return this.uses.reduce((first, { last }) => Math.min(first, last), Math.min(written, this.#seen(held)));
  }

  /** Whether a server gained this tool too lately for it to have been tried. */
  isNewTool(name: string): boolean {
    const held: Held = this.held;
    if (held.kind !== "mcp") return false;
    return this.#seen(held, name) > Math.max(this.#seen(held), Date.now() - ENOUGH.days * DAY_MS);
  }

  /** The targets with enough history to go by. */
  get provenTargets(): string[] {
    const proven = this.holdings.filter((holding) => {
      if (!this.#usage.isTraced(holding.target, holding.held)) return false;
      const since = this.#thereSince(holding);
      const sessions = this.#usage.sessions(holding.target, holding.held).filter(({ start }) => start >= since);
      return (
        sessions.length >= ENOUGH.sessions && sessions.some(({ start }) => start <= Date.now() - ENOUGH.days * DAY_MS)
      );
    });
    return proven.map(({ target }) => target);
  }

  get useInWords(): string {
    const { length } = this.sessions;
    const window = `in the last ${plural(this.#usage.days, "day")}`;
    if (length === 0) return `its use is unknown, with no transcripts ${window}`;
    if (this.uses.length === 0) return `not used in ${plural(length, "session")} ${window}`;
    const used = unique(this.uses.map(({ session }) => session)).length;
    return `used ${plural(countOf(this.uses), "time")}, in ${used} of ${plural(length, "session")} ${window}`;
  }
}

export function holdingsByItem(bills: TargetBill[]): Holding[][] {
  const holdings = bills.flatMap(({ id: target, rows, inventory }) => {
    const copies = groupBy(inventory.items, ({ id }) => id);
    return rows.map((row) => ({ ...row, target, everyCopy: copies.get(row.item) ?? [] }));
  });
  return [...groupBy(holdings, ({ item }) => item).values()];
}
