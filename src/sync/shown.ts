import { attempt, LoadoutError } from "../system/errors.ts";
import { valueHash } from "../system/hash.ts";
import type { Conflict } from "./report.ts";
import { isPart, type Task } from "./task.ts";

// What a person was shown gets an id, so that an act can be refused once it would do something else.

export const comparisonsOf = ({ path, compare }: Conflict) => (compare && attempt([], path, compare)) ?? [];

export const tasksId = (tasks: Task[]) =>
  valueHash(
    tasks.flatMap(({ action, item, path, writes }) => {
      const contents = writes.map((write) => [write.target, write.expected, isPart(write) ? write.value : write.after]);
      return action ? [[action, item, path, contents]] : [];
    }),
  );

/** `what` is such as "the plan". Without `shown` there is nothing to hold the act to. */
export function checkShown(what: string, shown: string | undefined, now: () => string | undefined): void {
  if (shown !== undefined && shown !== now())
    throw new LoadoutError("moved", `${what} has changed since it was shown, so nothing was done`, {
      hint: "Look at it again.",
    });
}
