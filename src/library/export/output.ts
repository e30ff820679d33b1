import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { createFile, replaceFile, stage } from "../../system/atomic.ts";
import { Disk, entryAt } from "../../system/disk.ts";
import { Parts } from "../../system/edit/parts.ts";
import { LoadoutError } from "../../system/errors.ts";
import { under } from "../../system/paths.ts";
import { type Fields, isFields } from "../../system/values.ts";
import { MANIFEST_FILE, MARKETPLACE_FILE } from "../sources/find/plugins.ts";
import { jsonFile, type PluginFile } from "./plugin.ts";

/** What an export replaces in a plugin. Its README, its scripts and its `.git` stay. */
const PARTS = ["skills", "agents", "commands", "hooks/hooks.json", ".mcp.json"];

const alreadyThere = (path: string) =>
  new LoadoutError("invalid", "this is there already, and was left alone", {
    path,
    hint: "`--force` replaces it; `--out` names another place.",
  });

/** `path` is a real path. */
export function writeText(path: string, text: string, force = false): void {
  const existing = entryAt(path);
  if (existing && !existing.isFile())
    throw new LoadoutError("invalid", "this is not a regular file", { path, hint: "Give `--out` the name of a file." });
  if (existing && !force) throw alreadyThere(path);
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, { bytes: text }, { durable: true });
}

/** What the author has added to the manifests, such as a version, is kept. */
function manifests(disk: Disk, root: string, fallbackName: string, givenName: string | undefined): PluginFile[] {
  const read = (file: string) => new Parts(file, disk.text(under(root, file))).get({ key: [] }) as Fields;
  const [plugin, marketplace] = [read(MANIFEST_FILE), read(MARKETPLACE_FILE)];
  const name = givenName ?? plugin.name ?? fallbackName;
  const description = plugin.description ?? "Skills and tools exported from a Loadout hub";
  const listed = Array.isArray(marketplace.plugins) ? marketplace.plugins.filter(isFields) : [];
  const own = listed.find(({ source }) => source === "./");
  const entry = { description, ...own, name, source: "./" };
  const plugins = own ? listed.map((one) => (one === own ? entry : one)) : [...listed, entry];
  return [
    jsonFile(MANIFEST_FILE, { name, description, author: { name }, ...plugin, ...(givenName && { name }) }),
    jsonFile(MARKETPLACE_FILE, { name, description, owner: { name }, ...marketplace, plugins }),
  ];
}

/** `root` is a real path. A new plugin appears in one piece. */
export function writePlugin(
  root: string,
  files: PluginFile[],
  names: { fallback: string; given?: string },
  force = false,
): void {
  const existing = entryAt(root);
  if (existing && !existing.isDirectory())
    throw new LoadoutError("invalid", "this is not a folder", {
      path: root,
      hint: "Give `--out` the name of a folder.",
    });
  const disk = new Disk(root);
  if (disk.list(root).length > 0 && !force) throw alreadyThere(root);
  const all = [...manifests(disk, root, names.fallback, names.given), ...files];
  if (!existing) {
    mkdirSync(dirname(root), { recursive: true });
    return stage(root, (temp) => {
      for (const { name, content, mode } of all) {
        mkdirSync(dirname(join(temp, name)), { recursive: true });
        createFile(join(temp, name), content, { mode, durable: false });
      }
    });
  }
  // In a folder that is no plugin, `skills` and the like may be anybody's, so nothing is removed.
  const stale = disk.has(under(root, MANIFEST_FILE)) ? PARTS.map((part) => disk.entry(under(root, part))) : [];
  for (const path of stale) rmSync(path, { recursive: true, force: true });
  const fresh = new Disk(root);
  const targets = all.map(({ name }) => fresh.entry(under(root, name)));
  for (const [index, { content, mode }] of all.entries()) {
    mkdirSync(dirname(targets[index]!), { recursive: true });
    replaceFile(targets[index]!, content, { mode, durable: false });
  }
}
