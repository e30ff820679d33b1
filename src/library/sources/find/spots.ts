import { posix } from "node:path";
import type { Kind } from "../../../hub/items.ts";
import { parseConfig } from "../../../system/edit/config.ts";
import { attempt, type Problem } from "../../../system/errors.ts";
import { cached } from "../../../system/values.ts";
import { isSkillFile } from "../content.ts";
import { childOf, isUnder, parentOf, parentsOf, pathBelow, type SourceTree } from "../tree.ts";
import { CONTEXT_FILE, kindOf } from "./forms.ts";
import { listedPaths, type Plugin, pluginAt, pluginsOf } from "./plugins.ts";

/** Installed packages, a project's test data, and the copies of plugins that a hub keeps. */
const PASSED_OVER = /(?:^|\/)(?:node_modules|__tests__|testdata|tests?\/fixtures|\.loadout\/plugins)\//;
const PLUGIN_PARTS = /^(?:skills|agents|commands|hooks)\/|^\.mcp\.json$/;

/** A folder or a file that holds items of one kind. */
export interface Spot {
  kind: Kind;
  path: string;
  /** The plugins that list it, or link to it. */
  listedBy: Set<string>;
}

type Found = Pick<Spot, "kind" | "path">;

/** What the layout of a folder shows. Whatever is inside a skill, another skill too, is part of it. */
function scan(tree: SourceTree, top: string, paths: string[]): Found[] {
  const isMain = (path: string) => isSkillFile(posix.basename(path));
  const skills = new Set(paths.filter(isMain).map(parentOf));
  // A plugin that is itself a skill may still have other items in the usual places.
  const holds = (folder: string, path: string) =>
    skills.has(folder) && !(pluginsOf(tree).byRoot.has(folder) && PLUGIN_PARTS.test(pathBelow(folder, path)));
  return paths.flatMap((file) => {
    const path = isMain(file) ? parentOf(file) : file;
    if (parentsOf(path).some((folder) => holds(folder, path))) return [];
    const kind = isMain(file) ? "skill" : kindOf(tree, path, top);
    return kind ? { kind, path } : [];
  });
}

function listed(tree: SourceTree, { kind, path }: Found): Found[] {
  if (!tree.isFolder(path)) return tree.file(path) ? [{ kind, path: kind === "skill" ? parentOf(path) : path }] : [];
  if (kind === "skill") return scan(tree, path, tree.below(path)).filter((found) => found.kind === kind);
  return tree.below(path).flatMap((file) => (/(?<!(?:^|\/)readme)\.mdc?$/i.test(file) ? { kind, path: file } : []));
}

/** A file that was named outright is what its ending says. A repository's AGENTS.md counts if it is all that there is. */
function lastResort(tree: SourceTree, top: string, path: string): Kind | undefined {
  if (path === top || tree.files.size === 1) {
    if (/\.jsonc?$/i.test(path)) return "mcp";
    if (/\.md$/i.test(path) && !/(?:^|\/)readme\./i.test(path)) return "rule";
  }
  return path === childOf(top, posix.basename(path)) && CONTEXT_FILE.test(path) ? "rule" : undefined;
}

export function spotsIn(tree: SourceTree, top: string, plugins: Plugin[], warnings: Problem[]): Spot[] {
  const spots = new Map<string, Spot>();
  const note = ({ kind, path }: Found, plugin?: Plugin) => {
    const spot = cached(spots, `${kind} ${path}`, () => ({ kind, path, listedBy: new Set<string>() }));
    if (plugin) spot.listedBy.add(plugin.name);
  };
  const claimed = new Set<string>();
  for (const plugin of plugins) {
    const isAsked = plugin.root !== undefined && isUnder(top, plugin.root);
    for (const entry of listedPaths(tree, plugin)) {
      if (isAsked && !tree.isFolder(entry.path) && !tree.file(entry.path))
        warnings.push({ path: plugin.file, message: `${plugin.name} lists ${entry.path}, which is not there` });
      for (const found of listed(tree, entry).filter(({ path }) => isAsked || isUnder(top, path))) {
        note(found, plugin);
        claimed.add(found.path);
      }
    }
    if (plugin.file !== "" && isUnder(top, plugin.file))
      for (const kind of ["mcp", "hook"] as const) note({ kind, path: plugin.file });
  }

  const filesIn = (folder: string) => tree.below(folder).filter((path) => !PASSED_OVER.test(path.slice(folder.length)));
  const entries = tree.isFolder(top) ? filesIn(top) : [top];
  const files = entries.filter((path) => tree.file(path));
  for (const found of scan(tree, top, files)) if (!claimed.has(found.path)) note(found);
  // A project's own hooks run that project's scripts, and are seldom meant for others.
  const settings = childOf(top, ".claude/settings.json");
  if (files.includes(settings) && attempt([], settings, () => parseConfig("json", tree.text(settings)).hooks)) {
    warnings.push({
      path: settings,
      message: "the hooks here are that project's own, and are not offered",
      hint: "Write those that you want in the hub's hooks/.",
    });
  }
  const behind = new Map<string, Found[]>();
  for (const link of entries.filter((path) => tree.isFolder(path))) {
    const real = tree.real(link);
    if (isUnder(real, link) || parentsOf(link).some((folder) => spots.has(`skill ${folder}`))) continue;
    for (const found of cached(behind, real, () => scan(tree, real, filesIn(real)))) note(found, pluginAt(tree, link));
  }
  for (const path of spots.size > 0 ? [] : files) {
    const kind = lastResort(tree, top, path);
    if (kind) note({ kind, path });
  }
  return [...spots.values()];
}
