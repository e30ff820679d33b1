import { attempt, errorCode, LoadoutError } from "../../../system/errors.ts";
import type { ScratchRepository } from "../../../system/scratch-repository.ts";
import { unique } from "../../../system/values.ts";
import { withoutCredentials } from "../address.ts";
import { Budget, refusal } from "../limits.ts";
import { fileOf, innerPath, isUnder, linkTo, type SourceFile, SourceTree } from "../tree.ts";

const LONGEST_LISTING = 64 * 1024 * 1024;
const MODES = { link: "120000", submodule: "160000", executable: "100755" };

interface Listed {
  mode: string;
  id: string;
  size: number;
  path: string;
}

async function fetchCommit(git: ScratchRepository, url: string, wanted: string): Promise<string> {
  const fetch = (options: string[], ...refs: string[]) =>
    git.run(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", ...options, "--", url, ...refs]);
  let name = "FETCH_HEAD";
  try {
    await fetch(["--depth=1"], wanted);
  } catch (error) {
    // Not every server gives out a commit by its id, and none does by a short one. A plain web server has no depth.
    const isCommit = /^[0-9a-f]{7,64}$/.test(wanted);
    if (errorCode(error) !== "unresolved" || !(isCommit || /^https?:/.test(url))) throw error;
    if (!isCommit && !String(error).includes("dumb http")) throw error;
    await fetch([], ...(isCommit ? ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"] : [wanted]));
    if (isCommit) name = wanted;
  }
  const found = await git.run(["cat-file", "--batch-check=%(objectname)"], `${name}^{commit}\n`);
  if (found.includes(" ")) throw new LoadoutError("unresolved", `the repository has no commit ${wanted}`);
  return found.toString().trim();
}

async function list(git: ScratchRepository, commit: string): Promise<Listed[]> {
  const listing = await git.run(["ls-tree", "-r", "-l", "-z", commit], "", LONGEST_LISTING);
  return [...listing.toString().matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)].map(
    ([, mode = "", id = "", size, path = ""]) => {
      if (/(?:^|\/)\.git(?:\/|$)/i.test(path)) throw refusal(`the repository holds ${path}`);
      return { mode, id, size: Number(size) || 0, path: innerPath(path) };
    },
  );
}

function withinLimits(entries: Listed[]): Listed[] {
  const budget = new Budget();
  for (const { path, size } of entries) budget.spend(path, size);
  return entries;
}

/** Blobs as they were committed. A checkout would apply line-end rules and filters, and `git archive` export rules. */
async function readBlobs(git: ScratchRepository, entries: Listed[]): Promise<Map<string, Buffer>> {
  const ids = unique(entries.map(({ id }) => id));
  const output = await git.run(["cat-file", "--batch=%(objectsize)"], ids.map((id) => `${id}\n`).join(""));
  let at = 0;
  return new Map(
    ids.map((id) => {
      const start = output.indexOf("\n", at) + 1;
      const end = start + Number(output.toString("latin1", at, start));
      at = end + 1;
      return [id, output.subarray(start, end)];
    }),
  );
}

/** Of a repository past the limits, only `parts` are read, so that one skill can be taken from a large one. */
export async function readCommit(
  git: ScratchRepository,
  url: string,
  wanted: string,
  parts: string[],
): Promise<SourceTree> {
  const commit = await fetchCommit(git, url, wanted);
  const all = await list(git, commit);
  const entries =
    attempt([], "", () => withinLimits(all)) ??
    withinLimits(all.filter(({ path }) => parts.some((part) => isUnder(part, path))));
  const blobs = entries.filter(({ mode }) => mode !== MODES.submodule);
  const contents = await readBlobs(git, blobs);
  const files = blobs.map(({ mode, id, path }): [string, SourceFile] => {
    const bytes = contents.get(id)!;
    return [
      path,
      mode === MODES.link ? linkTo(bytes.toString()) : fileOf(bytes, mode === MODES.executable ? 0o755 : 0o644),
    ];
  });
  const name = /([^/\\:]*?)(?:[/\\]?\.git)?[/\\]*$/.exec(url)?.[1] ?? "";
  const tree = new SourceTree(name, files);
  tree.commit = commit;
  for (const { mode, path } of entries)
    if (mode === MODES.submodule) tree.gaps.set(path, "it is a submodule; add that repository by its own address");
  return tree;
}

/** What git said when it failed, without the credentials in an address. Any other error is thrown on. */
export function complaintOf(cause: unknown, url: string): string {
  if (!(cause instanceof LoadoutError) || cause.code !== "unresolved") throw cause;
  const said = cause.message.replaceAll(url, withoutCredentials(url)).replace(/(?<=:\/\/)[^/\s]*@/g, "");
  return (/^[^]*?fatal: .*/.exec(said)?.[0] ?? said).replace(/^fatal: /gm, "");
}

/** Does `work` in an empty repository, which is gone afterwards. */
export async function fetching<T>(git: ScratchRepository, url: string, work: () => Promise<T>): Promise<T> {
  try {
    await git.run(["init", "--quiet", "--bare", "--template="]);
    return await work();
  } catch (cause) {
    throw new LoadoutError("unresolved", `git could not fetch it: ${complaintOf(cause, url)}`, {
      hint: "Check the address, and that `git ls-remote` reaches it with your credentials. A local folder starts with ./",
    });
  } finally {
    git.dispose();
  }
}

export const readRepository = (git: ScratchRepository, url: string, wanted: string, parts: string[]) =>
  fetching(git, url, () => readCommit(git, url, wanted, parts));
