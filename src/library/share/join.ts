import { existsSync } from "node:fs";
import { join } from "node:path";
import { apiId } from "../../hub/items.ts";
import type { Site } from "../../hub/locate.ts";
import { isOn } from "../../hub/switches.ts";
import { teamOf } from "../../hub/team/layers.ts";
import { TEAM } from "../../hub/team/pins.ts";
import { callablesOf } from "../../sync/callables.ts";
import { settingsTask } from "../../sync/hub-files.ts";
import { distinctProblems } from "../../sync/report.ts";
import { asOneStep, transact } from "../../sync/run/transaction.ts";
import { bookkeeping } from "../../sync/task.ts";
import { Workspace } from "../../sync/workspace.ts";
import { attempt, LoadoutError, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { append } from "../../system/values.ts";
import { itemLacks, type Lack, referenceLacks } from "../doctor/requirements.ts";
import { holdsCredentials, withoutCredentials } from "../sources/address.ts";
import { Holdings } from "../sources/holdings.ts";
import { install } from "../sources/install.ts";
import { readLock } from "../sources/lock.ts";
import type { SourceReport } from "../sources/session.ts";
import { readBranch } from "./branch.ts";
import { mergeRemote } from "./pull.ts";
import { isNoted, knownRemote, namedRemote, readRemote, type Remote, remoteWrite } from "./remote.ts";
import { type ShareOptions, siteToShare, standingOf } from "./standing.ts";

const credentialsNote = ({ url }: Remote): Problem[] =>
  !holdsCredentials(url)
    ? []
    : [
        {
          path: withoutCredentials(url),
          message: "the credentials in the address are not saved",
          hint: "For the next time, give git a credential helper.",
        },
      ];

/** Makes the user hub if need be, and names its remote: the one given, else the origin of a repository that it is. */
export async function initHub(caller: Host, typed: string | undefined, options: ShareOptions) {
  const [host, site] = [asOneStep(caller, "hub init"), siteToShare(caller, options)];
  const asked = typed === undefined ? readRemote(host, site) : namedRemote(host, site, typed);
  const branch = asked && (await readBranch(host, asked, options));
  const remote = asked && { ...asked, branch: branch!.name };
  const { errors } = await transact(host, "hub init", () => {
    const workspace = new Workspace(host, site);
    const writes = remote && !isNoted(host, site, remote) ? [remoteWrite(workspace, remote)] : [];
    const noting = writes.length > 0 ? [bookkeeping(workspace, site.dir, { writes })] : [];
    return { hubs: [{ workspace, tasks: [...settingsTask(workspace), ...noting] }] };
  });
  const report = { path: site.dir, errors, warnings: [] as Problem[] };
  if (!remote || !branch) return { ...report, remote: undefined, branch: undefined, isBehind: false };

  const isBehind = branch.head !== undefined && branch.head !== remote.base;
  // The README of a new repository is no reason to refuse the first push.
  const takesStarter = isBehind && !branch.isHub && !remote.base && standingOf(host, site, branch).aside.length === 0;
  if (takesStarter && errors.length === 0) append(errors, (await mergeRemote(host, site, remote, branch, {})).errors);
  append(report.warnings, credentialsNote(remote));
  if (existsSync(join(site.dir, ".git"))) {
    const message = "the hub is a git repository too; Loadout pushes and pulls its files, and leaves its commits alone";
    report.warnings.push({ path: site.dir, message });
  }
  return {
    ...report,
    remote: withoutCredentials(remote.url),
    branch: branch.name,
    isBehind: isBehind && !takesStarter,
  };
}

/** Something that the hub names and this machine lacks. */
export type Need = Pick<Lack, "rule" | "message" | "hint"> & { item: string };

function needsOf(workspace: Workspace): Need[] {
  const { hub } = workspace;
  const of = (item: string, find: () => Lack[]) =>
    (isOn(hub, item) ? (attempt([], "", find) ?? []) : []).map(({ rule, message, hint }) => ({
      item,
      rule,
      message,
      hint,
    }));
  return [
    ...[...hub.items.values()].flatMap((item) => of(item.id, () => itemLacks(workspace, item))),
    ...[...hub.api.providers].flatMap(([name, { connection }]) =>
      of(apiId(name), () => referenceLacks(workspace, apiId(name), connection)),
    ),
    ...[...callablesOf(workspace).skills.values()].flatMap(({ id, stated }) =>
      of(id, () => referenceLacks(workspace, id, { env: stated.env })),
    ),
  ];
}

/** What the lock pins and the hub lacks, such as its team hub. */
function missingIn(workspace: Workspace): string[] {
  const [lock, holdings] = [readLock(workspace), new Holdings(workspace)];
  const { fault, layers } = teamOf(workspace.site, workspace.disk);
  const absent = [...lock.items.keys()].filter((id) => !workspace.hub.items.has(id) && !holdings.read(id));
  return fault || layers.length < lock.extends.length ? [TEAM, ...absent] : absent;
}

/** Fetches what the lock pins and the hub lacks, and adds to `report` what came of it. */
export async function fetchPinned(host: Host, site: Site, options: ShareOptions, report: SourceReport): Promise<void> {
  const items = attempt(report.errors, site.dir, () => missingIn(new Workspace(host, site))) ?? [];
  if (items.length === 0) return;
  const installed = await install(host, { ...options, global: true, items }, () => Promise.resolve(true));
  for (const key of ["done", "review", "conflicts", "errors", "warnings"] as const)
    append<unknown>(report[key], installed[key]);
}

async function bring(
  caller: Host,
  site: Site,
  remote: Remote,
  command: "hub pull" | "hub clone",
  options: ShareOptions,
) {
  const host = asOneStep(caller, command);
  const [branch, isNew] = [await readBranch(host, remote, options), command === "hub clone"];
  if (isNew && !branch.head)
    throw new LoadoutError("not-found", `the remote has no branch ${branch.name} yet, and so no hub`, {
      hint: "On the machine that has the hub, run `loadout hub init REMOTE` and `loadout hub push`.",
    });
  const report = await mergeRemote(host, site, remote, branch, { ...options, isNew });
  const result = { ...report, remote: withoutCredentials(remote.url), needs: [] as Need[] };
  if (options.dryRun || report.errors.length > 0) return result;
  const faults: Problem[] = [];
  await fetchPinned(host, site, options, report);
  const workspace = attempt(faults, site.dir, () => new Workspace(host, site));
  const changed = new Set(report.done.map(({ item }) => item));
  return {
    ...result,
    needs: workspace ? needsOf(workspace).filter(({ item }) => isNew || changed.has(item)) : [],
    errors: distinctProblems([...report.errors, ...faults]),
    warnings: [
      ...report.warnings,
      ...credentialsNote(remote),
      ...(changed.size > 0 ? (workspace?.hub.errors ?? []) : []),
    ],
  };
}

export type Brought = Awaited<ReturnType<typeof bring>>;

/** Takes the hub that a remote holds. What this machine's hub has already stays, and is merged with it. */
export function cloneHub(host: Host, typed: string, options: ShareOptions): Promise<Brought> {
  const site = siteToShare(host, options);
  return bring(host, site, namedRemote(host, site, typed), "hub clone", options);
}

export function pullHub(host: Host, options: ShareOptions): Promise<Brought> {
  const site = siteToShare(host, options);
  return bring(host, site, knownRemote(host, site), "hub pull", options);
}
