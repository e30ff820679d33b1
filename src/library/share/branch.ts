import { FOLDERS } from "../../hub/items.ts";
import { SETTINGS_FILES } from "../../hub/settings-file.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { ScratchRepository } from "../../system/scratch-repository.ts";
import { checkGitOrigin, withoutCredentials } from "../sources/address.ts";
import { type Content, isExecutable, type Piece, pieceOf } from "../sources/content.ts";
import type { FetchOptions } from "../sources/fetch/fetcher.ts";
import { complaintOf, fetching, readCommit } from "../sources/fetch/git.ts";
import { SOURCE_LIMITS } from "../sources/limits.ts";
import type { Remote } from "./remote.ts";

// Git only carries objects here. With no work tree and no index, the user's line-end rules, filters, hooks, ignore
// files and signing have nothing to act on, and no merge can be left half done.

const NEXT = "refs/loadout/next";
const NOBODY = "Loadout <loadout@localhost>";
/** What a forge offers to put in a new repository. */
const STARTER = /^(?:readme|licen[cs]e|\.git(?:ignore|attributes|keep))[^/]*$/i;
const HUB_ENTRIES = [...SETTINGS_FILES, ...Object.values(FOLDERS)];

/** The hub's branch in its remote, as it is now. */
export interface Branch {
  name: string;
  /** None while the branch has no commit. */
  head?: string;
  files: Content;
  /** It has more than what a forge puts in a new repository. */
  isHub: boolean;
  /** As they were at the base. None are known if there is no base, or the remote no longer has it. */
  baseFiles: Content;
  /** Adds one commit, and gives its id. */
  push(changed: Content, removed: string[], message: string): Promise<string>;
}

async function chooseBranch(
  git: ScratchRepository,
  { url, branch }: Remote,
): Promise<{ name: string; exists: boolean }> {
  const listing = String(await git.run(["ls-remote", "--symref", "--", url, "HEAD", "refs/heads/*"]));
  const names = [...listing.matchAll(/^\w+\trefs\/heads\/(.+)$/gm)].map(([, name]) => name!);
  const usual =
    /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1] ?? names.find((one) => /^(?:main|master)$/.test(one));
  const name = branch ?? usual ?? names[0];
  if (name !== undefined) return { name, exists: names.includes(name) };
  // Only a clone learns which branch an empty repository's HEAD names.
  await git.run([
    "-c",
    "init.defaultBranch=main",
    "clone",
    "--quiet",
    "--bare",
    "--no-local",
    "--template=",
    "--",
    url,
    "empty",
  ]);
  return { name: String(await git.run(["--git-dir=empty", "symbolic-ref", "--short", "HEAD"])).trim(), exists: false };
}

async function filesAt(git: ScratchRepository, url: string, wanted: string) {
  const { commit, files } = await readCommit(git, url, wanted, [""]);
  return { commit, files: [...files].map(([name, file]) => pieceOf(name, file.bytes(), file.mode, file.link)) };
}

const modeOf = (piece: Piece) => (piece.link === undefined ? (isExecutable(piece) ? 100755 : 100644) : 120000);
const sized = (bytes: Buffer) => [`data ${bytes.length}\n`, bytes, "\n"];

/** The format is that of git-fast-import(1). */
async function commit(
  git: ScratchRepository,
  parent: string | undefined,
  changed: Content,
  removed: string[],
  message: string,
) {
  const unnamed = `${NOBODY} ${Math.floor(Date.now() / 1000)} +0000\n`;
  const committer = await git.run(["-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"]).catch(() => unnamed);
  const parts = [
    `commit ${NEXT}\ncommitter ${String(committer)}`,
    ...sized(Buffer.from(`${message}\n`)),
    parent ? `from ${parent}\n` : "",
    ...removed.map((name) => `D ${JSON.stringify(name)}\n`),
    ...changed.flatMap((piece) => [
      `M ${modeOf(piece)} inline ${JSON.stringify(piece.name)}\n`,
      ...sized(piece.link === undefined ? piece.bytes : Buffer.from(piece.link)),
    ]),
  ];
  await git.run(
    ["-c", "core.ignoreCase=false", "fast-import", "--quiet"],
    Buffer.concat(parts.map((part) => Buffer.from(part))),
  );
  return String(await git.run(["rev-parse", NEXT])).trim();
}

async function openBranch(git: ScratchRepository, remote: Remote): Promise<Branch> {
  const { url, base } = remote;
  const untaken = new Set(remote.untaken);
  const { name, exists } = await chooseBranch(git, remote);
  const { commit: head, files } = exists
    ? await filesAt(git, url, `refs/heads/${name}`)
    : { commit: undefined, files: [] };
  const isHub = files.some((file) => HUB_ENTRIES.includes(file.name.split("/")[0]!));
  if (!isHub && !base && !files.every((file) => STARTER.test(file.name)))
    throw new LoadoutError("invalid", `its branch ${name} holds something other than a hub`, {
      hint: "Use an empty repository, or a new branch of this one: REMOTE@BRANCH.",
    });
  const earlier = async (id: string) =>
    (
      await filesAt(git, url, id).catch((error: unknown) => {
        if (complaintOf(error, url).includes("has no commit")) return { files: [] };
        throw error;
      })
    ).files;
  const atBase = !base || !head ? [] : base === head ? files : await earlier(base);
  const baseFiles = atBase.filter((file) => !untaken.has(file.name));

  async function push(changed: Content, removed: string[], message: string): Promise<string> {
    try {
      const id = await commit(git, head, changed, removed, message);
      const plain = ["--quiet", "--no-signed", "--no-follow-tags", "--recurse-submodules=no"];
      await git.run(["-c", "advice.pushUpdateRejected=false", "push", ...plain, "--", url, `${id}:refs/heads/${name}`]);
      return id;
    } catch (cause) {
      const complaint = complaintOf(cause, url);
      if (complaint.includes("branch is currently checked out"))
        throw new LoadoutError("unavailable", `git takes no push to ${name}, which is checked out there`, {
          hint: "Use a repository made by `git init --bare`, or another branch: `loadout hub init REMOTE@BRANCH`.",
        });
      throw new LoadoutError("unavailable", `git could not push: ${complaint}`, {
        hint: "If another machine pushed just now, run `loadout hub pull` first. Else check that you may write to it.",
      });
    }
  }
  return { name, head, files, isHub, baseFiles, push };
}

export const readBranch = (host: Host, remote: Remote, options: FetchOptions) =>
  withBranch(host, remote, options, (branch) => Promise.resolve(branch));

/** The branch can be pushed to only while `work` runs. */
export function withBranch<T>(
  host: Host,
  remote: Remote,
  options: FetchOptions,
  work: (branch: Branch) => Promise<T>,
): Promise<T> {
  checkGitOrigin({ type: "git", source: remote.url, ref: remote.branch });
  const bounds = { bytes: SOURCE_LIMITS.downloadBytes, seconds: options.seconds ?? SOURCE_LIMITS.fetchSeconds };
  const git = new ScratchRepository(host, bounds, options.hasTerminal ?? false);
  return fetching(git, remote.url, async () => work(await openBranch(git, remote))).catch((error: unknown) => {
    if (!(error instanceof LoadoutError)) throw error;
    error.details.path ??= withoutCredentials(remote.url);
    if (error.code === "outside") error.details.hint = "Take it out of the remote with git, and try again.";
    throw error;
  });
}
