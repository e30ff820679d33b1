import { join } from "node:path";
import { settingsPath } from "../../hub/settings-file.ts";
import { extendsIn, teamOf } from "../../hub/team/layers.ts";
import { copyFolder, isAsFetched, type Pin, TEAM, TEAM_FOLDER, teamHash } from "../../hub/team/pins.ts";
import { settingsEdit } from "../../sync/settings-edit.ts";
import { LoadoutError, toProblem } from "../../system/errors.ts";
import { append, sameValue } from "../../system/values.ts";
import type { Content } from "../sources/content.ts";
import type { ItemChange, Session, SourceOptions } from "../sources/session.ts";
import { fetchChain, pinChain, unpinned } from "./chain.ts";
import { copiesTask, readCopies } from "./copies.ts";
import { hubChanges, itemsAmong, type Parted } from "./hub-changes.ts";

export interface MoveOptions extends SourceOptions {
  /** Takes the newest version, and not the pinned one. */
  moves: boolean;
  frozen?: boolean;
  /** Writes `extends` too, or without a source takes it out. */
  becomes?: { source?: string };
}

function partsOf({ workspace: { site } }: Session, copies: Content[]): Parted {
  const parted = copies.map((content, index) => itemsAmong(copyFolder(site, index), content));
  // Each hub's other files count, and of its items those that no nearer hub has.
  const named = (index: number) => (id: string) => (index > 0 ? id.replace(/^file\//, `file/${index + 1}:`) : id);
  return new Map(
    parted.flatMap((own, index) => [...own].map(([id, part]) => [named(index)(id), part] as const)).reverse(),
  );
}

function headline({ workspace: { site }, lock }: Session, pins: Pin[], isPinned: boolean): ItemChange {
  const [[old], [now]] = [lock.extends, pins];
  const action = !now ? "delete" : !old ? "create" : isPinned ? "repair" : "update";
  const { source, commit } = now ?? old ?? {};
  return { item: TEAM, action, scope: site.scope, path: join(site.dir, TEAM_FOLDER), source, commit };
}

async function plan(session: Session, options: MoveOptions): Promise<void> {
  const { workspace, lock, report } = session;
  const { host, site, disk, hub } = workspace;
  const { moves, frozen, becomes } = options;
  const stated = extendsIn(disk.text(settingsPath(site)) ?? "");
  const source = becomes ? becomes.source : stated;
  const { layers, fault } = teamOf(site, disk);
  const isAsLocked = !fault && source === stated && layers.length === lock.extends.length;
  if (isAsLocked && (!moves || source === undefined)) return;
  if (frozen && source === undefined)
    throw new LoadoutError("invalid", "the lock pins a team hub that is no longer extended");

  const copies = readCopies(workspace);
  const isVouchedFor = becomes !== undefined || options.config !== undefined;
  const chain = source === undefined ? [] : await fetchChain(session, source, copies, { ...options, isVouchedFor });
  const { pins, policies } = pinChain(session, chain);
  // A commit that changes no file of the hub is no reason to change the lock.
  const versions = (some: Pin[]) => some.map((pin) => ({ ...pin, commit: undefined }));
  const isPinned = sameValue(versions(pins), versions(lock.extends));
  if (isAsLocked && isPinned) return;
  if (frozen && !isPinned) throw unpinned();

  const contents = chain.map(({ content }) => content);
  const { steps, findings } = hubChanges(host, site, partsOf(session, copies), partsOf(session, contents));
  const change = headline(session, pins, isPinned);
  append(report.review, findings);
  for (const { source: from, left } of chain)
    for (const [name, message] of left) report.warnings.push({ path: `${from}/${name}`, message });
  if (copies.some((copy) => copy.length > 0 && !isAsFetched(site, disk, teamHash(copy)))) {
    const hint = "`loadout undo` brings the edits back. `loadout hub override ITEM` gives you a copy to edit.";
    report.warnings.push({ path: change.path, message: "the team hub's copy was edited, and is replaced", hint });
  }
  const edit = source === stated ? [] : [{ path: ["extends"], value: source }];
  session.team = {
    pins: isPinned ? lock.extends : pins,
    policies: [...policies, ...hub.settings.policies.filter(({ path }) => path === settingsPath(site))],
    steps: [{ id: TEAM, seen: undefined, content: undefined, entry: undefined, change }, ...steps],
    tasks: (fresh) => [...(edit.length > 0 ? settingsEdit(fresh, edit) : []), ...copiesTask(fresh, contents)],
  };
}

/** Decides what becomes of each hub's team hub. It comes before the items, which the new policy then holds for. */
export async function planTeams(sessions: Session[], options: MoveOptions): Promise<void> {
  for (const session of sessions) {
    try {
      await plan(session, options);
    } catch (error) {
      const problem = toProblem(error, settingsPath(session.workspace.site));
      session.report.errors.push({ ...problem, message: `the team hub: ${problem.message}` });
    }
  }
}
