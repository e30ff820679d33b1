import { splitId } from "../../hub/items.ts";
import type { Source } from "../../mcp/types.ts";
import { LoadoutError, type Problem } from "../../system/errors.ts";
import { shellWord } from "../../system/shell-words.ts";
import { cached } from "../../system/values.ts";
import { addressOf, type Claim } from "../ledger.ts";
import type { FieldHashes } from "../bases.ts";
import { FINDER_ID, GATEWAY_ID } from "../expose/generated.ts";
import { readRefusedLinks } from "../refused-links.ts";
import type { Conflict, Loss, Routing } from "../report.ts";
import { writesId } from "../shown.ts";
import { type Action, isPart, type Task, type Write } from "../task.ts";
import type { Workspace } from "../workspace.ts";
import { mayNeedWires, WIRING } from "./copies.ts";
import { decide, type Finding } from "./finding.ts";
import type { Placement } from "./layout.ts";
import { OverlapGuard } from "./overlap.ts";
import { preview } from "./preview.ts";
import type { Targets } from "./targets.ts";

export interface PlanOptions {
  force?: boolean;
  /** As `force`, for this one copy. */
  overwrite?: { item: string; path: string };
  /** With `items`: rewrites their originals as `force` does, but settles no conflict. */
  rewrite?: boolean;
  /** Only these items. */
  items?: string[];
  /** Folders in which a link could not be made just now. */
  refusedLinks?: string[];
  /** The plan is to be carried out, so the proxy's token may be made for it. */
  isForReal?: boolean;
}

