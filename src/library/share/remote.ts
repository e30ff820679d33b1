import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Site } from "../../hub/locate.ts";
import { hubStateFolder } from "../../sync/hub-state.ts";
import { withLock } from "../../sync/run/state-lock.ts";
import { hashAt } from "../../sync/run/writer.ts";
import type { FileWrite } from "../../sync/task.ts";
import type { Store } from "../../sync/workspace.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import { upstreamOf } from "../../system/git.ts";
import { exactHash } from "../../system/hash.ts";
import type { Host } from "../../system/host.ts";
import { OWNER_ONLY, readStored, writePrivate } from "../../system/stored.ts";
import { checkGitOrigin, localPath, parseAddress, withoutCredentials } from "../sources/address.ts";

const VERSION = 1;

/** Where this machine keeps the user hub. */
export interface Remote {
  /** An address or an absolute path. It is stored without its credentials. */
  url: string;
  /** None is the remote's default branch, until that is known. */
  branch?: string;
  /** The last commit whose changes the hub has had, against which both sides' changes are told. */
  base?: string;
  /** The files of that commit that the hub did not take. That it lacks one, or has another version, is no change. */
  untaken?: string[];
}

const fileOf = (host: Host, site: Site, name: string) => join(hubStateFolder(host, site), name);
const PULLED = "remote.json";
/** A push cannot be undone, so it is noted apart from what `undo` restores. It counts while `after` is that file. */
const PUSHED = "pushed.json";

const REMOTES = "Give a git URL, OWNER/REPO, or a folder made by `git init --bare`.";

/** A remote is typed as a source is, and has fewer forms. */
function withHint<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof LoadoutError) error.details.hint = REMOTES;
    throw error;
  }
}

function parseRemote(host: Host, site: Site, typed: string): Remote {
  const { type, mayBeGit, ...address } = withHint(() => parseAddress(host, site, typed));
  const origin = { ...address, type: "git" } as const;
  withHint(() => checkGitOrigin(origin));
  const local = localPath(host, site, origin);
  const isCheckout = local !== undefined && existsSync(join(local, ".git"));
  if (type !== "git" && !mayBeGit && !isCheckout)
    throw new LoadoutError("invalid", "this is no git remote", { path: withoutCredentials(typed), hint: REMOTES });
  if (origin.path !== undefined)
    throw new LoadoutError("usage", "a hub takes a whole branch, and no folder of one", {
      hint: "Leave out the path. REMOTE@BRANCH keeps it on a branch of its own.",
    });
  return { url: local ?? origin.source, branch: origin.ref };
}

const toStore = ({ url, branch, base, untaken }: Remote) => ({ url: withoutCredentials(url), branch, base, untaken });

function storedRemote(host: Host, site: Site): Remote | undefined {
  const read = (name: string) =>
    readStored<Remote & { after?: string }>(fileOf(host, site, name), VERSION, ({ url }) => typeof url === "string");
  const [pulled, pushed] = [read(PULLED), read(PUSHED)];
  const latest = pushed && pushed.after === hashAt(fileOf(host, site, PULLED)) ? pushed : pulled;
  return latest && toStore(latest);
}

/** Of a hub that is a git repository: its origin, and what git has brought from there. */
export function originOf(host: Host, site: Site): Remote | undefined {
  const upstream = upstreamOf(host, site.dir);
  return upstream && { ...upstream, url: parseRemote({ ...host, cwd: site.dir }, site, upstream.url).url };
}

export const readRemote = (host: Host, site: Site) => storedRemote(host, site) ?? originOf(host, site);

/** A remote that the user has typed. What came from its branch before, by Loadout or by git, is not merged again. */
export function namedRemote(host: Host, site: Site, typed: string): Remote {
  const { url, branch } = parseRemote(host, site, typed);
  const earlier = [storedRemote(host, site), attempt([], "", () => originOf(host, site))].find(
    (one) => one && withoutCredentials(one.url) === withoutCredentials(url) && (branch ?? one.branch) === one.branch,
  );
  return { branch, ...earlier, url };
}

export const isNoted = (host: Host, site: Site, remote: Remote) =>
  JSON.stringify(storedRemote(host, site)) === JSON.stringify(toStore(remote));

export function knownRemote(host: Host, site: Site): Remote {
  const remote = readRemote(host, site);
  if (remote) return remote;
  throw new LoadoutError("unresolved", "the hub has no remote on this machine", {
    path: site.dir,
    hint: "`loadout hub init REMOTE` names one; `loadout hub clone REMOTE` takes the hub that one holds.",
  });
}

export function remoteWrite({ host, site, outside }: Store, remote: Remote): FileWrite {
  const target = outside.disk.real(fileOf(host, site, PULLED));
  const bytes = `${JSON.stringify({ version: VERSION, ...toStore(remote), time: new Date().toISOString() })}\n`;
  return { target, content: { bytes }, after: exactHash(bytes), expected: hashAt(target), mode: OWNER_ONLY.file };
}

export async function notePush(host: Host, site: Site, remote: Remote): Promise<void> {
  if (isNoted(host, site, remote)) return;
  await withLock(host, () => {
    const after = hashAt(fileOf(host, site, PULLED));
    writePrivate(fileOf(host, site, PUSHED), JSON.stringify({ version: VERSION, after, ...toStore(remote) }));
  });
}
