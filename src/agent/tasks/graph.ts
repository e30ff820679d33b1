import { LIMITS } from "../../system/limits.ts";
import { unique } from "../../system/values.ts";
import { LEAD } from "../types.ts";

export interface Task {
  id: number;
  subject: string;
  description: string;
  status: "pending" | "in_progress" | "completed";
  owner: string | null;
  blockedBy: number[];
  /** The run that its owner is in, and the key of the claim. */
  claim?: { run: string; key: string };
}

export type Wording = Partial<Pick<Task, "subject" | "description" | "blockedBy">>;

export type Wish =
  | { create: Wording }
  | { claim: number }
  | { update: Wording & { id: number; status?: "pending" | "completed" } }
  /** By the key of the claim, so that a late release cannot undo a newer one. */
  | { release: number; claimKey: string };

/** `key` is unique, and `by` is an agent of the run `run`. */
export type Change = Wish & { key: string; by: string; run: string };

/** The tasks, and the rules for changing them. Stored lists are replayed by these rules, so they are a part of the format. */
export class Graph {
  readonly tasks = new Map<number, Task>();
  /** Those that are not completed. */
  readonly open = new Map<number, Task>();

  /** Those that some task has waited for. */
  readonly #awaited = new Set<number>();

  blockersOf = ({ blockedBy }: Task) => blockedBy.filter((id) => this.open.has(id));

  isFree = (task: Task) => task.status === "pending" && !task.blockedBy.some((id) => this.open.has(id));

  set(task: Task): void {
    this.tasks.set(task.id, task);
    for (const id of task.blockedBy) this.#awaited.add(id);
    if (task.status === "completed") this.open.delete(task.id);
    else this.open.set(task.id, task);
  }

  /** The task as the change would leave it, or why the change is refused. */
  decide(change: Change): Task | string {
    if ("create" in change) {
      if (this.tasks.size >= LIMITS.tasks) return `a list has at most ${LIMITS.tasks} tasks`;
      const blank: Task = {
        id: this.tasks.size + 1,
        subject: "",
        description: "",
        status: "pending",
        owner: null,
        blockedBy: [],
      };
      return this.#reworded(blank, change.create);
    }
    const id = "claim" in change ? change.claim : "release" in change ? change.release : change.update.id;
    const task = this.tasks.get(id);
    if (!task) return `there is no task ${id}`;
    const freed: Task = { ...task, status: "pending", owner: null, claim: undefined };
    if ("release" in change)
      return task.status === "in_progress" && task.claim?.key === change.claimKey ? freed : `task ${id} has moved on`;
    const { by, run, key } = change;
    const isTaken = task.status === "completed" ? `task ${id} is completed` : `task ${id} belongs to ${task.owner}`;
    const waits = (now: Task) => `task ${id} waits for ${this.blockersOf(now).join(", ")}`;
    if ("claim" in change) {
      if (task.status !== "pending") return isTaken;
      return this.isFree(task) ? { ...task, status: "in_progress", owner: by, claim: { run, key } } : waits(task);
    }
    const { status } = change.update;
    const isOwn = task.claim?.run === run && (task.owner === by || by === LEAD);
    const mayChange =
      task.status === "pending" || (task.status === "in_progress" ? isOwn : by === LEAD && status !== "completed");
    if (!mayChange) return isTaken;
    const changed = this.#reworded(status === "pending" ? freed : task, change.update);
    if (typeof changed === "string" || status !== "completed") return changed;
    return this.blockersOf(changed).length > 0 ? waits(changed) : { ...changed, status, owner: task.owner ?? by };
  }

  #reworded(task: Task, { subject = task.subject, description = task.description, blockedBy }: Wording): Task | string {
    if (subject.trim() === "") return "a task needs a subject";
    const unknown = blockedBy?.find((id) => id !== task.id && !this.tasks.has(id));
    if (unknown !== undefined) return `there is no task ${unknown}`;
    const cycle = blockedBy && this.#cycle(task.id, blockedBy);
    if (cycle) return `that would make a cycle: ${cycle.join(" waits for ")}`;
    return { ...task, subject, description, blockedBy: blockedBy ? unique(blockedBy) : task.blockedBy };
  }

  #cycle(id: number, blockers: number[]): number[] | undefined {
    if (!this.#awaited.has(id)) return blockers.includes(id) ? [id, id] : undefined;
    const waiterOf = new Map(blockers.map((blocker) => [blocker, id]));
    for (const at of waiterOf.keys()) {
      if (at === id) {
        const cycle = [id];
        do cycle.push(waiterOf.get(cycle.at(-1)!)!);
        while (cycle.at(-1) !== id);
        return cycle.reverse();
      }
      for (const next of this.tasks.get(at)!.blockedBy) if (!waiterOf.has(next)) waiterOf.set(next, at);
    }
    return undefined;
  }
}
