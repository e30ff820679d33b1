import { parseSlot, slotId, WHOLE } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { cached, isFields } from "../../system/values.ts";
import { adapterText } from "../../targets/guards/adapter-text.ts";
import type { Piece } from "../../targets/guards/hook-forms.ts";
import { ADAPTER_FILE, CURSOR } from "../../targets/guards/tools.ts";
import { byAddress, type Claim } from "../ledger.ts";
import { compareValue } from "../plan/compare-value.ts";
import { WIRING } from "../plan/copies.ts";
import type { Finding } from "../plan/finding.ts";
import type { Plan } from "../plan/settle.ts";
import { comparePiece } from "./entries.ts";
import { CURSOR_VERSION, type Home } from "./homes.ts";

export interface Copy {
  item: string;
  /** With an absolute path. */
  piece?: Piece;
  /** The claims that it replaces. */
  stale: Claim[];
  /** Loadout no longer writes the item to this tool, though nobody switched it off: the user's original then stays. */
  releases?: boolean;
  command?: string;
}

export const isAt = ({ path, slot }: Piece, claim: Claim) => claim.path === path && claim.slot === slotId(slot);

/** One tool's share of the plan for guards. */
export class ToolPlan {
  readonly plan: Plan;
  readonly home: Home;
  readonly id: string;
  /** Whether this run may touch its files. A tool that the hub dropped is cleared by a run without `--targets`. */
  readonly isInReach: boolean;
  #hasAdapter: boolean | undefined;

  constructor(plan: Plan, home: Home) {
    const { all, active, isNarrowed } = plan.targets;
    this.plan = plan;
    this.home = home;
    this.id = home.tool.id;
    this.isInReach = all.includes(this.id) ? active.has(this.id) : !isNarrowed;
  }

  lose(item: string, field: string, reason: string): void {
    this.plan.losses.push({ item, target: this.id, field, reason });
  }

  deliver(item: string): void {
    cached(this.plan.delivered, this.id, () => new Set()).add(item);
  }

  /** An expected failure is noted, and leaves the tool's files as they are. */
  attempt<T>(work: () => T, path = this.home.at(this.home.tool.hooks)): T | undefined {
    return attempt(this.plan.errors, path, work);
  }

  /** Returns whether the piece is, or will be, as wanted. */
  settle({ item, piece, stale, releases, command }: Copy): boolean {
    const { plan, home } = this;
    const path = piece?.path ?? stale[0]?.path;
    if (path === undefined) return true;
    if (piece) plan.pieces.push({ item, path, slot: piece.slot, targets: [this.id] });
    const isSettled = this.attempt(() => {
      const leaving = byAddress(stale).flatMap((claims): Finding[] => {
        const { path: held, slot } = claims[0]!;
        const isReleased = releases && claims.some(({ original }) => original);
        return isReleased
          ? [{ path: held, slot, claims, wanted: [] }]
          : comparePiece(home, held, parseSlot(slot), undefined);
      });
      const coming = piece ? comparePiece(home, path, piece.slot, piece.value) : [];
      if (piece) plan.reserve(plan.workspace.disk.real(path), slotId(piece.slot), item);
      const isWritten = coming.some(({ write }) => write);
      return plan.settle({ item, path, targets: [this.id], command: isWritten ? command : undefined }, [
        ...coming,
        ...leaving,
      ]);
    }, path);
    return isSettled === true;
  }

  /** Plans the adapter, once. Nothing that calls it may be written unless this returns true. */
  ensureAdapter(): boolean {
    const { tool, workspace } = this.home;
    if (tool.adapter === undefined) return true;
    if (this.#hasAdapter !== undefined) return this.#hasAdapter;
    const value = adapterText(workspace.host, tool, workspace.site.scope);
    const piece = { path: this.home.beside(ADAPTER_FILE), slot: WHOLE, value };
    const before = this.plan.tasks.length;
    this.#hasAdapter = this.settle({ item: WIRING, piece, stale: [] }) && (tool !== CURSOR || this.#ensureVersion());
    // An undo must not take it from under a hook that stays.
    if (tool !== CURSOR) for (const task of this.plan.tasks.slice(before)) task.isShared = true;
    return this.#hasAdapter;
  }

  #ensureVersion(): boolean {
    const path = this.home.at(CURSOR.hooks);
    const isThere = this.attempt(() => compareValue(this.home.workspace, path, CURSOR_VERSION, 1).actual !== undefined);
    return isThere === false
      ? this.settle({ item: WIRING, piece: { path, slot: CURSOR_VERSION, value: 1 }, stale: [] })
      : isThere === true;
  }

  /** Removes the adapter once nothing that the ledger will have calls it. */
  dropUnusedAdapter(items: string[]): void {
    const { plan, home } = this;
    const wiring = home.claimsOf(WIRING);
    if (!this.isInReach || this.#hasAdapter !== undefined || wiring.length === 0) return;
    const going = new Set([...plan.tasks.flatMap(({ removed }) => removed), ...plan.forgotten]);
    const callers = items
      .flatMap((item) => home.claimsOf(item))
      .filter(({ path, slot }) => home.isHookPlace(path, parseSlot(slot)));
    if (callers.some(({ line }) => !going.has(line))) return;
    for (const claims of byAddress(wiring)) {
      const { path, slot } = claims[0]!;
      const hooks = slot === "-" ? undefined : this.attempt(() => home.workspace.file(path).get({ key: ["hooks"] }));
      const hasOthers = isFields(hooks) && Object.values(hooks).flat().length > byAddress(callers).length;
      if (hasOthers) plan.settle({ item: WIRING, path, targets: [this.id] }, [{ path, slot, claims, wanted: [] }]);
      else this.settle({ item: WIRING, stale: claims });
    }
  }
}