/** What one hub's sync would do. `status`, `diff`, `--dry-run` and `--check` all show this. */
export class Plan {
  /** The callable skills that need the gateway's entry, with the tools that are to get each. */
  readonly servedSkills = new Map<string, string[]>();
  readonly workspace: Workspace;
  readonly targets: Targets;
  readonly options: PlanOptions;
  readonly guard: OverlapGuard;
  readonly tasks: Task[] = [];
  readonly conflicts: Conflict[] = [];
  readonly losses: Loss[] = [];
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];
  /** The warnings that a tool's file holds a token, each with its server. */
  readonly literalTokens = new Map<Problem, string>();
  /** For each tool, the items that it has or is about to have. */
  readonly delivered = new Map<string, Set<string>>();
  /** Lines that only this machine's mirror of the ledger still has, and no longer needs. */
  readonly forgotten: string[] = [];
  readonly bases = new Map<string, () => FieldHashes>();
  /** The claims at which some wanted copy stands, so that they are not stale. */
  readonly current = new Set<Claim>();
  /** Servers that are to be skills, and whose tools are not known. */
  readonly unlisted: Source[] = [];
  /** How each tool reaches the hub's model. */
  readonly routes: Routing[] = [];
  /** Where each wanted copy stands, or would stand. */
  placements: Placement[] = [];
  /** The same for hooks and permissions. */
  readonly pieces: (Pick<Placement, "path" | "slot" | "targets"> & { item: string })[] = [];
  readonly #writers = new Map<string, string>();
  #refusedLinks: string[] | undefined;

  constructor(workspace: Workspace, targets: Targets, options: PlanOptions) {
    this.workspace = workspace;
    this.targets = targets;
    this.options = options;
    this.guard = new OverlapGuard(workspace);
  }

  /** `sync --force ITEM` puts Loadout's own form of the item in place of an original, too. */
  get rewritesOriginals(): boolean {
    const { force, rewrite, items } = this.options;
    return Boolean(force || rewrite) && items !== undefined;
  }

  forces(item: string, path: string): boolean {
    const { force, overwrite } = this.options;
    return Boolean(force) || (overwrite?.item === item && overwrite.path === path);
  }

  isLinkRefused(folder: string): boolean {
    const { force, refusedLinks = [] } = this.options;
    return (
      refusedLinks.includes(folder) ||
      (!force && (this.#refusedLinks ??= readRefusedLinks(this.workspace)).includes(folder))
    );
  }

  deliver({ item, targets, place }: Pick<Placement, "item" | "targets"> & Partial<Placement>): void {
    for (const { tool, caveat: reason } of place?.readers ?? []) {
      if (reason && targets.includes(tool.id))
        this.losses.push({ item: item.id, target: tool.id, field: "delivery", reason });
    }
    for (const tool of targets) cached(this.delivered, tool, () => new Set()).add(item.id);
  }

  includes(item: string): boolean {
    const { items } = this.options;
    if (!items || items.includes(item)) return true;
    if (item === GATEWAY_ID && items.some((id) => this.servedSkills.has(id))) return true;
    if (item === GATEWAY_ID || item === FINDER_ID) return items.some((id) => splitId(id)?.kind === splitId(item)?.kind);
    return item === WIRING && items.some(mayNeedWires);
  }

  /**
   * Two paths can lead to one file. Returns false if this item's write there is planned already, and refuses another
   * item's.
   */
  reserve(real: string, slot: string, item: string): boolean {
    const other = this.#writers.get(addressOf(real, slot));
    this.#writers.set(addressOf(real, slot), other ?? item);
    if (other === undefined || other === item) return other === undefined;
    throw new LoadoutError("invalid", `${item} and ${other} would both be written here`, {
      hint: "Rename one of them.",
    });
  }

  keep(claims: Claim[]): void {
    for (const claim of claims) this.current.add(claim);
  }

  isReserved(real: string, slot: string): boolean {
    return this.#writers.has(addressOf(real, slot));
  }

  /** Turns one copy's findings into a task or, if any of it is not ours to change, a conflict. Returns which. */
  settle(
    copy: Pick<Task, "item" | "path" | "targets"> & Partial<Task>,
    findings: Finding[],
    forced: Write[] = [],
  ): boolean {
    const { ledger } = this.workspace;
    const verdicts = findings.map(decide);
    const isOwned = findings.some(({ claims }) => claims.length > 0);
    const obstacle = findings.find((_, index) => verdicts[index] === "edited" || verdicts[index] === "foreign");
    const writes = findings.flatMap(({ write }) => write ?? []);
    if (obstacle && !isOwned) writes.push(...forced);
    for (const { target } of writes) this.guard.checkWrite(target, copy.path);
    if (obstacle && !this.forces(copy.item, copy.path)) {
      this.conflicts.push({
        ...describe(copy.item, obstacle, isOwned, findings),
        path: copy.path,
        targets: copy.targets,
        compare: () => writes.map(preview),
        stamp: () => writesId(writes),
      });
      return false;
    }

    const wasThere = !isOwned && findings.some(({ actual, slot }) => actual !== undefined && !/#./.test(slot));
    const original = wasThere || findings.some(({ claims }) => claims.some((claim) => claim.original));
    const added: string[] = [];
    const removed: string[] = [];
    for (const { path, slot, claims, wanted, write } of findings) {
      const [only] = claims;
      const isCurrent =
        claims.length === 1 && wanted.length === 1 && only?.hash === wanted[0] && only?.item === copy.item;
      if (isCurrent && only.original === original && !only.isMirrorOnly) continue;
      const lines = wanted.map((hash) => ledger.claimLine(path, slot, copy.item, hash, original));
      added.push(...lines.filter((line) => !ledger.lines.has(line)));
      for (const { line } of claims) {
        if (!lines.includes(line)) (write || ledger.lines.has(line) ? removed : this.forgotten).push(line);
      }
    }
    const planned = copy.writes ?? writes;
    if (planned.length + added.length + removed.length === 0) return true;
    const action = planned.length > 0 ? actionOf(findings, planned) : undefined;
    this.tasks.push({ ...copy, store: this.workspace, action, writes: planned, added, removed });
    return true;
  }
}

function actionOf(findings: Finding[], writes: Write[]): Action {
  if (findings.every(({ wanted }) => wanted.length === 0)) return "delete";
  const isAllNew = writes.length === findings.length && writes.every(({ expected }) => expected === undefined);
  return isAllNew ? "create" : "update";
}

function describe(item: string, obstacle: Finding, isOwned: boolean, findings: Finding[]): Omit<Conflict, "path"> {
  const isRemoval = findings.every(({ wanted }) => wanted.length === 0);
  const isEntry = obstacle.write && isPart(obstacle.write);
  const reason = !isOwned
    ? `${isEntry ? "an entry" : "something"} of that name is already there, and differs from the hub`
    : `edited since Loadout wrote it${isRemoval ? ", and no longer wanted there" : ""}`;
  const id = shellWord(item);
  const replace = `\`loadout sync --force${item === WIRING ? "" : ` ${id}`}\` ${isRemoval ? "deletes" : "replaces"} it`;
  const hint = item === WIRING ? `${replace}.` : `\`loadout adopt ${id}\` keeps it; ${replace}.`;
  return { item, reason, hint, cause: !isOwned ? "foreign" : isRemoval ? "unwanted" : "edited" };
}
