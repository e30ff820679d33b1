import { apiId, isNameOf, type Scope } from "../../hub/items.ts";
import { hubsAround, policiesOf } from "../../hub/load-settings.ts";
import { locateHubs, type Narrowing, type Site } from "../../hub/locate.ts";
import type { Origin } from "../../hub/origin.ts";
import type { Pin } from "../../hub/team/pins.ts";
import type { Policy } from "../../hub/team/policy.ts";
import type { Comparison, Conflict } from "../../sync/report.ts";
import { unknownItem } from "../../sync/sync.ts";
import type { Task } from "../../sync/task.ts";
import { Workspace } from "../../sync/workspace.ts";
import { attempt, errorCode, LoadoutError, type Problem, toProblem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { cached, unique } from "../../system/values.ts";
import { sourceRefusal } from "../team/source-patterns.ts";
import type { Content } from "./content.ts";
import { Fetcher, type FetchOptions } from "./fetch/fetcher.ts";
import { Holdings } from "./holdings.ts";
import type { Keepsake } from "./keepsakes.ts";
import { type Lock, type LockEntry, readLock, splitPart } from "./lock.ts";
import type { Finding } from "./review.ts";

export interface SourceOptions extends Narrowing, FetchOptions {
  dryRun?: boolean;
}

/** What happens to one item. */
export interface ItemChange {
  item: string;
  action: "create" | "update" | "repair" | "replace" | "delete";
  scope: Scope;
  path: string;
  source?: string;
  commit?: string;
  version?: string;
  /** As in "1.0.0 to 1.1.0, minor". */
  step?: string;
  /** The files whose local edits were kept. */
  kept?: string[];
  compare?: () => Comparison[];
}

export interface SourceReport {
  done: ItemChange[];
  /** What was shown and not carried out: in a dry run, or for want of a yes. */
  pending: ItemChange[];
  review: Finding[];
  conflicts: Conflict[];
  errors: Problem[];
  warnings: Problem[];
}

export const emptyReport = (): SourceReport => ({
  done: [],
  pending: [],
  review: [],
  conflicts: [],
  errors: [],
  warnings: [],
});

/** Shows what is about to change, and says whether to go on. */
export type Accept = (report: SourceReport, steps: Step[]) => Promise<boolean>;

/** What a command wants for one item. */
export interface Step {
  id: string;
  /** What the hub held when this was decided, and what it is to hold. */
  seen: Content | undefined;
  content: Content | undefined;
  /** None leaves the item without a source. */
  entry: LockEntry | undefined;
  /** The item as its source has it, where that is known. */
  base?: Keepsake;
  alternatives?: LockEntry[];
  /** By file: what to put aside, or with undefined to forget. */
  aside?: Map<string, Keepsake | undefined>;
  secrets?: Map<string, string>;
  /** None if only the lock changes. */
  change?: ItemChange;
}

/** What a command wants for a hub's team hubs. */
export interface TeamMove {
  pins: Pin[];
  /** The hub's policies once it is made. */
  policies: Policy[];
  /** Only for showing: the move itself, and then what it changes. */
  steps: Step[];
  tasks(workspace: Workspace): Task[];
}

/** One hub's share of a command. It decides on steps, and writes nothing. */
export class Session {
  /** Whether an item failed by its size. */
  isPastLimit = false;
  team: TeamMove | undefined;
  readonly workspace: Workspace;
  readonly lock: Lock;
  readonly holdings: Holdings;
  readonly fetcher: Fetcher;
  readonly report: SourceReport;
  readonly steps = new Map<string, Step>();
  /** To be recorded or, with undefined, forgotten. */
  readonly marketplaces = new Map<string, Origin | undefined>();
  /** The hub's folder for each plugin that is met, by the plugin's identity. */
  readonly pluginIds = new Map<string, string>();
  readonly #parts = new Map<string, string[]>();
  readonly #around: Site[];

  constructor(host: Host, site: Site, options: SourceOptions, report: SourceReport) {
    this.workspace = new Workspace(host, site);
    this.lock = readLock(this.workspace);
    this.holdings = new Holdings(this.workspace);
    this.#around = hubsAround(host, site, options);
    const vet = (origin: Origin) => {
      const refusal = sourceRefusal(host, site, this.policies, origin);
      if (refusal) throw refusal;
    };
    this.fetcher = new Fetcher(host, site, { ...options, vet });
    this.report = report;
  }

  /** Those that hold for what comes into the hub. */
  get policies(): Policy[] {
    return [...policiesOf(this.#around), ...(this.team?.policies ?? policiesOf([this.workspace.site]))];
  }

  /** Every item of its own, and every entry of the lock. */
  get ids(): string[] {
    const { items, broken } = this.workspace.hub;
    const own = [...items.values()].flatMap(({ id, team }) => (team ? [] : id));
    return unique([...own, ...broken, ...this.lock.items.keys()]).filter((id) => splitPart(id));
  }

  /** Every path that the lock has from a source, so that one fetch serves them all. */
  partsOf({ source }: Origin): string[] {
    return cached(this.#parts, source, () => {
      const entries = [...this.lock.items.values(), ...[...this.lock.alternatives.values()].flat()];
      return entries.flatMap((entry) => (entry.source === source ? (entry.path ?? "") : []));
    });
  }

  /** By id, whichever source answered first. */
  get stepsInOrder(): Step[] {
    return [...this.steps.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  /** One bad item never stops the rest. */
  async about(id: string, work: () => void | Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.isPastLimit ||= errorCode(error) === "limit";
      const problem = toProblem(error, this.holdings.pathOf(id));
      this.report.errors.push({ ...problem, message: `${id}: ${problem.message}` });
    }
  }

  note(id: string, message: string, hint?: string): void {
    this.report.warnings.push({ path: this.holdings.pathOf(id), message: `${id} ${message}`, hint });
  }
}

/** The hubs in scope, the user's first. One that cannot be read is reported, and the other goes on. */
export function openSessions(host: Host, options: SourceOptions, report: SourceReport): Session[] {
  return locateHubs(host, options).flatMap(
    (site) => attempt(report.errors, site.dir, () => new Session(host, site, options, report)) ?? [],
  );
}

/** Refuses a word that names only a team's item. */
export function refuseTeamItem(sessions: Session[], word: string, hint: (id: string) => string): void {
  const held = sessions.flatMap(({ workspace: { hub } }) => [
    ...hub.items.values(),
    ...[...hub.api.providers.values()].map((provider) => ({ ...provider, id: apiId(provider.name) })),
  ]);
  const named = held.filter(({ id, name }) => id === word || name === word);
  const [first] = named;
  if (first && named.every(({ team }) => team))
    throw new LoadoutError("denied", `${first.id} comes from the team hub ${first.team}`, { hint: hint(first.id) });
}

/** The id that a word means: `kind/name`, or a bare name that only one kind has. */
export function resolveId(word: string, known: string[], absence: string): string {
  const isNamed = (id: string) => isNameOf(word, id);
  const matches = known.includes(word) ? [word] : unique(known.filter(isNamed));
  if (matches.length === 0) throw unknownItem(`${absence} ${word}`, word, known);
  if (matches.length > 1)
    throw new LoadoutError("usage", `${word} could mean ${matches.join(" or ")}`, { hint: "Write KIND/NAME." });
  return matches[0]!;
}
