import { basename, join } from "node:path";
import { FOLDERS, itemId } from "../../hub/items.ts";
import { attempt } from "../../system/errors.ts";
import { folderFromEnv } from "../../system/host.ts";
import { asMap, isFields, valueAt } from "../../system/values.ts";
import { expand, type Place, speakerOf } from "../../targets/places.ts";
import { settingOf } from "../plan/documents.ts";
import type { Workspace } from "../workspace.ts";
import type { Sighting } from "./found.ts";
import { spotsIn } from "./scan.ts";

// What a tool, a plugin or another manager installed is theirs to update, so it is listed and adopted only by name.

/** The folders in which other managers keep what they link into the tools. */
const STORES = /[\\/](\.cc-switch|\.skills-manager|\.skillshub|skillshare|\.ruler|\.rulesync|node_modules)[\\/]/;

function lockedSkills(workspace: Workspace): Set<string> {
  const { host, site } = workspace;
  const state = folderFromEnv(host, "XDG_STATE_HOME");
  const locks = site.root
    ? [join(site.root, "skills-lock.json")]
    : [join(host.home, ".agents", ".skill-lock.json"), ...(state ? [join(state, "skills", ".skill-lock.json")] : [])];
  const maps = locks.map((path) => attempt([], path, () => workspace.file(path).get({ key: ["skills"] })));
  return new Set(maps.flatMap((map) => (isFields(map) ? Object.keys(map) : [])));
}

export function markInstalled(workspace: Workspace, sightings: Sighting[]): void {
  const locked = lockedSkills(workspace);
  const base = workspace.site.root ?? "";
  for (const sighting of sightings) {
    const real = attempt([], sighting.path, () => workspace.disk.real(sighting.path)) ?? "";
    const store = STORES.test(sighting.path.slice(base.length)) ? undefined : STORES.exec(real.slice(base.length))?.[1];
    if (store) sighting.skip ??= `another manager keeps it, in ${store}`;
    else if (sighting.kind === "skill" && locked.has(sighting.name)) sighting.skip ??= "the `skills` CLI installed it";
  }
}

function sightingsAt(workspace: Workspace, model: Place, path: string, skip: string): Sighting[] {
  const place = { ...model, path, spellings: [path] };
  const { kind } = place;
  return spotsIn(workspace, place, []).map((spot) => ({
    ...spot,
    id: itemId(kind, spot.name),
    kind,
    place: model,
    claims: [],
    skip,
  }));
}

function pluginFolders(workspace: Workspace): { tool: string; name: string; folder: string }[] {
  return workspace.tools.flatMap((tool) => {
    const plugins = tool.plugins && settingOf(workspace, tool, tool.plugins);
    return Object.entries(asMap(plugins)).flatMap(([name, installs]) => {
      const folder = valueAt([installs].flat()[0], ["installPath"]);
      return typeof folder === "string"
        ? [{ tool: tool.id, name, folder: expand(workspace.host, tool, folder, "/") }]
        : [];
    });
  });
}

/** Items that sit outside the places that Loadout syncs to. */
export function bundledSightings(workspace: Workspace): Sighting[] {
  if (workspace.site.scope !== "user") return [];
  const { places } = workspace;
  // Codex unpacks its own skills into `.system`.
  const bundled = places
    .filter(({ shape }) => shape === "folders")
    .flatMap((place) => sightingsAt(workspace, place, join(place.path, ".system"), "it came with the tool"));
  const ofPlugins = pluginFolders(workspace).flatMap(({ tool, name, folder }) =>
    places
      .filter(
        (place) => speakerOf(place) === tool && place.kind !== "rule" && basename(place.path) === FOLDERS[place.kind],
      )
      .flatMap((place) =>
        sightingsAt(workspace, place, join(folder, FOLDERS[place.kind]), `the plugin ${name} installed it`),
      ),
  );
  return [...bundled, ...ofPlugins];
}
