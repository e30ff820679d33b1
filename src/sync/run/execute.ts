import { dirname } from "node:path";
import { pruneFolders } from "../../system/atomic.ts";
import { errorCode, type Problem, toProblem } from "../../system/errors.ts";
import { exactHash } from "../../system/hash.ts";
import { below, foldersUpTo } from "../../system/paths.ts";
import { type FileWrite, isPart, type Task } from "../task.ts";
import type { FileEdit } from "./edits.ts";
import type { Writer } from "./writer.ts";

export type Progress = (done: number, total: number) => void;

const NO_LINKS = ["EPERM", "ENOTSUP", "EOPNOTSUPP", "ENOSYS"];

const isRefusedLink = ({ writes, folder }: Task, error: unknown) =>
  NO_LINKS.includes(errorCode(error) ?? "") &&
  Reflect.get(Object(error), "syscall") === "symlink" &&
  writes.some(({ target }) => target === folder);

/** How far each task of a run got. */
export class Outcome {
  readonly failed = new Set<Task>();
  /** Tasks with at least one write on the disk. */
  readonly begun = new Set<Task>();
  readonly errors: Problem[] = [];
  /** Files that changed between the plan and the write. Planning again usually settles them. */
  readonly moved: Problem[] = [];

  /** Folders in which the system would not make a skill's link. Planning again puts copies there. */
  readonly refusedLinks: string[] = [];
  /** The key of the run, if it stays in the history as the start of a step. */
  startedStep: string | undefined;

  fail(task: Task, error: unknown): void {
    this.failed.add(task);
    if (isRefusedLink(task, error)) {
      this.refusedLinks.push(dirname(task.folder!));
      return void this.moved.push(toProblem(error, task.path));
    }
    (errorCode(error) === "moved" ? this.moved : this.errors).push(toProblem(error, task.path));
  }
}

const fileWritesOf = (task: Task) => task.writes.filter((write): write is FileWrite => !isPart(write));

function writeEdit(writer: Writer, { target, before, after, mode }: FileEdit): void {
  if (before === after) return;
  const expected = before === undefined ? undefined : exactHash(before);
  const content = after === undefined ? undefined : { bytes: after };
  writer.file({ target, content, expected, mode: before === undefined ? mode : undefined }, true);
}

function writeFiles(writer: Writer, task: Task, done: Set<FileWrite>, outcome: Outcome): void {
  const { folder, newTree, store } = task;
  const durable = !task.isRestorable;
  const writes = fileWritesOf(task).filter((write) => !done.has(write));
  if (folder && newTree && writes.length > 0) {
    const folders = writer.tree(folder, writes, durable, store.trees).map((path) => below(folder, path));
    outcome.begun.add(task);
    store.trees.wrote(folder, { folders, files: newTree });
    return;
  }
  const carryOut = (write: FileWrite) => {
    writer.file(write, durable, store.trees);
    outcome.begun.add(task);
    done.add(write);
  };
  // Removals come first: a file may stand where a folder is needed, or the other way round.
  const removals = writes.filter(({ content }) => !content);
  removals.forEach(carryOut);
  if (folder && removals.length > 0) {
    const emptied = removals.flatMap(({ target }) => foldersUpTo(folder, target));
    pruneFolders(removals.length < writes.length ? emptied.filter((path) => path !== folder) : emptied);
    writer.forgetFolders();
  }
  writes.filter(({ content }) => content).forEach(carryOut);
}

/** What others lean on is written first, and removals come last, so that a copy that moves is never missing. */
export function execute(writer: Writer, tasks: Task[], edits: FileEdit[], outcome: Outcome, progress?: Progress): void {
  const done = new Set<FileWrite>();
  const stageOf = (owners: Task[], removes: boolean) => (removes ? 2 : owners.some((task) => task.isShared) ? 0 : 1);
  const steps = [
    ...edits.map((edit) => ({
      stage: stageOf(edit.tasks, edit.onlyRemoves),
      owners: edit.tasks,
      run: () => {
        writeEdit(writer, edit);
        for (const task of edit.tasks) outcome.begun.add(task);
      },
    })),
    ...tasks
      .filter((task) => task.writes.some((write) => !isPart(write)))
      .map((task) => ({
        stage: stageOf(
          [task],
          fileWritesOf(task).every(({ content }) => !content),
        ),
        owners: [task],
        run: () => writeFiles(writer, task, done, outcome),
      })),
  ].sort((a, b) => a.stage - b.stage);

  const unwritten = new Set([...outcome.failed].filter(({ action }) => action !== "delete").map(({ item }) => item));
  let isStopped = [...outcome.failed].some(({ isShared }) => isShared);
  for (const [index, { stage, owners, run }] of steps.entries()) {
    const isHeld = (task: Task) => outcome.failed.has(task) || (stage === 2 && unwritten.has(task.item));
    try {
      if (!isStopped && !owners.some(isHeld)) run();
      else for (const task of owners) outcome.failed.add(task);
    } catch (error) {
      for (const task of owners) outcome.fail(task, error);
      for (const task of stage === 2 ? [] : owners) unwritten.add(task.item);
      isStopped = stage === 0;
    }
    progress?.(index + 1, steps.length);
  }
  writer.flushFolders();
}
