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
import { attempt, type Problem } from "../../system/errors.ts";
import { upstreamOf } from "../../system/git.ts";
import type { Host } from "../../system/host.ts";
import { append } from "../../system/values.ts";
import { itemLacks, type Lack, referenceLacks } from "../doctor/requirements.ts";
import { holdsCredentials, withoutCredentials } from "../sources/address.ts";
import { Holdings } from "../sources/holdings.ts";
import { install } from "../sources/install.ts";
import { readLock } from "../sources/lock.ts";
import { withBranch } from "./branch.ts";
import { mergeRemote, type PullReport } from "./pull.ts";
import { knownRemote, parseRemote, readRemote, type Remote, remoteWrite } from "./remote.ts";
import { type ShareOptions, siteToShare } from "./standing.ts";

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
export async function initHub(host: Host, typed: string | undefined, options: ShareOptions) {
  const site = siteToShare(host, options);
  const [known, cloned] = [readRemote(host, site), upstreamOf(host, site.dir)];
  const given = typed ?? (known ? undefined : cloned?.url);
  const asked = given === undefined ? known : parseRemote(host, site, given);
  // What was pulled from this branch before, by Loadout or by git, need not be merged again.
  const earlier = [known, cloned].find(
    (one) =>
      asked &&
      one &&
      withoutCredentials(one.url) === withoutCredentials(asked.url) &&
      (asked.branch ?? one.branch) === one.branch,
  );
  const remote = asked && { ...asked, branch: earlier?.branch ?? asked.branch, base: earlier?.base };
  const branch = remote && (await withBranch(host, remote, options, (opened) => Promise.resolve(opened)));
  const isBehind = branch?.head !== undefined && branch.head !== remote?.base;
  const isKnown = known !== undefined && earlier === known;
  const { errors } = await transact(host, "hub init", () => {
    const workspace = new Workspace(host, site);
    const writes = remote && !isKnown ? [remoteWrite(workspace, { ...remote, branch: branch!.name })] : [];
    const noting = writes.length > 0 ? [bookkeeping(workspace, site.dir, { writes })] : [];
    return { hubs: [{ workspace, tasks: [...settingsTask(workspace), ...noting] }] };
  });
  const warnings = remote ? credentialsNote(remote) : [];
  if (cloned && remote) {
    const message = "the hub is a git repository too; Loadout pushes and pulls its files, and leaves its commits alone";
    warnings.push({ path: site.dir, message });
  }
  return {
    path: site.dir,
    remote: remote && withoutCredentials(remote.url),
    branch: branch?.name,
    isBehind,
    errors,
    warnings,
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

async function bring(
  caller: Host,
  site: Site,
  remote: Remote,
  command: "hub pull" | "hub clone",
  options: ShareOptions,
) {
  const host = asOneStep(caller, command);
  const report: PullReport = await mergeRemote(host, site, remote, command, options);
  const result = { ...report, remote: withoutCredentials(remote.url), needs: [] as Need[] };
  if (options.dryRun || report.errors.length > 0) return result;
  const faults: Problem[] = [];
  const items = attempt(faults, site.dir, () => missingIn(new Workspace(host, site))) ?? [];
  if (items.length > 0) {
    const installed = await install(host, { ...options, global: true, items }, () => Promise.resolve(true));
    for (const key of ["done", "review", "conflicts", "errors", "warnings"] as const)
      append<unknown>(report[key], installed[key]);
  }
  const workspace = attempt(faults, site.dir, () => new Workspace(host, site));
  const changed = new Set(report.done.map(({ item }) => item));
  return {
    ...result,
    needs: workspace ? needsOf(workspace).filter(({ item }) => command === "hub clone" || changed.has(item)) : [],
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
  return bring(host, site, parseRemote(host, site, typed), "hub clone", options);
}

export function pullHub(host: Host, options: ShareOptions): Promise<Brought> {
  const site = siteToShare(host, options);
  return bring(host, site, knownRemote(host, site), "hub pull", options);
}
