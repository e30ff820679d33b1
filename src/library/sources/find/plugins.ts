import { posix } from "node:path";
import type { Kind } from "../../../hub/items.ts";
import { parseConfig } from "../../../system/edit/config.ts";
import { attempt, LoadoutError, type Problem } from "../../../system/errors.ts";
import { cached, type Fields, isFields, valueAt } from "../../../system/values.ts";
import { textIn } from "../header.ts";
import { refusal, SOURCE_LIMITS } from "../limits.ts";
import { childOf, parentOf, parentsOf, type SourceTree } from "../tree.ts";

export const MARKETPLACE_FILE = ".claude-plugin/marketplace.json";
export const MANIFEST_FILE = ".claude-plugin/plugin.json";

export const MANIFEST_KEYS: Record<Kind, string> = {
  skill: "skills",
  command: "commands",
  agent: "agents",
  rule: "rules",
  hook: "hooks",
  mcp: "mcpServers",
};

/** A plugin as its own manifest, or its entry in a marketplace, describes it. */
export interface Plugin {
  name: string;
  version?: string;
  /** The file that describes it, and what that says. */
  file: string;
  manifest: Fields;
  /** Its folder. None if it is in another source. */
  root?: string;
}

export interface Plugins {
  all: Plugin[];
  byRoot: Map<string | undefined, Plugin>;
  marketplace?: { name: string; root: string };
  problems: Problem[];
}

export const readJson = (tree: SourceTree, path: string) =>
  parseConfig("json", tree.text(path, SOURCE_LIMITS.indexBytes));

/** A path that a manifest gives. One that leaves the source refuses it. */
export function pathIn(tree: SourceTree, root: string, written: string): string {
  const path = written.replaceAll("\\", "/").replace(/^\$\{CLAUDE_PLUGIN_ROOT\}\/?/, "");
  if (/^(?:\/|~|[a-z]:)/i.test(path)) throw refusal(`the path ${written} leads out of the source`);
  return tree.real(childOf(root, path));
}

function readMarketplace(tree: SourceTree, file: string, plugins: Plugins): void {
  const root = parentOf(parentOf(file));
  const listing = attempt(plugins.problems, file, () => {
    const fields = readJson(tree, file);
    if (!Array.isArray(fields.plugins)) throw new LoadoutError("invalid", "the marketplace has no list of plugins");
    return { fields, entries: fields.plugins as unknown[] };
  });
  if (!listing) return;
  plugins.marketplace ??= { name: textIn(listing.fields.name) ?? tree.nameOf(root), root };
  const base = textIn(valueAt(listing.fields, ["metadata", "pluginRoot"])) ?? "";
  for (const manifest of listing.entries) {
    const name = isFields(manifest) ? textIn(manifest.name) : undefined;
    if (!name || !isFields(manifest) || !manifest.source) {
      plugins.problems.push({ path: file, message: `the plugin ${name ?? "of one entry"} needs a name and a source` });
      continue;
    }
    const { source } = manifest;
    const isBare = typeof source === "string" && !/^[./]/.test(source);
    const folder =
      typeof source === "string" ? pathIn(tree, isBare ? pathIn(tree, root, base) : root, source) : undefined;
    plugins.all.push({ name, version: textIn(manifest.version), file, manifest, root: folder });
  }
}

const known = new WeakMap<SourceTree, Plugins>();

export const pluginsOf = (tree: SourceTree) => cached(known, tree, () => readPlugins(tree));

function readPlugins(tree: SourceTree): Plugins {
  const plugins: Plugins = { all: [], byRoot: new Map(), problems: [] };
  const named = (ending: string) =>
    [...tree.files.keys()].filter((path) => `/${path}`.endsWith(`/${ending}`)).sort((a, b) => a.length - b.length);
  for (const file of named(MARKETPLACE_FILE)) readMarketplace(tree, file, plugins);
  for (const plugin of plugins.all) if (!plugins.byRoot.has(plugin.root)) plugins.byRoot.set(plugin.root, plugin);
  for (const file of named(MANIFEST_FILE)) {
    const manifest = attempt(plugins.problems, file, () => readJson(tree, file));
    if (!manifest) continue;
    const root = parentOf(parentOf(file));
    const listed = plugins.byRoot.get(root);
    const name = listed?.name ?? textIn(manifest.name) ?? tree.nameOf(root);
    const plugin = { name, version: textIn(manifest.version) ?? listed?.version, file, manifest, root };
    plugins.all.push(plugin);
    plugins.byRoot.set(root, plugin);
  }
  return plugins;
}

/** The plugin that a file or a folder lies in. */
export function pluginAt(tree: SourceTree, path: string): Plugin | undefined {
  const { byRoot } = pluginsOf(tree);
  return byRoot.get([path, ...parentsOf(path)].find((folder) => byRoot.has(folder)));
}

/** What `${CLAUDE_PLUGIN_ROOT}` means in a file. A plugin needs no manifest. */
export function rootFor(tree: SourceTree, path: string): string {
  const folder = parentOf(path);
  return pluginAt(tree, path)?.root ?? (posix.basename(folder) === "hooks" ? parentOf(folder) : folder);
}

/** The files and folders that a manifest lists, beyond those in the usual places. */
export function listedPaths(tree: SourceTree, { manifest, root }: Plugin): { kind: Kind; path: string }[] {
  if (root === undefined) return [];
  return Object.entries(MANIFEST_KEYS).flatMap(([kind, key]) =>
    [manifest[key]]
      .flat()
      .flatMap((path) => (typeof path === "string" ? { kind: kind as Kind, path: pathIn(tree, root, path) } : [])),
  );
}
