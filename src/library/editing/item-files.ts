import { dirname, join } from "node:path";
import { Catalogue } from "../../context/prompts/catalogue.ts";
import { FOLDERS } from "../../hub/items.ts";
import { type Narrowing, sitesThere } from "../../hub/locate.ts";
import { rootOf } from "../../hub/team/layers.ts";
import { attempt, LoadoutError, toError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { below, isWithin } from "../../system/paths.ts";
import { readTree } from "../../system/tree.ts";
import { isByproduct } from "../../hub/callables/files.ts";
import { unique } from "../../system/values.ts";
import { browse, type Row } from "../browse/browse.ts";
import { isEditable } from "./hub-file.ts";

function filesBeside({ kind, name, path }: Row, dir: string, catalogue: () => Catalogue): string[] {
  if (kind === "prompt") {
    const versions = catalogue().entries.find((entry) => entry.name === name)?.versions ?? [];
    return versions.flatMap((version) => ("loaded" in version ? version.loaded.reached : []));
  }
  const folder = join(dir, FOLDERS.skill, name);
  if (kind !== "skill" || !isWithin(folder, path)) return [];
  const tree = attempt([], folder, () => readTree(folder, () => {}, isByproduct));
  return tree?.files.map((file) => join(folder, file.name)) ?? [];
}

/** An item, and its files by their paths from the hub's root, the main one first. The project's wins. */
export function itemWithFiles(host: Host, hubs: Narrowing, id: string): { item: Row; files: string[] } {
  const { items, errors } = browse(host, hubs, { id, offset: 0, limit: 2 });
  if (errors[0]) throw toError(errors[0]);
  const item = items.at(-1);
  if (!item) throw new LoadoutError("not-found", `the hub has no item ${id}`);
  const site = sitesThere(host, hubs).find(({ scope }) => scope === item.scope)!;
  const isFolder = item.kind === "skill" && dirname(item.path) === join(site.dir, FOLDERS.skill) && item.problem;
  const paths = [
    isFolder ? join(item.path, "SKILL.md") : item.path,
    ...filesBeside(item, rootOf(site, item.path), () => new Catalogue([site])),
  ];
  return { item, files: unique(paths.map((path) => below(site.dir, path))).filter(isEditable) };
}
