import { readlinkSync } from "node:fs";
import { CONFLICTS_FOLDER } from "../../hub/conflicts.ts";
import type { Site } from "../../hub/locate.ts";
import { transact } from "../../sync/run/transaction.ts";
import { type FileWrite, plainTask } from "../../sync/task.ts";
import { Store } from "../../sync/workspace.ts";
import type { Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { under } from "../../system/paths.ts";
import { linkFingerprint } from "../../system/tree.ts";
import type { Content } from "../sources/content.ts";
import { emptyReport, type SourceReport } from "../sources/session.ts";
import { isUnder, parentOf } from "../sources/tree.ts";
import { fileWrite, writesBetween } from "../sources/writes.ts";
import { hubChanges, itemsAmong } from "../team/hub-changes.ts";
import type { Branch } from "./branch.ts";
import type { HubFiles } from "./hub-files.ts";
import { isNoted, notePush, type Remote, remoteWrite } from "./remote.ts";
import { caughtUp, conflictsOver, openConflicts, type Standing, standingOf } from "./standing.ts";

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
  const standing = standingOf(host, site, branch);
  const { here, files, aside } = standing;
  const reached = caughtUp(remote, branch, standing, branch.head);
  const writes = [
    ...aside.map((piece) => fileWrite(under(here.root, `${CONFLICTS_FOLDER}/${piece.name}`), piece)),
    ...writesFor(here, files),
  ];
  // Last, so that a pull that is cut short is merged again from the same base.
  if (writes.length > 0 || (isNew && !isNoted(host, site, reached))) writes.push(remoteWrite(store, reached));
  const task = plainTask(store, "hub", { path: site.dir, action: "update", folder: here.root, writes });
  return { hubs: [{ workspace: store, tasks: writes.length > 0 ? [task] : [] }], standing, reached };
}

function warningsOf(site: Site, { untaken }: Remote, { spared, passed }: Standing): Problem[] {
  const told = new Set(untaken);
  return [
    ...spared.map((name) => ({
      path: under(site.dir, name),
      message: "one machine deleted this and the other changed it, so it stays",
      hint: "Delete it again if it is to go.",
    })),
    ...[...passed]
      .filter(([name]) => !told.has(name))
      .map(([name, reason]) => ({ path: under(site.dir, name), message: `the remote's was not taken: ${reason}` })),
  ];
}

/** Merges the remote's changes into the hub in one run, which `undo` takes back. */
export async function mergeRemote(
  host: Host,
  site: Site,
  remote: Remote,
  branch: Branch,
  { dryRun, isNew = false }: { dryRun?: boolean; isNew?: boolean },
): Promise<PullReport> {
  const report = { ...emptyReport(), branch: branch.name, commit: branch.head };
  const conflicts = openConflicts(host, site);
  if (conflicts.length > 0 && branch.head !== remote.base) {
    const errors = [{ path: site.dir, message: "nothing was pulled: a conflict is open", hint: "Settle it first." }];
    return { ...report, conflicts, errors };
  }

  const makePlan = () => planPull(host, site, remote, branch, isNew);
  const command = isNew ? "hub clone" : "hub pull";
  const { plan, errors } = dryRun ? { plan: makePlan(), errors: [] } : await transact(host, command, makePlan);
  if (errors.length > 0) return { ...report, errors };
  const { standing, reached } = plan;
  // With nothing to write there is nothing to undo, and the base moves as it does in a push.
  if (!dryRun) await notePush(host, site, reached);
  const [before, after] = [standing.here.files, standing.files].map((files) => itemsAmong(site.dir, files));
  const { steps, findings } = hubChanges(host, site, before!, after!);
  return {
    ...report,
    [dryRun ? "pending" : "done"]: steps.map(({ change }) => change!),
    review: findings,
    conflicts: dryRun
      ? [...conflicts, ...conflictsOver(site, standing.files, standing.aside)]
      : openConflicts(host, site),
    warnings: warningsOf(site, remote, standing),
  };
}
