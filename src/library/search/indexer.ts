import { dirname, join } from "node:path";
import { ALL_KINDS, FOLDERS, type Item } from "../../hub/items.ts";
import { type Site, userSite } from "../../hub/locate.ts";
import { pruneCache } from "../../hub/retention.ts";
import { describeServer } from "../../hub/servers.ts";
import { settingsPaths } from "../../hub/settings-file.ts";
import { SKILL_FILE, skillText } from "../../hub/skills.ts";
import { teamPaths } from "../../hub/team/pins.ts";
import { maskPlainTokens } from "../../hub/tokens.ts";
import { filesIn, foldersIn } from "../../hub/walk.ts";
import { listingsOf, reachOf } from "../../sync/inventory.ts";
import { Workspace } from "../../sync/workspace.ts";
import { isSettled } from "../../system/change-times.ts";
import { Disk } from "../../system/disk.ts";
import { attempt } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { under } from "../../system/paths.ts";
import { writePrivate } from "../../system/stored.ts";
import { indexIn, indexPath, packIndex, type SearchIndex, stampOf } from "./index-file.ts";
import { postingsOf, type Searchable } from "./rank.ts";

/** Every path whose change could change an answer. A folder's stamp tells of entries that come and go. */
function pathsToWatch(host: Host, site: Site): string[] {
  const disk = new Disk(site.root);
  const ofSkill = (folder: string) =>
    disk.has(under(folder, SKILL_FILE))
      ? under(folder, SKILL_FILE)
      : [folder, ...filesIn(disk, folder, ".md", false, []).map(({ path }) => path)];
  const ofKinds = ALL_KINDS.flatMap((kind) => {
    const folder = join(site.dir, FOLDERS[kind]);
    const inside =
      kind === "skill"
        ? foldersIn(disk, folder, []).flatMap(({ path }) => ofSkill(path))
        : filesIn(disk, folder, "", true, []).map(({ path }) => path);
    return [folder, ...inside];
  });
  return [...[site, userSite(host)].flatMap(settingsPaths), ...teamPaths(site), ...ofKinds];
}

function searchable(workspace: Workspace, item: Item): Searchable {
  if (item.kind === "skill") return { ...item, body: attempt([], item.file, () => skillText(workspace, item)) };
  if (item.kind === "hook") return { ...item, body: Object.values(maskPlainTokens(item.fields)).join(" ") };
  return item.kind === "mcp" ? { ...item, body: describeServer(maskPlainTokens(item.fields)) } : item;
}

function* searchables(workspace: Workspace): Generator<Searchable> {
  for (const item of workspace.hub.items.values()) yield searchable(workspace, item);
  for (const provider of workspace.hub.api.providers.values())
    yield { ...provider, body: `${provider.connection.type} ${maskPlainTokens(provider.connection).base_url}` };
}

/** Reads a hub, and stores its index for the next search. */
export function buildIndex(host: Host, site: Site): SearchIndex {
  const now = Date.now();
  const paths = pathsToWatch(host, site);
  const stamps = Float64Array.from(paths, stampOf);
  const workspace = new Workspace(host, site);
  const { hub } = workspace;
  const listings = listingsOf(workspace);
  const postings = postingsOf(searchables(workspace));
  const bytes = packIndex({
    dir: site.dir,
    reach: reachOf(workspace),
    errors: hub.errors,
    listings,
    postings,
    paths,
    stamps,
  });
  // What mends a skill that is past a limit need not touch its SKILL.md.
  const watched = new Set(hub.errors.length > 0 ? paths : []);
  const isKept = hub.errors.every(({ path }) => watched.has(path)) && stamps.every((stamp) => isSettled(stamp, now));
  // An index that cannot be saved only costs time.
  if (isKept) attempt([], "", () => writePrivate(indexPath(host, site.dir), bytes, false));
  pruneCache(host, dirname(indexPath(host, site.dir)), Infinity);
  return indexIn(bytes);
}
