import { type Item, type Kind, KINDS, NOUNS, splitId } from "../../hub/items.ts";
import { hasTag } from "../../hub/listing.ts";
import { isBroken } from "../../hub/load.ts";
import { locateHubs, type Narrowing } from "../../hub/locate.ts";
import { isOn } from "../../hub/switches.ts";
import type { Loss } from "../../sync/report.ts";
import { openHubs, unknownItem } from "../../sync/sync.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { attempt, LoadoutError, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { append } from "../../system/values.ts";

export interface Choice extends Narrowing {
  items?: string[];
  tag?: string;
}

export interface Chosen<T extends Item = Item> {
  item: T;
  workspace: Workspace;
}

/** What an export has to say besides its output. */
export class Notes {
  readonly format: string;
  readonly exported: { item: string; name: string }[] = [];
  readonly losses: Loss[] = [];
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];

  constructor(format: string) {
    this.format = format;
  }

  lose({ id }: Item, field: string, reason: string): void {
    this.losses.push({ item: id, target: this.format, field, reason });
  }

  /** One bad item never stops the rest. */
  each<T extends Chosen, R>(chosen: T[], work: (one: T) => R | undefined): R[] {
    return chosen
      .map((one) => attempt(this.errors, one.item.file, () => work(one)))
      .filter((result) => result !== undefined);
  }
}

export const tokenRefusal = ({ id }: Item, path: string) =>
  new LoadoutError("invalid", `this seems to hold a token, so ${id} was left out`, {
    path,
    hint: "Take the token out, and export again.",
  });

/** The named items, or else all that are switched on. A project's item stands in for the user's of the same name. */
export function choose(host: Host, choice: Choice, kinds: readonly Kind[], notes: Notes) {
  const { items: named, tag } = choice;
  const { workspaces } = openHubs(host, locateHubs(host, choice), { ...choice, detect: false }, notes.errors);
  const all = new Map<string, Chosen>();
  for (const workspace of workspaces) {
    const { hub } = workspace;
    for (const id of all.keys()) if (hub.broken.has(id)) all.delete(id);
    for (const item of hub.items.values()) all.set(item.id, { item, workspace });
    if (named?.some((id) => isBroken(hub, id)) ?? true) append(notes.errors, hub.errors);
  }
  for (const id of named ?? []) {
    const kind = splitId(id)?.kind;
    if (!all.has(id) && notes.errors.length === 0) throw unknownItem(`the hub has no item ${id}`, id, [...all.keys()]);
    if (kind && !kinds.includes(kind)) {
      const hint = "`--format plugin` takes every kind.";
      throw new LoadoutError("usage", `${id} is no skill: a ${NOUNS[kind]} cannot become a function`, { hint });
    }
  }
  const isChosen = ({ item, workspace }: Chosen) =>
    (named ? named.includes(item.id) : isOn(workspace.hub, item.id)) &&
    kinds.includes(item.kind) &&
    (tag === undefined || hasTag(item.tags, tag));
  const chosen = [...all.values()]
    .filter(isChosen)
    .sort(({ item: a }, { item: b }) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || (a.name < b.name ? -1 : 1));
  if (chosen.length === 0 && notes.errors.length === 0) {
    const what = `${kinds.length === 1 ? "skill" : "item"}${tag === undefined ? "" : ` with the tag ${tag}`}`;
    throw new LoadoutError("invalid", `there is no ${what} to export`, {
      hint: "`loadout list` shows the hub's items.",
    });
  }
  return { chosen, workspaces };
}
