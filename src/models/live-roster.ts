import { join } from "node:path";
import { API } from "../hub/items.ts";
import { isNarrowed, locateHubs, possibleProject } from "../hub/locate.ts";
import { settingsPaths } from "../hub/settings-file.ts";
import { teamPaths } from "../hub/team/pins.ts";
import { trustFile } from "../hub/trust.ts";
import { watchChangeTimes } from "../system/change-times.ts";
import type { Host } from "../system/host.ts";
import { pathsInFolder } from "../system/looking.ts";
import { type ModelRoster, modelRoster, type RosterOptions } from "./roster.ts";

function filesBehind(host: Host, options: RosterOptions): string[] {
  const sites = locateHubs(host, options);
  const files = sites.flatMap(({ dir, root }) => {
    const folder = join(dir, API);
    const inside = pathsInFolder(folder);
    return [
      ...settingsPaths({ dir }),
      ...teamPaths({ dir }),
      folder,
      ...inside,
      ...(root === undefined ? [] : [trustFile(host)]),
    ];
  });
  const notYetMade = !isNarrowed(options) && sites.length === 1 && possibleProject(host);
  return notYetMade ? [...files, notYetMade.dir] : files;
}

/** The function that it returns gives the same roster until a file behind it has changed. */
export function liveRoster(host: Host, options: RosterOptions): () => ModelRoster {
  let roster: ModelRoster;
  let hasChanged = () => true;
  return () => {
    if (!hasChanged()) return roster;
    const readAt = Date.now();
    const files = filesBehind(host, options);
    roster = modelRoster(host, options);
    hasChanged = watchChangeTimes(files, readAt);
    return roster;
  };
}
