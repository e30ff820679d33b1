import { readlinkSync } from "node:fs";
import { CONFLICTS_FOLDER } from "../../hub/conflicts.ts";
import type { Site } from "../../hub/locate.ts";
import { transact } from "../../sync/run/transaction.ts";
import { type FileWrite, plainTask } from "../../sync/task.ts";
import { Store } from "../../sync/workspace.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { under } from "../../system/paths.ts";
import { linkFingerprint } from "../../system/tree.ts";
import type { Content } from "../sources/content.ts";
import { emptyReport, type SourceReport } from "../sources/session.ts";
import { isUnder, parentOf } from "../sources/tree.ts";
import { fileWrite, writesBetween } from "../sources/writes.ts";
import { hubChanges, itemsAmong } from "../team/hub-changes.ts";
import { type Branch, withBranch } from "./branch.ts";
import type { HubFiles } from "./hub-files.ts";
import { notePush, type Remote, remoteWrite } from "./remote.ts";
import { openConflicts, type ShareOptions, standingOf } from "./standing.ts";

export interface PullReport extends SourceReport {
  branch: string;
  commit?: string;
}

/** Where all that a link led to is gone, the link goes, and what it leads to stays: that belongs to someone else. */
export function writesFor(here: HubFiles, wanted: Content): FileWrite[] {
  const isEmptied = (link: string) =>
    here.files.some(({ name }) => isUnder(link, name)) && !wanted.some(({ name }) => isUnder(link, name));
  const outermost = [...here.followed.keys()].filter((link) => here.linkTo(parentOf(link)) === undefined);
  const gone = outermost.filter(isEmptied);
  const present = here.files.filter(({ name }) => !gone.some((link) => isUnder(link, name)));
  const targets = gone.map((link) => under(here.root, link));
  return [
    ...targets.map((target) => ({ target, expected: linkFingerprint(readlinkSync(target)).exact })),
    ...writesBetween(present, wanted, here.pathOf),
  ];
}

function planPull(host: Host, site: Site, remote: Remote, branch: Branch, isNew: boolean) {
  const store = new Store(host, site);
  const { here, files, aside, spared } = standingOf(host, site, branch);
  const writes = [
    ...aside.map((piece) => fileWrite(under(here.root, `${CONFLICTS_FOLDER}/${piece.name}`), piece)),
    ...writesFor(here, files),
  ];
  // Last, so that a pull that is cut short is merged again from the same base.
  if (writes.length > 0 || isNew)
    writes.push(remoteWrite(store, { ...remote, branch: branch.name, base: branch.head }));
  const task = plainTask(store, "hub", { path: site.dir, action: "update", folder: here.root, writes });
  return { hubs: [{ workspace: store, tasks: writes.length > 0 ? [task] : [] }], before: here.files, files, spared };
}

/** Merges the remote's changes into the hub in one run, which `undo` takes back. */
export async function mergeRemote(
  host: Host,
  site: Site,
  remote: Remote,
  command: "hub pull" | "hub clone",
  options: ShareOptions,
): Promise<PullReport> {
  const branch = await withBranch(host, remote, options, (opened) => Promise.resolve(opened));
  const report = { ...emptyReport(), branch: branch.name, commit: branch.head };
  const conflicts = openConflicts(host, site);
  const isNew = command === "hub clone";
  if (isNew && !branch.head)
    throw new LoadoutError("not-found", `the remote has no branch ${branch.name} yet, and so no hub`, {
      hint: "On the machine that has the hub, run `loadout hub init REMOTE` and `loadout hub push`.",
    });
  if (conflicts.length > 0 && branch.head !== remote.base) {
    const errors = [{ path: site.dir, message: "nothing was pulled: a conflict is open", hint: "Settle it first." }];
    return { ...report, conflicts, errors };
  }

  const makePlan = () => planPull(host, site, remote, branch, isNew);
  const { plan, errors } = options.dryRun ? { plan: makePlan(), errors: [] } : await transact(host, command, makePlan);
  if (errors.length > 0) return { ...report, errors };
  // With nothing to write there is nothing to undo, and the base moves as it does in a push.
  if (!options.dryRun && !isNew && branch.head !== remote.base && plan.hubs[0]!.tasks.length === 0)
    await notePush(host, site, { ...remote, branch: branch.name, base: branch.head });
  const { steps, findings } = hubChanges(
    host,
    site,
    itemsAmong(site.dir, plan.before),
    itemsAmong(site.dir, plan.files),
  );
  return {
    ...report,
    [options.dryRun ? "pending" : "done"]: steps.map(({ change }) => change!),
    review: findings,
    conflicts: openConflicts(host, site),
    warnings: plan.spared.map((name) => ({
      path: under(site.dir, name),
      message: "one machine deleted this and the other changed it, so it stays",
      hint: "Delete it again if it is to go.",
    })),
  };
}
