import { readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { attempt } from "../../system/errors.ts";
import { follow, namesInFolder, statsOf } from "../../system/looking.ts";
import { ancestors, isWithin } from "../../system/paths.ts";

const DEEPEST_MODULE = 8;
const CONTROLS = ["hooks", "config", "config.worktree", "commondir"];

/** What git needs in order to work in a project. All are real paths. */
interface Repository {
  /** The top of the checkout. Git takes a file that it cannot see for deleted. */
  top: string;
  /** Where its objects are. */
  folder: string;
  /** These decide what git runs. Some are not there. */
  controls: string[];
  /** The `.git` files of its worktrees. `git gc` drops a worktree whose file it cannot see. */
  links: string[];
}

const textAt = (path: string) =>
  (statsOf(path)?.isFile() && attempt([], path, () => readFileSync(path, "utf8").trim())) || "";
const isRepository = (folder: string) => ["HEAD", "objects"].every((name) => statsOf(join(folder, name)));

function namedBy(gitFile: string): string | undefined {
  const named = /^gitdir: (.+)/.exec(textAt(gitFile))?.[1];
  return named && follow(resolve(dirname(gitFile), named));
}

/** The `.git` file of the worktree that a folder in `worktrees` is for, if the two name each other. */
function worktreeOf(entry: string): string | undefined {
  const file = follow(resolve(entry, textAt(join(entry, "gitdir"))));
  return basename(file) === ".git" && namedBy(file) === entry ? file : undefined;
}

/** A `.git` file could name any folder, so it counts only for a worktree or a submodule that is really one. */
function folderOf(top: string): string | undefined {
  const own = join(top, ".git");
  if (statsOf(own)?.isDirectory()) return own;
  const named = namedBy(own);
  if (named === undefined) return undefined;
  if (basename(dirname(named)) === "worktrees" && worktreeOf(named) === own) return dirname(dirname(named));
  return ancestors(top).some((above) => isWithin(join(above, ".git", "modules"), named)) ? named : undefined;
}

/** With those of its submodules, whose names may have slashes. */
function controlsIn(folder: string, depth = 0): string[] {
  const isOne = depth === 0 || isRepository(folder);
  const inner = isOne ? join(folder, "modules") : folder;
  const names = depth < DEEPEST_MODULE && statsOf(inner)?.isDirectory() ? namesInFolder(inner) : [];
  const below = names.flatMap((name) => controlsIn(join(inner, name), depth + 1));
  return isOne ? [...CONTROLS.map((name) => join(folder, name)), ...below] : below;
}

/** A project may be a part of a larger checkout. One of the home folder is not looked for. */
export function repositoryOf(project: string, home: string): Repository | undefined {
  const top = ancestors(project).find((above) => !isWithin(above, home) && statsOf(join(above, ".git")));
  const folder = top && folderOf(top);
  if (!folder || !isRepository(folder)) return undefined;
  const worktrees = join(folder, "worktrees");
  const links = namesInFolder(worktrees).flatMap((name) => worktreeOf(join(worktrees, name)) ?? []);
  const ownFile = folder === join(top, ".git") ? [] : [join(top, ".git")];
  const ofWorktrees = namesInFolder(worktrees).flatMap((name) =>
    CONTROLS.map((control) => join(worktrees, name, control)),
  );
  return { top, folder, controls: [...controlsIn(folder), ...ofWorktrees, ...ownFile], links };
}

/** No mount can keep a file from being made, or a link from being replaced. Gives a way to learn of those that were. */
export function watchControls(repository: Repository | undefined): () => string[] {
  const stateOf = (path: string) => (statsOf(path) ? follow(path) : undefined);
  const before = (repository?.controls ?? []).map((path) => [path, stateOf(path)] as const);
  return () => before.flatMap(([path, state]) => ((stateOf(path) ?? state) === state ? [] : path));
}
