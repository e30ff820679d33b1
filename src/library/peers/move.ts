import { readSecrets } from "../../hub/secrets.ts";
import type { Switches } from "../../hub/settings.ts";
import type { Adopted } from "../../sync/adopt/intake.ts";
import type { Stash } from "../../sync/adopt/stash.ts";
import type { Conflict } from "../../sync/report.ts";
import type { Task } from "../../sync/task.ts";
import type { Workspace } from "../../sync/workspace.ts";
import type { Haul, Offer } from "./haul.ts";

/** As adopt's, where `permissions` is one more thing to take. */
export type Moved = Omit<Adopted, "kind"> & { kind: Adopted["kind"] | "permissions" };

/** What taking one store into one hub would do. */
export class Move {
  readonly haul: Haul;
  readonly workspace: Workspace;
  readonly stash: Stash;
  readonly tasks: Task[] = [];
  readonly adopted = new Map<Task, Moved>();
  readonly conflicts: Conflict[] = [];
  readonly switches = new Map<string, Switches>();
  readonly secrets = new Map<string, string>();
  /** The offers that the hub holds after this move, each with the task that brings it in if it is new. */
  readonly held = new Map<Offer, Task | undefined>();
  #stored: Map<string, string> | undefined;

  constructor(haul: Haul, stash: Stash) {
    this.haul = haul;
    this.workspace = haul.workspace;
    this.stash = stash;
  }

  get storedSecrets(): Map<string, string> {
    return (this.#stored ??= readSecrets(this.workspace.host));
  }

  take(
    what: Pick<Moved, "item" | "kind" | "name" | "sources">,
    work: Pick<Task, "path" | "writes"> & Partial<Task>,
  ): Task {
    const { workspace } = this;
    const task: Task = {
      store: workspace,
      item: what.item,
      action: "create",
      targets: [],
      added: [],
      removed: [],
      ...work,
    };
    const action = task.action === "update" ? "update" : "create";
    this.tasks.push(task);
    this.adopted.set(task, {
      ...what,
      scope: workspace.site.scope,
      action,
      path: task.path,
      from: [this.haul.peer.name],
    });
    return task;
  }
}
