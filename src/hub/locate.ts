import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { entryAt, entryIfReachable } from "../system/disk.ts";
import { attempt, LoadoutError } from "../system/errors.ts";
import { folderFromEnv, type Host, typedPath } from "../system/host.ts";
import { ancestors, isWithin } from "../system/paths.ts";
import type { Scope } from "./items.ts";

export const HUB_FOLDER = ".loadout";

/** Where a hub is, or would be. */
export interface Site {
  scope: Scope;
  dir: string;
  /** A project's real root. */
  root?: string;
  /** For the copy of a team hub: its source as `extends` has it, and the hub that lies over it. */
  team?: { name: string; own: Site };
}

/** `--global`, `--project` and `--config`. */
export interface Narrowing {
  global?: boolean;
  project?: boolean;
  config?: string;
}

export const isNarrowed = ({ global, project, config }: Narrowing) =>
  Boolean(global || project) || config !== undefined;

/** Without the other flags or options that came with it. */
export const narrowingOf = ({ global, project, config }: Narrowing): Narrowing => ({ global, project, config });

export const realIfThere = (path: string) => (existsSync(path) ? realpathSync(path) : path);
export const projectAt = (root: string): Site => ({ scope: "project", dir: join(root, HUB_FOLDER), root });

export function userSite(host: Host): Site {
  return { scope: "user", dir: folderFromEnv(host, "LOADOUT_HOME") ?? join(host.home, HUB_FOLDER) };
}

/** The working folder and its parents, as far as one could be a project: never the home folder or above the git root. */
function candidates(host: Host): { folders: string[]; gitRoot?: string } {
  const home = realIfThere(host.home);
  const userHub = realIfThere(userSite(host).dir);
  const folders: string[] = [];
  for (const folder of ancestors(realIfThere(host.cwd))) {
    if (isWithin(folder, home)) break;
    // The user hub may be a git repository of its own.
    if (isWithin(userHub, folder) || realIfThere(join(folder, HUB_FOLDER)) === userHub) continue;
    folders.push(folder);
    if (entryAt(join(folder, ".git"))) return { folders, gitRoot: folder };
  }
  return { folders };
}

export function existingProject(host: Host): Site | undefined {
  const root = candidates(host).folders.find((folder) => entryAt(join(folder, HUB_FOLDER)));
  return root === undefined ? undefined : projectAt(root);
}

/** The project that has a hub, else the one that would get it: the git root, else the working folder. */
export function possibleProject(host: Host): Site | undefined {
  const { folders, gitRoot = folders[0] } = candidates(host);
  return existingProject(host) ?? (gitRoot === undefined ? undefined : projectAt(gitRoot));
}

export const isInGitProject = (host: Host) => candidates(host).gitRoot !== undefined;

/** The hubs that a command acts on, the user's first. */
export function locateHubs(host: Host, { global, project, config }: Narrowing): Site[] {
  if (config !== undefined) {
    const named = typedPath(host, config);
    // A hub's main file stands for its folder.
    const dir = named.endsWith(".yaml") && entryIfReachable(named)?.isFile() ? dirname(named) : named;
    const root = realIfThere(dirname(dir));
    const isProject = basename(dir) === HUB_FOLDER && dir !== userSite(host).dir && root !== realIfThere(host.home);
    return [isProject ? projectAt(root) : { scope: "user", dir }];
  }
  if (global) return [userSite(host)];
  const found = project ? possibleProject(host) : existingProject(host);
  if (!project) return found ? [userSite(host), found] : [userSite(host)];
  if (found) return [found];
  throw new LoadoutError("usage", "this folder cannot be a project: it is the home folder, above it, or the user hub", {
    hint: "Run the command inside a project.",
  });
}

/** Those of them that are there. */
export const sitesThere = (host: Host, narrowing: Narrowing) =>
  locateHubs(host, narrowing).filter(({ dir }) => existsSync(dir));

/** As `locateHubs`, but with a project that has no hub yet, or has none any more. */
export const sitesAround = (host: Host, narrowing: Narrowing) =>
  isNarrowed(narrowing) ? locateHubs(host, narrowing) : [userSite(host), possibleProject(host) ?? []].flat();

/** What narrows a command to the hub of one scope. With `--config` there is only one. */
export const narrowedTo = (scope: Scope, { config }: Narrowing): Narrowing =>
  config === undefined ? { global: scope === "user", project: scope === "project" } : { config };

/** The root of the project that some other working folder is in, if that can be told. */
export const projectRootAt = (host: Host, cwd: string) =>
  attempt([], cwd, () => possibleProject({ ...host, cwd })?.root);
