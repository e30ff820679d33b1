import { join } from "node:path";
import type { Site } from "../../hub/locate.ts";
import { hubStateFolder } from "../../sync/hub-state.ts";
import { withLock } from "../../sync/run/state-lock.ts";
import { hashAt } from "../../sync/run/writer.ts";
import type { FileWrite } from "../../sync/task.ts";
import type { Store } from "../../sync/workspace.ts";
import { LoadoutError } from "../../system/errors.ts";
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
}

const fileOf = (host: Host, site: Site, name: string) => join(hubStateFolder(host, site), name);
const PULLED = "remote.json";
/** A push cannot be undone, so it is noted apart from what `undo` restores. It counts while `after` is that file. */
const PUSHED = "pushed.json";

export function parseRemote(host: Host, site: Site, typed: string): Remote {
  const { type, mayBeGit, ...address } = parseAddress(host, site, typed);
  const origin = { ...address, type: "git" } as const;
  checkGitOrigin(origin);
  if (type !== "git" && !mayBeGit)
    throw new LoadoutError("invalid", "this is no git remote", {
      path: withoutCredentials(typed),
      hint: "Give a git URL, OWNER/REPO, or a folder made by `git init --bare`.",
    });
  if (origin.path !== undefined)
    throw new LoadoutError("usage", "a hub takes a whole branch, and no folder of one", {
      hint: "Leave out the path. REMOTE@BRANCH keeps it on a branch of its own.",
    });
  return { url: localPath(host, site, origin) ?? origin.source, branch: origin.ref };
}

export function readRemote(host: Host, site: Site): Remote | undefined {
  const path = fileOf(host, site, PULLED);
  const stored = readStored<Remote>(path, VERSION, ({ url }) => typeof url === "string");
  const pushed = readStored<Remote & { after: string }>(fileOf(host, site, PUSHED), VERSION);
  if (!stored) return undefined;
  const { branch, base } = pushed && pushed.after === hashAt(path) ? pushed : stored;
  return { url: stored.url, branch, base };
}

export function knownRemote(host: Host, site: Site): Remote {
  const remote = readRemote(host, site);
  if (remote) return remote;
  throw new LoadoutError("unresolved", "the hub has no remote on this machine", {
    path: site.dir,
    hint: "`loadout hub init REMOTE` names one; `loadout hub clone REMOTE` takes the hub that one holds.",
  });
}

export function remoteWrite({ host, site, outside }: Store, { url, branch, base }: Remote): FileWrite {
  const target = outside.disk.real(fileOf(host, site, PULLED));
  const stored = { version: VERSION, url: withoutCredentials(url), branch, base, time: new Date().toISOString() };
  const bytes = `${JSON.stringify(stored)}\n`;
  return { target, content: { bytes }, after: exactHash(bytes), expected: hashAt(target), mode: OWNER_ONLY.file };
}

export const notePush = (host: Host, site: Site, { branch, base }: Remote) =>
  withLock(host, () => {
    const after = hashAt(fileOf(host, site, PULLED));
    writePrivate(fileOf(host, site, PUSHED), JSON.stringify({ version: VERSION, after, branch, base }));
  });
