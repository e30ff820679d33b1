import { dirname, join, sep } from "node:path";
import { type Access, accessTo } from "../../runtime/sandbox/access.ts";
import { DECLARATIONS } from "../../runtime/sandbox/hub-contents.ts";
import type { View } from "../../runtime/sandbox/view.ts";
import { LoadoutError } from "../../system/errors.ts";
import { follow, statsOf } from "../../system/looking.ts";
import { ancestors, isWithin } from "../../system/paths.ts";
import { groupBy } from "../../system/values.ts";
import type { Matcher } from "../gates/rules.ts";
import type { Agent } from "../types.ts";
import { repositoryOf } from "./repository.ts";
import { walk } from "./walk.ts";

/** For one rule. Each takes bubblewrap longer than the one before. */
const MOST_MOUNTS = 200;

/** The paths that there now are, of those that a deny covers. */
async function coveredBy(denies: Matcher[], top: string, signal: AbortSignal): Promise<[Matcher, string][]> {
  const found = denies.flatMap((deny) =>
    deny.paths!.isLiteral ? deny.paths!.roots.map((root): [Matcher, string] => [deny, follow(root)]) : [],
  );
  const wild = denies.filter(({ paths }) => !paths!.isLiteral);
  const isCovered = (path: string) => {
    const name = path.slice(path.lastIndexOf(sep) + 1);
    const covering = wild.filter(({ paths }) => paths!.lastName!.test(name) && paths!.covers(path));
    for (const deny of covering) found.push([deny, follow(path)]);
    return covering.some(({ rule }) => rule.tool === "Read");
  };
  const enters = (path: string) => !isCovered(path) && !path.endsWith("/node_modules");
  if (wild.length > 0)
    for await (const files of walk(top, { enters, signal })) for (const { path } of files) isCovered(path);
  return found.filter(([, path]) => statsOf(path));
}

/** Too many for a deny of writing go unprotected, with a warning. Too many for one of reading stop the command. */
function withinLimit(found: [Matcher, string][], { warnings }: View): [Matcher, string][] {
  return [...groupBy(found, ([deny]) => deny)].flatMap(([{ rule }, paths]) => {
    if (paths.length <= MOST_MOUNTS) return paths;
    const message = `the rule ${rule.text} matches more than ${MOST_MOUNTS} files, which the sandbox cannot protect one by one`;
    if (rule.tool === "Read")
      throw new LoadoutError("limit", message, { hint: "The user has to deny their folders instead." });
    warnings.push(message);
    return [];
  });
}

/** None if there are too many. */
async function filesIn(folder: string, signal: AbortSignal): Promise<string[] | undefined> {
  const files: string[] = [];
  for await (const found of walk(folder, { signal })) {
    for (const { path, isLink } of found) if (!isLink) files.push(path);
    if (files.length > MOST_MOUNTS) return undefined;
  }
  return files;
}

/** Fits a skill's view of the files to a shell's work. Gives what the denies hide in the checkout. */
export async function amendView(view: View, { session, denies: own }: Agent, signal: AbortSignal): Promise<string[]> {
  const { runtime, places, gate, folder } = session;
  const { rules } = view;
  const pinned = (view.pinned = new Set());
  const set = (path: string, access: Access) => statsOf(path) && rules.set(follow(path), access);
  const open = (path: string) => accessTo(rules, path) === "none" && set(path, "read");
  const pin = (path: string) => {
    for (const above of ancestors(dirname(path)).filter((one) => accessTo(rules, one) === "write")) {
      rules.set(above, "write");
      pinned.add(above);
    }
  };
  const keepAsItIs = (path: string) =>
    accessTo(rules, follow(path)) === "write" && set(path, "read") && pin(follow(path));

  // A project's hub is in git, where a file that cannot be seen would be committed as deleted.
  for (const { root, dir } of runtime.sites) for (const name of root ? DECLARATIONS : []) rules.delete(join(dir, name));
  places.hubFiles.forEach(keepAsItIs);
  const repository = repositoryOf(places.project, places.home);
  if (repository) {
    [repository.top, ...repository.links].forEach(open);
    set(repository.folder, "write");
    repository.controls.forEach(keepAsItIs);
  }
  set(folder.results, "read");

  const top = repository?.top ?? places.project;
  const hidden: string[] = [];
  const denies = [...gate.denies, ...own].filter(
    ({ rule, paths }) => paths && ["Read", "Edit", "Write"].includes(rule.tool),
  );
  for (const [{ rule, paths }, path] of withinLimit(await coveredBy(denies, top, signal), view)) {
    const access = rule.tool === "Read" ? "none" : "read";
    for (const [below, was] of rules) if (isWithin(path, below) && was !== "none") rules.set(below, access);
    const wasOpen = accessTo(rules, path) !== "none";
    if (wasOpen) set(path, "read");
    if (!paths!.isLoneName) pin(path);
    if (access === "read" || !wasOpen) continue;
    // Git would commit an empty folder as a deletion, while it refuses a file that it cannot read.
    const files = repository && isWithin(top, path) && statsOf(path)!.isDirectory() && (await filesIn(path, signal));
    for (const one of files || [path]) set(one, "none");
    if (isWithin(top, path)) hidden.push(path);
  }
  return hidden;
}
