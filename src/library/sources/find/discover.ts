import { posix } from "node:path";
import { type Kind, splitId } from "../../../hub/items.ts";
import type { ToolNames } from "../../../hub/settings.ts";
import { OWNED_FILE } from "../../../sync/ledger.ts";
import { attempt } from "../../../system/errors.ts";
import { LIMITS } from "../../../system/limits.ts";
import { append, unique } from "../../../system/values.ts";
import { SERVER_FILE } from "../../remote/registry.ts";
import { isSkillFile } from "../content.ts";
import type { Part } from "../lock.ts";
import { childOf, isUnder, parentOf, parentsOf, type SourceTree } from "../tree.ts";
import { entryOffers } from "./entries.ts";
import { pluginOffer, skillFileIn, skillOffer } from "./folders.ts";
import { CONTEXT_FILE, kindOf } from "./forms.ts";
import type { Offer, Troubles } from "./offer.ts";
import { listedPaths, type Plugin, pluginsOf } from "./plugins.ts";
import { proseOffer } from "./prose.ts";

/** Installed packages, a project's test data, and the copies of plugins that a hub keeps. */
const PASSED_OVER = /(?:^|\/)(?:node_modules|__tests__|testdata|tests?\/fixtures|\.loadout\/plugins)\//;

interface Spot {
  kind: Kind;
  path: string;
  /** The plugins that list it by its path. */
  listedBy: string[];
}

/** What is at one path, read as this kind. */
export function offersAt(tree: SourceTree, kind: Part, path: string, tools: ToolNames, troubles: Troubles): Offer[] {
  const read = () => {
    if (kind === "skill" || kind === "plugin")
      return [(kind === "skill" ? skillOffer : pluginOffer)(tree, tree.real(path))];
    if (kind === "mcp" || kind === "hook") return entryOffers(tree, kind, path, tools, troubles);
    return [proseOffer(tree, kind, path, tools)];
  };
  const file = kind === "skill" ? skillFileIn(tree, tree.real(path)) : undefined;
  return attempt(troubles.errors, file ?? path, read) ?? [];
}

/** The outermost folders with a SKILL.md: a skill inside a skill is part of it. */
function skillFolders(tree: SourceTree, top: string, paths: string[]): Set<string> {
  const all = new Set(paths.filter((path) => isSkillFile(posix.basename(path))).map(parentOf));
  // A plugin's own SKILL.md does not swallow the plugin's other items.
  const holds = (folder: string) => all.has(folder) && isUnder(top, folder) && !pluginsOf(tree).byRoot.has(folder);
  return new Set([...all].filter((folder) => !parentsOf(folder).some(holds)));
}

function spotsIn(tree: SourceTree, top: string, plugins: Plugin[], troubles: Troubles): Spot[] {
  const spots = new Map<string, Spot>();
  const note = (kind: Kind, path: string, plugin?: string) => {
    if (!isUnder(top, path)) return;
    const spot = spots.get(`${kind} ${path}`) ?? { kind, path, listedBy: [] };
    spots.set(`${kind} ${path}`, { ...spot, listedBy: plugin ? [...spot.listedBy, plugin] : spot.listedBy });
  };
  const listed = new Set<string>();
  for (const plugin of plugins) {
    for (const { kind, path } of listedPaths(tree, plugin)) {
      const paths = tree.isFolder(path) ? tree.below(path) : tree.file(path) ? [path] : [];
      if (paths.length === 0 && isUnder(top, path))
        troubles.warnings.push({ path: plugin.file, message: `${plugin.name} lists ${path}, which is not there` });
      const isItem = (one: string) => one === path || (/\.md$/i.test(one) && !/^readme/i.test(posix.basename(one)));
      for (const one of kind === "skill" ? skillFolders(tree, path, paths) : paths.filter(isItem)) {
        note(kind, one, plugin.name);
        listed.add(one);
      }
    }
    if (plugin.file !== "") for (const kind of ["mcp", "hook"] as const) note(kind, plugin.file);
  }

  const isLone = !tree.isFolder(top) || tree.files.size === 1;
  const paths = (tree.isFolder(top) ? tree.below(top) : [top]).filter(
    (path) => tree.file(path) && !PASSED_OVER.test(path.slice(top.length)),
  );
  const skills = skillFolders(tree, top, paths);
  for (const folder of skills) note("skill", folder);
  const isInSkill = (path: string) => parentsOf(path).some((up) => skills.has(up) && !pluginsOf(tree).byRoot.has(up));
  for (const path of paths.filter((one) => !listed.has(one) && !isSkillFile(posix.basename(one)) && !isInSkill(one))) {
    const kind = isLone && path === SERVER_FILE ? "mcp" : kindOf(tree, path);
    if (kind) note(kind, path);
  }
  // A repository's AGENTS.md is for those who work on it, unless it is all that there is.
  for (const path of spots.size > 0 ? [] : paths) {
    const isOwn = path === childOf(top, posix.basename(path)) && CONTEXT_FILE.test(path);
    if (isOwn || (path === top && /\.md$/i.test(path))) note("rule", path);
    else if (isLone && /\.json$/i.test(path)) note("mcp", path);
  }
  return [...spots.values()];
}

/** Of equal items the first is kept, so an original comes before a link to it and before a tool's copy of it. */
const weightOf = (tree: SourceTree, path: string) =>
  (tree.files.get(path)?.link === undefined ? 0 : 2) + (/(?:^|\/)\./.test(path) ? 1 : 0);

/** In a project that has a hub, what sync wrote for the tools only repeats the hub's items. */
function syncedCopies(tree: SourceTree, top: string): Set<string> {
  const ledger = childOf(top, `.loadout/${OWNED_FILE}`);
  const lines = attempt([], ledger, () => tree.text(ledger, LIMITS.ledgerBytes))?.split("\n") ?? [];
  return new Set(
    lines.flatMap((line) => {
      const [path = "", , item = ""] = line.split("\t");
      const copy = childOf(top, path);
      return [copy, parentOf(copy)].map((place) => `${place} ${splitId(item)?.name}`);
    }),
  );
}

/** Every item at or below a path. `described` is a marketplace's entry for a plugin that lives in this source. */
export function discover(
  tree: SourceTree,
  within: string,
  tools: ToolNames,
  troubles: Troubles,
  described?: Plugin,
): Offer[] {
  const top = tree.isFolder(within) ? tree.real(within) : within;
  const { all, problems } = pluginsOf(tree);
  append(
    troubles.errors,
    problems.filter(({ path }) => isUnder(top, path)),
    [...tree.faults].map(([path, message]) => ({ path, message })),
  );
  for (const { root, name, file } of all) {
    if (root !== undefined && isUnder(top, root) && !tree.isFolder(root))
      troubles.errors.push({
        path: file,
        message: `the plugin ${name} is not at ${root}: ${tree.gaps.get(root) ?? "no such folder"}`,
      });
  }
  const copies = syncedCopies(tree, top);
  return spotsIn(tree, top, described ? [...all, described] : all, troubles)
    .sort((a, b) => weightOf(tree, a.path) - weightOf(tree, b.path) || (a.path < b.path ? -1 : 1))
    .flatMap(({ kind, path, listedBy }) =>
      offersAt(tree, kind, path, tools, troubles).map((offer) => ({
        ...offer,
        plugins: described ? [described.name] : listedBy.length > 0 ? unique(listedBy) : offer.plugins,
      })),
    )
    .filter(({ path, name }) => !copies.has(`${path} ${name}`));
}
