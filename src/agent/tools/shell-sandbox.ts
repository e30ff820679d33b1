import { readFileSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { plainEnvironment } from "../../runtime/hosts/program.ts";
import { type Access, accessTo, follow, statsOf } from "../../runtime/sandbox/access.ts";
import { DECLARATIONS } from "../../runtime/sandbox/hub-contents.ts";
import { installationOf } from "../../runtime/sandbox/installations.ts";
import { type Started, startConfined } from "../../runtime/sandbox/sandbox.ts";
import type { View } from "../../runtime/sandbox/view.ts";
import { attempt } from "../../system/errors.ts";
import { type Host, xdgConfigHome } from "../../system/host.ts";
import { isWithin } from "../../system/paths.ts";
import { findCommand, variableOf } from "../../system/which.ts";
import type { Matcher } from "../gates/rules.ts";
import type { Session } from "../session.ts";
import { walk } from "./walk.ts";

/** Nobody can answer a prompt or leave a pager. */
const UNATTENDED = { TERM: "dumb", PAGER: "cat", GIT_TERMINAL_PROMPT: "0", GIT_EDITOR: "true" };

/** The programs on `PATH` with their libraries, wherever they live, and who the user is to git. */
function toolchains(host: Host): string[] {
  const folders = (variableOf(host, "PATH") ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !isWithin(folder, host.home));
  const git = [
    join(host.home, ".gitconfig"),
    ...["config", "ignore"].map((name) => join(xdgConfigHome(host), "git", name)),
  ];
  return [...folders, ...folders.flatMap((folder) => installationOf(host, join(folder, "-"), true)), ...git];
}

const textAt = (path: string) =>
  statsOf(path)?.isFile() ? attempt([], path, () => readFileSync(path, "utf8").trim()) : undefined;

/** The repository, which for a worktree lies elsewhere. A project could name any folder, so that one has to name it back. */
function gitFolder(project: string): string | undefined {
  const own = join(project, ".git");
  if (statsOf(own)?.isDirectory()) return own;
  const named = /^gitdir: (.+)/.exec(textAt(own) ?? "")?.[1];
  const folder = named && follow(resolve(project, named));
  const isMutual =
    folder && !isWithin(project, folder) && follow(resolve(folder, textAt(join(folder, "gitdir")) ?? "")) === own;
  return isMutual ? dirname(dirname(folder)) : undefined;
}

/** The paths that there now are, of those that a deny covers. */
async function coveredBy(denies: Matcher[], project: string, signal: AbortSignal): Promise<[Matcher, string][]> {
  const found = denies.flatMap((deny) =>
    deny.paths!.isLiteral ? deny.paths!.roots.map((root): [Matcher, string] => [deny, follow(root)]) : [],
  );
  const wild = denies.filter(({ paths }) => !paths!.isLiteral);
  const isCovered = (path: string) => {
    const covering = wild.filter(({ paths }) => paths!.covers(path));
    for (const deny of covering) found.push([deny, follow(path)]);
    return covering.some(({ rule }) => rule.tool === "Read");
  };
  const enters = (path: string) => !isCovered(path) && !path.endsWith("/node_modules");
  if (wild.length > 0)
    for await (const files of walk(project, { enters, signal })) for (const { path } of files) isCovered(path);
  return found;
}

async function amend({ rules }: View, { runtime, places, gate, folder }: Session, signal: AbortSignal): Promise<void> {
  const set = (path: string, access: Access) => statsOf(path) && rules.set(follow(path), access);
  const keepAsItIs = (path: string) => accessTo(rules, follow(path)) === "write" && set(path, "read");
  // A project's hub is in git, where a file that cannot be seen would be committed as deleted.
  for (const { root, dir } of runtime.sites) for (const name of root ? DECLARATIONS : []) rules.delete(join(dir, name));
  places.hubFiles.forEach(keepAsItIs);
  const git = gitFolder(places.project);
  if (git) {
    set(git, "write");
    for (const name of ["hooks", "config"]) keepAsItIs(join(git, name));
  }
  set(folder.results, "read");
  const denies = gate.denies.filter(({ rule, paths }) => paths && ["Read", "Edit", "Write"].includes(rule.tool));
  for (const [{ rule }, path] of await coveredBy(denies, places.project, signal)) {
    const access = rule.tool === "Read" ? "none" : "read";
    for (const [below, was] of rules) if (isWithin(path, below) && was !== "none") rules.set(below, access);
    if (access === "read") keepAsItIs(path);
    else if (accessTo(rules, path) !== "none") set(path, access);
  }
}

/** A shell that can change the project, read the system, and reach what the allow rules name. It has no key. */
export function startShell(session: Session, command: string, signal: AbortSignal): Promise<Started> {
  const { runtime, places, gate } = session;
  const { host, sites } = runtime;
  const named = (...tools: string[]) =>
    gate.allows
      .flatMap(({ rule, paths }) => (tools.includes(rule.tool) && paths?.isLiteral ? paths.roots : []))
      .filter((root) => statsOf(root) && !places.isInside(root) && !isWithin(root, places.project));
  const network = gate.allows.flatMap(
    ({ rule }) => (rule.tool === "WebFetch" && /^domain:(.+)/.exec(rule.pattern ?? "")?.[1]?.trim()) || [],
  );
  const confinement = {
    item: "bash",
    file: sites[0]!.dir,
    type: "subprocess" as const,
    folder: places.project,
    project: places.project,
    hubDir: sites[0]!.dir,
    roots: [],
    permissions: {
      read: [...places.own, ...named("Read")],
      write: [places.project, ...named("Edit", "Write")],
      network,
    },
    sandbox: runtime.policy().sandbox,
    amend: (view: View) => amend(view, session, signal),
  };
  const program = {
    command: findCommand(host, "bash") ?? "/bin/sh",
    // One pipe keeps the two outputs in their order.
    args: ["-c", `exec 2>&1; ${command}`],
    cwd: places.cwd,
    env: { ...plainEnvironment(host, places.project), ...UNATTENDED },
    hasChannel: false,
  };
  return startConfined(host, confinement, program, () => toolchains(host));
}
