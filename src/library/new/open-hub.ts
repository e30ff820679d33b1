import type { Narrowing, Site } from "../../hub/locate.ts";
import type { Switches } from "../../hub/settings.ts";
import { attributesTask, settingsTask } from "../../sync/hub-files.ts";
import { defaultTargets, openHubs } from "../../sync/sync.ts";
import type { Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";

/** The hub that is to get a new item, unless it cannot be read. `start` gives the tasks that make it if it is not there. */
export function openForNewItem(host: Host, site: Site, options: Narrowing, problems: Problem[]) {
  const { workspaces, user } = openHubs(host, [site], options, problems);
  return workspaces.map((workspace) => {
    const targets = site.scope === "project" && !workspace.hub.exists ? defaultTargets(workspace, user) : undefined;
    const start = (switches?: Map<string, Switches>) => [
      ...settingsTask(workspace, targets, switches),
      ...attributesTask(workspace),
    ];
    return { workspace, start };
  });
}
