import { join } from "node:path";
import { Disk } from "../system/disk.ts";
import { blaming, LoadoutError } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { type Narrowing, type Site, userSite } from "./locate.ts";
import { looksLikeSettings, settingsPath } from "./settings-file.ts";
import { readSettings, type Settings } from "./settings.ts";
import { teamOf } from "./team/layers.ts";
import type { Policy } from "./team/policy.ts";
import { ANY_TOOL, type ToolNames } from "./tool-rows.ts";

/** With what they inherit from a team hub. */
export function loadSettings(site: Site, { disk }: { disk: Disk }, tools: ToolNames): Settings {
  const path = settingsPath(site);
  return blaming(path, () => {
    const source = disk.text(path);
    const misnamed = source === undefined && disk.list(site.dir).find(looksLikeSettings);
    const { layers, fault } = teamOf(site, disk);
    if (!misnamed) return readSettings(path, source ?? "", tools, fault ? "unknown" : layers.at(-1)?.settings);
    const proper = misnamed.name.toLowerCase().replace(".yml", ".yaml");
    const details = { path: join(site.dir, misnamed.name), hint: `Rename it to ${proper}.` };
    throw new LoadoutError("invalid", "settings are not read from a file of this name", details);
  });
}

/** The policies of these hubs and of their teams. Throws where one cannot be read. */
export function policiesOf(sites: Site[]): Policy[] {
  return sites.flatMap((site) => {
    const disk = new Disk(site.root);
    const { fault, hidesRules } = teamOf(site, disk);
    if (fault && hidesRules) throw new LoadoutError("unavailable", fault.message, fault);
    const mayHaveOne = /extends|policy/i.test(blaming(site.dir, () => disk.text(settingsPath(site))) ?? "");
    return mayHaveOne ? loadSettings(site, { disk }, ANY_TOOL).policies : [];
  });
}

/** What the user's team forbids is not added to a project from this machine either. */
export const hubsAround = (host: Host, site: Site, { config }: Narrowing): Site[] =>
  site.root && config === undefined ? [userSite(host)] : [];
