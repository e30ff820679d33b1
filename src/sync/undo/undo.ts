import { readFileSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { type Narrowing, type Site, sitesAround } from "../../hub/locate.ts";
import { pruneFolders } from "../../system/atomic.ts";
import { entryIfReachable } from "../../system/disk.ts";
import { attempt, LoadoutError, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { foldersUpTo } from "../../system/paths.ts";
import { realStateFolder, writePrivate } from "../../system/stored.ts";
import { plural } from "../../system/text.ts";
import { append, unique, uniqueBy } from "../../system/values.ts";
import { basesFile } from "../bases.ts";
import { rowsFile } from "../former-rows.ts";
import { hubStateFolder, treeCacheFile } from "../hub-state.ts";
import { refusedLinksFile } from "../refused-links.ts";
import { type Change, changesOf, type Conflict, distinctProblems } from "../report.ts";
import { interimOf } from "../run/apply.ts";
import { prepareEdits } from "../run/edits.ts";
import { execute, Outcome, type Progress } from "../run/execute.ts";
import { type Command, History, type HubRecord, type Run, runKey } from "../run/history.ts";
import { LedgerWriter } from "../run/ledgers.ts";
import { prunedWarnings } from "../run/pruning.ts";
import { savedFolder, savedPath } from "../run/rescue.ts";
import { withLock } from "../run/state-lock.ts";
import { Writer } from "../run/writer.ts";
import { removeEmptyStores } from "../stores.ts";
import { Store } from "../workspace.ts";
import { mayBeLastCopy } from "./last-copy.ts";
import { rebase, type Reversal, Reverser } from "./reverse.ts";

export interface UndoOptions extends Narrowing {
  /** How many or, newest first, which. Named ones are refused unless they are the latest. */
  steps: number | string[];
  /** What to do with a file that changed since. By default it is a conflict. */
  edited?: "overwrite" | "keep";
}

export interface RunSummary {
  command: Command;
  time: string;
  changes: number;
}

export interface UndoReport {
  undone: RunSummary[];
  changes: Change[];
  conflicts: Conflict[];
  errors: Problem[];
  warnings: Problem[];
}

/** A project whose hub was half undone may have no `.loadout` any more, and is still in scope. */
function sitesByKey(host: Host, options: Narrowing): Map<string, Site> {
  return new Map(sitesAround(host, options).map((site) => [basename(hubStateFolder(host, site)), site]));
}

/** The steps that `undo` would take, newest first. A step is a run, with the runs that only finished it. */
function* stepsOf(history: History, sites: Map<string, Site>): Generator<Run[]> {
  let step: Run[] = [];
  for (const id of history.ids()) {
    const run = history.read(id);
    const isInScope = run?.hubs.some(({ key }) => sites.has(key));
    if (run && isInScope) step.push(run);
    // The first run of a step may have changed only a hub that is out of scope.
    if (!run || run.joins || step.length === 0 || !(isInScope || run.partOf)) continue;
    yield step;
    step = [];
  }
  if (step.length > 0) yield step;
}

function changesIn(step: Run[], sites: Map<string, Site>): Change[] {
  const tasks = step.toReversed().flatMap(({ hubs }) => hubs.flatMap((hub) => (sites.has(hub.key) ? hub.tasks : [])));
  const shown = tasks.filter(({ action }) => action);
  return changesOf(uniqueBy(shown, ({ path, item, writes }) => [path, item, writes[0]?.slot].join("\0")));
}

function summarise(step: Run[], sites: Map<string, Site>): RunSummary {
  const { command, partOf = command, time } = step.at(-1)!;
  return { command: partOf, time, changes: changesIn(step, sites).length };
}

export function listRuns(host: Host, options: Narrowing): RunSummary[] {
  const sites = sitesByKey(host, options);
  return [...stepsOf(new History(host), sites)].map((step) => summarise(step, sites));
}

/** As `listRuns`, with each one's id and what it changed. A run is read only when it is reached. */
export function* runsInFull(host: Host, options: Narrowing): Generator<RunSummary & { id: string; changed: Change[] }> {
  const sites = sitesByKey(host, options);
  for (const step of stepsOf(new History(host), sites))
    yield { id: runKey(step.at(-1)!), ...summarise(step, sites), changed: changesIn(step, sites) };
}

function checkLatest(ids: string[], steps: Generator<Run[]>): void {
  for (const id of ids) {
    const next = steps.next();
    if (next.done || !next.value.some((run) => runKey(run) === id))
      throw new LoadoutError("moved", "that run is no longer the latest, so nothing was taken back", {
        hint: "Look at the history again.",
      });
  }
}

class Undo {
  readonly report: UndoReport = { undone: [], changes: [], conflicts: [], errors: [], warnings: [] };
  readonly #started = Date.now();
  readonly #host: Host;
  readonly #options: UndoOptions;
  readonly #history: History;
  readonly #progress: Progress | undefined;

  constructor(host: Host, options: UndoOptions, progress?: Progress) {
    this.#host = host;
    this.#options = options;
    this.#history = new History(host);
    this.#progress = progress;
  }

  #setAside(run: Run, paths: string[], why: string): void {
    const files = unique(paths).filter((path) => entryIfReachable(path)?.isFile());
    const folder = savedFolder(this.#host, this.#started, run);
    for (const path of files) writePrivate(savedPath(folder, path), readFileSync(path));
    const others = files.length > 1 ? `, with ${plural(files.length - 1, "more file")},` : "";
    if (files[0])
      this.report.warnings.push({ path: files[0], message: `${why}, so it was saved${others} under ${folder}` });
  }

  /** Whether the reversal goes ahead. */
  #settle(run: Run, { task, edited }: Reversal): boolean {
    if (edited.length === 0) return true;
    if (this.#options.edited === "overwrite") this.#setAside(run, edited, "it had changed");
    else if (!this.#options.edited) {
      const hint = "`loadout undo --keep` leaves it as it is; `loadout undo --force` takes it back and saves a copy.";
      const reason = `changed since that ${run.command}, so it was not taken back`;
      this.report.conflicts.push({ path: edited[0]!, item: task.item, reason, hint });
    }
    return this.#options.edited === "overwrite";
  }

  /** Returns what is left of the record. */
  #undoHub(run: Run, record: HubRecord, site: Site): HubRecord | undefined {
    const store = new Store(this.#host, site);
    const reverser = new Reverser(store, record, this.#history.pathOf(run.id, ".bin"));
    const outcome = new Outcome();
    const all = record.tasks.flatMap((task) => attempt(outcome.errors, task.path, () => reverser.reverse(task)) ?? []);
    const own = all.filter((reversal) => !reversal.recorded.isShared && this.#settle(run, reversal));
    const isWhole = own.length === record.tasks.filter(({ isShared }) => !isShared).length;
    const shared = all.filter((reversal) => isWhole && reversal.recorded.isShared && this.#settle(run, reversal));
    const going = new Map([...own, ...shared].map(({ recorded, task }) => [recorded, task]));
    const staying = record.tasks.filter((task) => !going.has(task));
    reverser.restoreWholeFiles([...going.values()], staying);

    const atRisk = own.filter(({ recorded }) => mayBeLastCopy(store, run.command, recorded));
    const saved = atRisk.length > 0 ? [...atRisk, ...shared].flatMap(({ task }) => task.writes) : [];
    this.#setAside(
      run,
      saved.map(({ target }) => target),
      "what it was made from has gone",
    );

    const { tasks, edits } = prepareEdits(
      [...going.values()],
      (_task, { target }) => reverser.madeIn(target),
      (task, error) => outcome.fail(task, error),
    );
    const interim = interimOf(run.command);
    const ledger = new LedgerWriter(store);
    ledger.begin(tasks, interim);
    execute(new Writer(realStateFolder(this.#host), record.modes), tasks, edits, outcome, this.#progress);
    ledger.finish(tasks, interim, outcome);
    const inTrees = record.tasks.flatMap(({ newFolder, writes }) =>
      newFolder ? writes.flatMap(({ target }) => foldersUpTo(newFolder, target)) : [],
    );
    pruneFolders([...inTrees, ...record.folders]);

    append(this.report.changes, changesOf(tasks.filter((task) => !outcome.failed.has(task))));
    append(this.report.errors, distinctProblems([...outcome.errors, ...outcome.moved]));
    const dropsStaying = this.#options.edited === "keep" && outcome.errors.length === 0;
    const left = record.tasks.filter((task) =>
      going.has(task) ? outcome.failed.has(going.get(task)!) : !dropsStaying,
    );
    if (ledger.lines.size === 0 || this.#history.ids().length === 1)
      forget(store, ledger.lines.size === 0, left.length);
    return left.length > 0 ? { ...record, tasks: left } : undefined;
  }

  /** Returns whether nothing of the run is left for the hubs in scope. */
  undoRun(run: Run, sites: Map<string, Site>): boolean {
    this.#history.open(run.id);
    run.hubs = run.hubs.flatMap((record) => {
      const site = sites.get(record.key);
      if (site) return this.#undoHub(run, rebase(record, site.root), site) ?? [];
      const hint = record.root ? `Run \`loadout undo\` in ${dirname(record.dir)}.` : "Run `loadout undo --global`.";
      this.report.warnings.push({
        path: record.dir,
        message: `that ${run.command} also changed this hub's files`,
        hint,
      });
      return record;
    });
    if (run.hubs.length > 0) this.#history.save(run);
    else this.#history.remove(run.id);
    this.#history.close(run.id);
    return !run.hubs.some(({ key }) => sites.has(key));
  }
}

/** Drops what this machine remembers about a hub once nothing of it is left to undo. */
function forget({ stateDir, ledger }: Store, ownsNothing: boolean, tasksLeft: number): void {
  if (tasksLeft > 0) return;
  const files = [
    treeCacheFile(stateDir),
    ...(ownsNothing ? [basesFile(stateDir), refusedLinksFile(stateDir), rowsFile(stateDir), ledger.mirrorFile] : []),
  ];
  for (const file of files) if (file) rmSync(file, { force: true });
}

export async function undo(host: Host, options: UndoOptions, progress?: Progress): Promise<UndoReport> {
  const history = new History(host);
  const sites = sitesByKey(host, options);
  const work = new Undo(host, options, progress);
  const [named, count] = Array.isArray(options.steps) ? [options.steps, options.steps.length] : [[], options.steps];
  const atTheEnd = () => {
    append(work.report.warnings, prunedWarnings(host, sites.keys()));
    return work.report;
  };
  if (named.length === 0 && history.ids().length === 0 && !history.hasUnfinished()) return atTheEnd();
  return withLock(host, () => {
    history.recover();
    checkLatest(named, stepsOf(history, sites));
    for (const step of stepsOf(history, sites)) {
      const summary = summarise(step, sites);
      if (!step.every((run) => work.undoRun(run, sites))) break;
      if (work.report.undone.push(summary) >= count) break;
    }
    removeEmptyStores(host);
    const { undone, conflicts, errors } = work.report;
    return undone.length < count && conflicts.length + errors.length === 0 ? atTheEnd() : work.report;
  });
}
