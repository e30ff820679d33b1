import { dirname } from "node:path";
import type { Disk } from "../../../system/disk.ts";
import { attempt } from "../../../system/errors.ts";
import { gitIgnored } from "../../../system/git.ts";
import { ancestors, under } from "../../../system/paths.ts";
import { cached } from "../../../system/values.ts";
import type { Held } from "../types.ts";
import type { Settings } from "./settings.ts";

interface Node {
  name: string;
  path: string;
  isFolder: boolean;
  /** A folder that is named but not entered. */
  isClosed: boolean;
}

const MORE: Node = { name: "", path: "", isFolder: false, isClosed: true };
const NEVER_ENTERED = ["node_modules", ".git", "dist"];

function childrenOf(settings: Settings, disk: Disk, folder: string): Node[] {
  const entries = attempt([], folder, () => disk.list(folder))?.filter((entry) => !entry.isSymbolicLink()) ?? [];
  const paths = entries.map(({ name }) => under(folder, name));
  const ignored = attempt([], folder, () => gitIgnored(settings.host, settings.project, paths));
  const nodes = entries.flatMap((entry, at): Node | [] => {
    const [{ name }, path, isFolder] = [entry, paths[at]!, entry.isDirectory()];
    const isClosed = ignored?.has(path) === true || NEVER_ENTERED.includes(name);
    return isClosed && !isFolder ? [] : { name, path, isFolder, isClosed };
  });
  return nodes.sort((a, b) => Number(a.isFolder) - Number(b.isFolder));
}

/** The first `most` entries, breadth first, drawn as a tree. */
function drawn(top: string, most: number, list: (folder: string) => Node[]): string {
  const shown = new Map<string, Node[]>();
  const queue = [top];
  let room = most;
  for (const folder of queue) {
    const all = room > 0 ? list(folder) : [MORE];
    const nodes = all.slice(0, room);
    room -= nodes.length;
    shown.set(folder, nodes.length < all.length ? [...nodes, MORE] : nodes);
    for (const { path, isFolder, isClosed } of nodes) if (isFolder && !isClosed) queue.push(path);
  }
  const draw = (folder: string, indent: string): string[] =>
    (shown.get(folder) ?? []).flatMap(({ name, path, isFolder, isClosed }, at, all) => {
      const isLast = at === all.length - 1;
      const line = `${indent}${isLast ? "└" : "├"}───${name}${isFolder ? "/" : ""}${isClosed ? "..." : ""}\n`;
      return [line, ...draw(path, indent + (isLast ? "    " : "│   "))];
    });
  return draw(top, "").join("");
}

/** Some clients show the model the working folder, the items' own files included: that tree, and the one without them. */
export function folderListing(settings: Settings, items: Held[]): { whole: string; bare: string } | undefined {
  const { client, ground, host } = settings;
  const isSkill = (held: Held) => held.kind === "skill" || (held.kind === "mcp" && held.skill);
  const own = new Set([
    ...items.flatMap((held) => (held.scope === "project" ? (isSkill(held) ? dirname(held.path) : held.path) : [])),
    ...(client.listsFolder ? (ground.project?.managedPaths ?? []) : []),
  ]);
  const most = client.listsFolder?.(settings);
  if (!most || !ground.project || own.size === 0) return undefined;
  const { disk } = ground.project;
  const known = new Map<string, Node[]>();
  const list = (folder: string) => cached(known, folder, () => childrenOf(settings, disk, folder));
  const holders = new Set([...own].flatMap(ancestors));
  const isTheirs = ({ path }: Node): boolean => own.has(path) || (holders.has(path) && list(path).every(isTheirs));
  return {
    whole: drawn(host.cwd, most, list),
    bare: drawn(host.cwd, most, (folder) => list(folder).filter((node) => !isTheirs(node))),
  };
}
