import type { Item } from "../../hub/items.ts";
import type { Switches } from "../../hub/settings.ts";
import type { Claim } from "../../sync/ledger.ts";
import { copiesOf } from "../../sync/plan/copies.ts";
import { isGoodFor } from "../../sync/plan/layout.ts";
import { settingsEdit } from "../../sync/settings-edit.ts";
import { bookkeeping, type Task, type Write } from "../../sync/task.ts";
import type { Workspace } from "../../sync/workspace.ts";
import type { KeyEdit } from "../../system/edit/config.ts";
import { LoadoutError } from "../../system/errors.ts";
import { cached, unique } from "../../system/values.ts";

/** The edits that advice makes to one hub. */
export class HubEdit {
  readonly workspace: Workspace;
  readonly #switches = new Map<string, KeyEdit>();
  readonly #writes = new Map<string, { path: string; write: Write }>();
  readonly #takenOver = new Set<Claim>();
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
    this.takeOver(id, targets);
  }

  /** Sync spares an original that its tool is no longer to have, or that needs new words. These become plain copies. */
  takeOver(id: string, targets: string[]): void {
    const { copies } = copiesOf(this.workspace, id, this.workspace.ledger.byItem.get(id) ?? []);
    const theirs = copies.filter(({ place }) =>
      place.readers.some((by) => isGoodFor(by) && targets.includes(by.tool.id)),
    );
    for (const claim of theirs.flatMap(({ claims }) => claims)) if (claim.original) this.#takenOver.add(claim);
  }

  write(id: string, path: string, write: Write, revised?: Item): void {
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
      return { store, item, path, action, targets: [], writes: [write], added: [], removed: [] };
    });
    const { ledger } = store;
    const claims = [...this.#takenOver];
    const added = claims.map(({ path, slot, item, hash }) => ledger.claimLine(path, slot, item, hash, false));
    const lines =
      claims.length > 0 ? [bookkeeping(store, ledger.file, { added, removed: claims.map(({ line }) => line) })] : [];
    return [...files, ...lines, ...settingsEdit(store, [...this.#switches.values()])];
  }
}
