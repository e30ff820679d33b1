import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { cached, omit } from "../../system/values.ts";
import { Journal } from "../store/journal.ts";
import { projectState, RunFolder } from "../store/run-folder.ts";
import { type Change, Graph, type Task, type Wish } from "./graph.ts";

/**
 * A stored graph of tasks. Each change is one appended line, and every reader replays the lines by the same rules. So of
 * two claims the first in the file wins, in whichever processes they were made, and there is no lock for a kill to leave.
 */
export class Board {
  readonly #graph = new Graph();
  readonly #journal: Journal<Change>;
  readonly #host: Host;
  readonly #run: string;

  constructor(host: Host, path: string, run: string) {
    this.#host = host;
    this.#journal = new Journal(path);
    this.#run = run;
  }

  /** Gives what came of the change with this key. */
  #catchUp(key?: string): Task | string | undefined {
    let outcome: Task | string | undefined;
    for (const change of this.#journal.read()) {
      const decided = this.#graph.decide(change);
      if (typeof decided !== "string") this.#graph.set(decided);
      if (change.key === key) outcome = decided;
    }
    return outcome;
  }

  #try(by: string, wish: Wish): Task | string {
    const change = { ...wish, key: randomUUID(), by, run: this.#run };
    this.#catchUp();
    const foreseen = this.#graph.decide(change);
    if (typeof foreseen === "string") return foreseen;
    this.#journal.add([change]);
    const outcome = this.#catchUp(change.key);
    if (outcome === undefined)
      throw new LoadoutError("invalid", "the list of tasks is damaged", { path: this.#journal.path });
    return outcome;
  }

  change(by: string, wish: Wish): Task {
    const outcome = this.#try(by, wish);
    if (typeof outcome === "string") throw new LoadoutError("invalid", outcome);
    return outcome;
  }

  list(): Omit<Task, "claim">[] {
    this.#catchUp();
    return [...this.#graph.tasks.values()].map((task) => omit({ ...task }, ["claim"]) as Omit<Task, "claim">);
  }

  /** The first task that can be claimed now. A run that has ended, or was killed, holds none. */
  nextFree(except?: Set<number>): Task | undefined {
    this.releaseAbandoned();
    for (const task of this.#graph.open.values()) if (this.#graph.isFree(task) && !except?.has(task.id)) return task;
    return undefined;
  }

  claimNext(by: string, except?: Set<number>): Task | undefined {
    for (let task; (task = this.nextFree(except));) {
      const outcome = this.#try(by, { claim: task.id });
      if (typeof outcome !== "string") return outcome;
    }
    return undefined;
  }

  #claimed(): Task[] {
    this.#catchUp();
    return [...this.#graph.open.values()].filter(({ status }) => status === "in_progress");
  }

  /** The tasks of an agent of this run. */
  heldBy = (name: string) => this.#claimed().filter(({ owner, claim }) => owner === name && claim!.run === this.#run);

  release(tasks: Task[]): void {
    for (const { id, claim } of tasks) this.#try("", { release: id, claimKey: claim!.key });
  }

  releaseAbandoned(): void {
    const isRunning = new Map([[this.#run, true]]);
    const isAbandoned = ({ claim }: Task) =>
      !cached(isRunning, claim!.run, () => new RunFolder(this.#host, claim!.run).isRunning);
    this.release(this.#claimed().filter(isAbandoned));
  }
}

/** The run's own, or the list of that name which the project's runs share. */
export function boardOf(host: Host, folder: RunFolder, project: string, list: string | undefined): Board {
  if (list !== undefined && !/^\w[\w.-]{0,63}$/.test(list))
    throw new LoadoutError("usage", `${JSON.stringify(list)} cannot name a list of tasks`, {
      hint: "Use letters, digits, _ and -.",
    });
  const path =
    list === undefined
      ? join(folder.path, "tasks.jsonl")
      : join(projectState(host, project), "tasks", `${list.toLowerCase()}.jsonl`);
  return new Board(host, path, folder.id);
}
