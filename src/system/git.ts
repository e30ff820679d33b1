import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { LoadoutError } from "./errors.ts";
import type { Host } from "./host.ts";
import { ancestors, below, under } from "./paths.ts";

/** Which of these real paths git ignores. Outside a repository, none. */
export function gitIgnored(host: Host, root: string, paths: string[]): Set<string> {
  if (paths.length === 0 || !ancestors(root).some((folder) => existsSync(join(folder, ".git")))) return new Set();
  // core.fsmonitor can name a program, and nothing of a project's may run unasked.
  const { status, stdout, stderr, error } = spawnSync(
    "git",
    ["-c", "core.fsmonitor=false", "check-ignore", "--stdin", "-z"],
    {
      cwd: root,
      env: host.env,
      input: paths.map((path) => `./${below(root, path)}\0`).join(""),
      encoding: "utf8",
      maxBuffer: Infinity,
    },
  );
  if (status === 0 || status === 1) return new Set(stdout.split("\0").map((path) => under(root, path.slice(2))));
  // An empty `.git` folder marks a root, but holds no repository.
  if (!error && !existsSync(join(root, ".git", "HEAD")) && !existsSync(join(root, ".gitignore"))) return new Set();
  throw new LoadoutError("invalid", `git could not say which files are private: ${error?.message ?? stderr.trim()}`, {
    path: root,
    hint: "Make `git status` work here, then adopt again.",
  });
}

/** Git's answer about the repository whose root is `folder`, if there is one. */
function ask(host: Host, folder: string, args: string[]): string | undefined {
  const gitDir = join(folder, ".git");
  if (!existsSync(gitDir)) return undefined;
  const { status, stdout } = spawnSync("git", [`--git-dir=${gitDir}`, ...args], { env: host.env, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/** The commit that it has checked out. */
export const headCommit = (host: Host, folder: string) =>
  ask(host, folder, ["rev-parse", "--verify", "--quiet", "HEAD"]);

/** Its origin, with the branch there that it follows and the last commit that the two have in common. */
export function upstreamOf(host: Host, folder: string): { url: string; branch?: string; base?: string } | undefined {
  const url = ask(host, folder, ["config", "remote.origin.url"]);
  if (url === undefined) return undefined;
  const branch = /^origin\/(.+)/.exec(ask(host, folder, ["rev-parse", "--abbrev-ref", "@{upstream}"]) ?? "")?.[1];
  return { url, branch, base: branch && ask(host, folder, ["merge-base", "HEAD", "@{upstream}"]) };
}
