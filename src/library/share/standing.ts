import { CONFLICTS_FOLDER, conflictedFiles, conflictReason } from "../../hub/conflicts.ts";
import { locateHubs, type Narrowing, type Site } from "../../hub/locate.ts";
import type { Conflict } from "../../sync/report.ts";
import type { Action } from "../../sync/task.ts";
import { Disk } from "../../system/disk.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { under } from "../../system/paths.ts";
import { shellWord } from "../../system/shell-words.ts";
import { nonEmpty, uniqueBy } from "../../system/values.ts";
import { withoutCredentials } from "../sources/address.ts";
import { byName, compare, type Content, differs } from "../sources/content.ts";
import type { FetchOptions } from "../sources/fetch/fetcher.ts";
import { piecesIn } from "../sources/writes.ts";
import { type Branch, readBranch } from "./branch.ts";
import { HubFiles, IGNORE_FILE } from "./hub-files.ts";
import { type MergedHub, mergeHub } from "./merge-hub.ts";
import { knownRemote, type Remote } from "./remote.ts";

export interface ShareOptions extends Narrowing, FetchOptions {
  dryRun?: boolean;
}

export interface FileChange {
  action: Action;
  /** From the hub's root. */
  file: string;
}

export function siteToShare(host: Host, { project, config }: Narrowing): Site {
  const site = locateHubs(host, { global: true, config })[0]!;
  if (!project && site.scope === "user") return site;
  throw new LoadoutError("usage", "this is for the user hub", {
    hint: "A project's hub goes with the project's own repository.",
  });
}

export function fileChanges(before: Content, after: Content): FileChange[] {
  const [had, has] = [byName(before), byName(after)];
  const changed = after.filter((piece) => differs(had.get(piece.name), piece));
  return [
    ...changed.map(({ name }): FileChange => ({ action: had.has(name) ? "update" : "create", file: name })),
    ...before.flatMap(({ name }): FileChange[] => (has.has(name) ? [] : [{ action: "delete", file: name }])),
  ].sort((a, b) => (a.file < b.file ? -1 : 1));
}

/** How the hub and its remote stand to each other. */
export interface Standing extends MergedHub {
  here: HubFiles;
  there: Content;
  /** The remote's files that a pull does not write, with why. */
  passed: Map<string, string>;
}

function standingWith(host: Host, here: HubFiles, branch: Branch): Standing {
  const shared = (files: Content) => files.filter((piece) => !here.reasonToPass(piece));
  const [base, there] = [shared(branch.baseFiles), shared(branch.files)];
  const passed = new Map<string, string>();
  for (const piece of branch.files) {
    const reason = here.reasonToPass(piece);
    if (reason) passed.set(piece.name, reason);
  }
  // Windows has no executable bit, which is no wish to take it away.
  const modes = host.platform === "win32" ? byName(there) : undefined;
  if (modes) here.files = here.files.map((piece) => ({ ...piece, mode: modes.get(piece.name)?.mode ?? piece.mode }));
  // A hub that is missing has not had its items deleted.
  return { here, there, passed, ...mergeHub(here.files.length > 0 ? base : [], here.files, there) };
}

export function standingOf(host: Host, site: Site, branch: Branch): Standing {
  const first = standingWith(host, new HubFiles(host, site, branch.files), branch);
  const [before, after] = [first.here.files, first.files].map((files) => byName(files).get(IGNORE_FILE));
  if (before?.hash === after?.hash) return first;
  // A change to the .gitignore holds for the files that come with it.
  return standingWith(host, new HubFiles(host, site, branch.files, String(after?.bytes ?? "")), branch);
}

/** The remote as it is known once the hub has had the changes up to `base`. */
export const caughtUp = (
  { url }: Remote,
  { name }: Branch,
  { passed }: Standing,
  base: string | undefined,
): Remote => ({
  url,
  branch: name,
  base,
  untaken: nonEmpty([...passed.keys()]),
});

export const asideFiles = (site: Site): Content => {
  const disk = new Disk();
  const names = new Set(conflictedFiles(site, disk));
  return piecesIn(disk.real(under(site.dir, CONFLICTS_FOLDER))).files.filter(({ name }) => names.has(name));
};

export function openConflicts(host: Host, site: Site): Conflict[] {
  const aside = asideFiles(site);
  return aside.length > 0 ? conflictsOver(site, new HubFiles(host, site, []).files, aside) : [];
}

export function conflictsOver(site: Site, files: Content, aside: Content): Conflict[] {
  const mine = byName(files);
  return aside.map((theirs) => {
    const { name } = theirs;
    const [own, word] = [mine.get(name), shellWord(name)];
    return {
      path: under(site.dir, name),
      item: "hub",
      reason: conflictReason(name),
      hint: `\`loadout hub resolve ${word} --mine\` keeps yours, as you may have edited it; \`--theirs\` takes the other.`,
      compare: () => compare(site.dir, own ? [own] : [], under(site.dir, CONFLICTS_FOLDER), [theirs]),
    };
  });
}

/** What a pull and a push would each change. It asks the remote, and writes nothing. */
export async function hubStatus(host: Host, options: ShareOptions) {
  const site = siteToShare(host, options);
  const remote = knownRemote(host, site);
  const branch = await readBranch(host, remote, options);
  const { here, there, files, aside } = standingOf(host, site, branch);
  const contested = aside.map(({ name }): FileChange => ({ action: "update", file: name }));
  return {
    remote: withoutCredentials(remote.url),
    branch: branch.name,
    incoming: uniqueBy([...fileChanges(here.files, files), ...contested], ({ file }) => file),
    outgoing: fileChanges(there, files),
    left: here.notes(branch.files),
    conflicts: openConflicts(host, site),
  };
}
