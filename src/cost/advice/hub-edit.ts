import type { Item } from "../../hub/items.ts";
import type { Switches } from "../../hub/settings.ts";
import { settingsEdit } from "../../sync/settings-edit.ts";
import { plainTask, type Task, type Write } from "../../sync/task.ts";
import { overrideHint } from "../../sync/team-items.ts";
import type { Workspace } from "../../sync/workspace.ts";
import type { KeyEdit } from "../../system/edit/config.ts";
import { LoadoutError } from "../../system/errors.ts";
import { cached, unique } from "../../system/values.ts";

/** The edits that advice makes to one hub. */
export class HubEdit {
  readonly workspace: Workspace;
  readonly #switches = new Map<string, KeyEdit>();
  readonly #writes = new Map<string, { path: string; write: Write }>();
  readonly #revised = new Map<string, Item>();

  constructor(workspace: Workspace) {
    this.workspace = workspace;
  }

  /** As the earlier edits left it. */
  item(id: string): Item {
    return cached(this.#revised, id, () => {
      const item = this.workspace.hub.items.get(id);
      if (!item) throw new LoadoutError("invalid", `the hub has no item ${id}`);
      return item;
    });
  }

  stated(id: string): Switches {
    const stated = this.workspace.hub.settings.stated.get(id);
    const pinned = this.#switches.get(["items", id, "targets"].join("\0"))?.value as string[] | undefined;
    return { ...stated, targets: pinned ?? stated?.targets };
  }

  set(id: string, key: string[], value: unknown): void {
    const path = ["items", id, ...key];
    this.#switches.set(path.join("\0"), { path, value });
  }

  /** A list of exceptions still lets a tool that is installed later have the item. */
  withhold(id: string, targets: string[]): void {
    this.set(id, ["except"], unique([...(this.stated(id).except ?? []), ...targets]));
  }

  write(id: string, path: string, write: Write, revised?: Item): void {
    if (this.workspace.hub.items.get(id)?.team)
      throw new LoadoutError("denied", `${id} is the team hub's, and is not changed here`, { hint: overrideHint(id) });
    this.#writes.set(id, { path, write });
    if (revised) this.#revised.set(id, revised);
  }

  /** The items that a sync has to deliver anew. */
  get items(): string[] {
    return unique([...[...this.#switches.values()].map(({ path }) => path[1]!), ...this.#writes.keys()]);
  }

  get tasks(): Task[] {
    const { workspace: store } = this;
    const files = [...this.#writes].map(([item, { path, write }]): Task => {
      const action = store.hub.items.has(item) ? "update" : "create";
      return plainTask(store, item, { path, action, writes: [write] });
    });
    return [...files, ...settingsEdit(store, [...this.#switches.values()])];
  }
}
