import { resolve } from "node:path";
import { STORE_IT } from "../../hub/tokens.ts";
import type { Conflict } from "../../sync/report.ts";
import { noHub } from "../../sync/sync.ts";
import type { Problem } from "../../system/errors.ts";
import { expandHome, type Host } from "../../system/host.ts";
import { under } from "../../system/paths.ts";
import { nameSome } from "../lint/finding.ts";
import { withoutCredentials } from "../sources/address.ts";
import { byName } from "../sources/content.ts";
import { withBranch } from "./branch.ts";
import { knownRemote, notePush } from "./remote.ts";
import { knownSecrets, secretsIn } from "./secrets.ts";
import {
  caughtUp,
  type FileChange,
  fileChanges,
  openConflicts,
  type ShareOptions,
  siteToShare,
  standingOf,
} from "./standing.ts";

export interface PushOptions extends ShareOptions {
  message?: string;
  /** Files in which the user has found that what looks like a token is none. */
  allow?: string[];
}

export interface PushReport {
  remote: string;
  branch?: string;
  commit?: string;
  pushed: FileChange[];
  /** What stays on this machine. */
  left: Problem[];
  conflicts: Conflict[];
  errors: Problem[];
}

/** Adds one commit with the hub as it is now, or nothing. No other history leaves the machine. */
export async function push(host: Host, options: PushOptions): Promise<PushReport> {
  const site = siteToShare(host, options);
  const remote = knownRemote(host, site);
  const report: PushReport = {
    remote: withoutCredentials(remote.url),
    pushed: [],
    left: [],
    conflicts: openConflicts(host, site),
    errors: [],
  };
  const refusal = (message: string, hint: string) => ({
    path: site.dir,
    message: `nothing was pushed: ${message}`,
    hint,
  });
  if (report.conflicts.length > 0) return { ...report, errors: [refusal("a conflict is open", "Settle it first.")] };

  return withBranch(host, remote, options, async (branch) => {
    const standing = standingOf(host, site, branch);
    const { here, there, files, aside, passed } = standing;
    const known = { ...report, branch: branch.name, commit: branch.head, left: here.notes(branch.files) };
    if (here.files.length === 0) return { ...known, errors: [noHub(site)] };
    if (aside.length + fileChanges(here.files, files).length > 0)
      return {
        ...known,
        errors: [refusal("the remote has changes that this hub lacks", "Run `loadout hub pull` first.")],
      };

    const pushed = fileChanges(there, here.files);
    const mine = byName(here.files);
    const changed = pushed.flatMap(({ file }) => mine.get(file) ?? []);
    const allowed = (options.allow ?? []).flatMap((typed) =>
      [site.dir, host.cwd].map((from) => resolve(from, expandHome(host, typed))),
    );
    const checked = changed.filter(({ name }) => !allowed.includes(under(site.dir, name)));
    const secrets = secretsIn(site, checked, byName(there), knownSecrets(host, here.secretFiles));
    if (secrets.length > 0) {
      const hint = `${STORE_IT.replace(" here", " in its place")} If it is none, push with --allow FILE.`;
      return { ...known, errors: [...secrets, refusal("a secret would go with it", hint)] };
    }
    if (options.dryRun) return { ...known, pushed };

    const removed = pushed.flatMap(({ action, file }) => (action === "delete" ? file : []));
    const message = options.message ?? `Change ${nameSome(pushed.map(({ file }) => file))}`;
    const commit = pushed.length > 0 ? await branch.push(changed, removed, message) : branch.head;
    for (const { name } of changed) passed.delete(name);
    await notePush(host, site, caughtUp(remote, branch, standing, commit));
    return { ...known, commit, pushed };
  });
}
