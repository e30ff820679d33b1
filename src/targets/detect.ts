import { existsSync } from "node:fs";
import type { Disk } from "../system/disk.ts";
import { attempt } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { expand, isUserPath, markersOf } from "./places.ts";
import type { Tool } from "./tool.ts";

function isInstalled(host: Host, tool: Tool): boolean {
  const root = tool.root && isUserPath(tool.root) ? ["$ROOT"] : [];
  return [...root, ...(tool.detect ?? []).filter(isUserPath)].some((path) => existsSync(expand(host, tool, path)));
}

export const installedTools = (host: Host, tools: Tool[]) =>
  tools.flatMap((tool) => (isInstalled(host, tool) ? tool.id : []));

/** The tools that may have files in a project, told from the names at its root alone. */
export function toolsNamedIn(root: string, disk: Disk, tools: Tool[]): string[] {
  const names = new Set(attempt([], root, () => disk.list(root))?.map(({ name }) => name));
  return tools.flatMap((tool) => {
    const own = Object.values(tool.project)
      .flatMap((locations) => locations ?? [])
      .flatMap((at) => (typeof at === "string" ? at : at.role || at.isCommonName ? [] : at.path));
    return [...own, ...markersOf(tool)].some((path) => names.has(path.split("/")[0]!)) ? tool.id : [];
  });
}
