import { attempt, LoadoutError } from "../system/errors.ts";
import { valueHash } from "../system/hash.ts";
import type { Conflict } from "./report.ts";
import { isPart, type Task, type Write } from "./task.ts";

// What a person was shown gets an id, so that an act can be refused once it would do something else.

export const comparisonsOf = ({ path, compare }: Conflict) => (compare && attempt([], path, compare)) ?? [];

const contentsOf = (writes: Write[]) =>
  writes.map((write) => [write.target, write.expected, isPart(write) ? write.value : write.after]);

export const writesId = (writes: Write[]) => valueHash(contentsOf(writes));

export const tasksId = (tasks: Task[]) =>
  valueHash(
    tasks.flatMap(({ action, item, path, writes }) => (action ? [[action, item, path, contentsOf(writes)]] : [])),
  );

export const conflictsId = (conflicts: Conflict[]) =>
  valueHash(conflicts.map(({ path, reason, stamp }) => [path, reason, stamp && attempt([], path, stamp)]));

/** `what` is such as "the plan". Without `shown` there is nothing to hold the act to. */
export function checkShown(what: string, shown: string | undefined, now: () => string | undefined): void {
  if (shown !== undefined && shown !== now())
    throw new LoadoutError("moved", `${what} has changed since it was shown, so nothing was done`, {
      hint: "Look at it again.",
    });
}
