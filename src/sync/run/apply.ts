import { pruneFolders } from "../../system/atomic.ts";
import { attempt } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { realStateFolder } from "../../system/stored.ts";
import { groupBy, sameValue } from "../../system/values.ts";
import { type Bases, type FieldHashes, writeBases } from "../bases.ts";
import { hashInLine } from "../ledger.ts";
import { bookkeeping, type Task } from "../task.ts";
import { refusalToWrite } from "../team-items.ts";
import type { Store } from "../workspace.ts";
import { type FileEdit, prepareEdits } from "./edits.ts";
import { execute, Outcome, type Progress } from "./execute.ts";
import { type Command, History, type Run, runKey } from "./history.ts";
import { type Interim, LedgerWriter } from "./ledgers.ts";
import { PackWriter } from "./pack.ts";
import { pruneHistory } from "./pruning.ts";
import { Recorder } from "./record.ts";
import { Writer } from "./writer.ts";

/** One hub's share of a run. */
export interface HubWork {
  workspace: Store;
  tasks: Task[];
  /** Lines that the mirror of the ledger no longer needs. */
  forgotten?: string[];
  bases?: Map<string, () => FieldHashes>;
}

const writesToTools = (command: Command) => ["sync", "provider use", "provider reset"].includes(command);

export const interimOf = (command: Command): Interim => (writesToTools(command) ? "both" : "neither");

/** The ledger lines for the containers that an edit makes or removes. It stands or falls with the edit. */
function shellTask({ tasks: [first], path, shells }: FileEdit): Task[] {
  const { store } = first!;
  const lines = (these: string[], except: string[]) =>
    these.filter((shell) => !except.includes(shell)).map((shell) => store.ledger.shellLine(path, shell));
  const [added, removed] = [lines(shells.left, shells.had), lines(shells.had, shells.left)];
  return added.length + removed.length > 0 ? [bookkeeping(store, path, { added, removed })] : [];
}

function updateBases({ workspace, bases: fresh = new Map() }: HubWork, lines: Set<string>): void {
  const { bases, stateDir } = workspace;
  const known = [...Object.keys(bases), ...fresh.keys()];
  const claimed = new Set(known.length > 0 ? [...lines].map(hashInLine) : []);
  const next: Bases = {};
  for (const hash of known.filter((one) => claimed.has(one))) {
    const base = bases[hash] ?? attempt([], "", fresh.get(hash)!);
    if (base) next[hash] = base;
  }
  if (!sameValue(next, bases)) writeBases(stateDir, next);
}

/**
 * Writes in an order that is safe to stop at any moment: the undo record, the interim ledger, the files, the ledger.
 * Needs the lock.
 */
export function applyRun(
  host: Host,
  { command, joins, partOf }: Pick<Run, "command" | "joins" | "partOf">,
  hubs: HubWork[],
  progress?: Progress,
): Outcome {
  const outcome = new Outcome();
  const interim = interimOf(command);
  const allowed = hubs
    .flatMap((hub) => hub.tasks)
    .filter((task) => {
      const refusal = refusalToWrite(task);
      if (refusal) outcome.fail(task, refusal);
      return !refusal;
    });
  const { tasks: planned, edits } = prepareEdits(
    allowed,
    ({ store }, { path }) => (writesToTools(command) ? store.ledger.shells(path) : []),
    (task, error) => outcome.fail(task, error),
  );
  const shellTasks = new Map(edits.map((edit) => [edit, writesToTools(command) ? shellTask(edit) : []]));
  const tasks = [...planned, ...[...shellTasks.values()].flat()];
  const byStore = groupBy(tasks, ({ store }) => store);
  // Reading them refuses a newer format while nothing is written yet.
  for (const { workspace } of hubs) void workspace.bases;

  const history = new History(host);
  const id = history.nextId();
  const isWorthUndoing = command !== "sync" || tasks.some(({ writes, isNote }) => writes.length > 0 && !isNote);
  const run: Run = { id, command, time: new Date().toISOString(), joins: joins || !isWorthUndoing, partOf, hubs: [] };
  const recorders = new Map<Store, Recorder>();
  const ledgers = hubs.map(({ workspace, forgotten }) => new LedgerWriter(workspace, forgotten));
  const save = (isKept?: (task: Task) => boolean) => {
    run.hubs = [...recorders.values()].flatMap((recorder) => recorder.record(isKept) ?? []);
    if (run.hubs.length > 0) history.save(run);
    else history.remove(id);
  };

  try {
    history.open(id);
    const pack = new PackWriter(history.pathOf(id, ".bin"));
    try {
      for (const [store, own] of byStore) {
        const recorder = new Recorder(store, pack, edits);
        recorders.set(store, recorder);
        for (const task of own) {
          try {
            recorder.add(task);
          } catch (error) {
            outcome.fail(task, error);
          }
        }
      }
    } finally {
      pack.close();
    }
    save();
  } catch (error) {
    history.remove(id);
    throw error;
  }

  const tasksOf = (index: number) => byStore.get(hubs[index]!.workspace) ?? [];
  for (const [index, ledger] of ledgers.entries()) {
    const { file } = hubs[index]!.workspace.ledger;
    const isBegun = attempt(outcome.errors, file, () => (ledger.begin(tasksOf(index), interim), true));
    for (const task of isBegun ? [] : tasksOf(index)) outcome.failed.add(task);
  }
  execute(new Writer(realStateFolder(host)), tasks, edits, outcome, progress);
  for (const [edit, [task]] of shellTasks) if (task && !outcome.begun.has(edit.tasks[0]!)) outcome.failed.add(task);
  const tidying = tasks.filter(({ vacated }) => vacated);
  pruneFolders(tidying.flatMap(({ vacated = [] }) => vacated));
  // What failed to go may still be in those folders, so they stay ours.
  for (const task of outcome.failed.size > 0 ? tidying : []) if (task.isShared) outcome.failed.add(task);

  for (const [index, hub] of hubs.entries()) {
    const { workspace } = hub;
    attempt(outcome.errors, workspace.ledger.file, () => {
      ledgers[index]!.finish(tasksOf(index), interim, outcome);
      updateBases(hub, ledgers[index]!.lines);
    });
    // A cache that cannot be saved only costs time.
    attempt([], "", () => (outcome.moved.length > 0 ? workspace.trees.drop() : workspace.trees.save()));
  }
  if (outcome.failed.size > 0)
    attempt([], "", () => save((task) => !outcome.failed.has(task) || outcome.begun.has(task)));
  history.close(id);
  pruneHistory(host, id);
  if (run.hubs.length > 0 && !run.joins) outcome.startedStep = runKey(run);
  return outcome;
}
