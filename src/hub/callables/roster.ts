import { Disk } from "../../system/disk.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { append } from "../../system/values.ts";
import { loadSettings } from "../load-settings.ts";
import type { Site } from "../locate.ts";
import { settingsPaths } from "../settings-file.ts";
import type { Settings, Switches } from "../settings.ts";
import { defaultSwitches, type Member, type Switchable, whyWithheld } from "../switches.ts";
import { ownSite, teamFaults } from "../team/layers.ts";
import { teamPaths } from "../team/pins.ts";
import { type ToolNames, withAnyOther } from "../tool-rows.ts";
import { loadCallables } from "./load.ts";
import { type Callable, type Callables, nameKey } from "./types.ts";

interface Switched {
  name: string;
  site: Site;
  switches: Switches;
  /** Why this caller does not get it. */
  withheld?: string;
}

/** What one name stands for: a skill, or the reason why it cannot be read. */
export type Listed = Switched & ({ skill: Callable; problem?: undefined } | { skill?: undefined; problem: Problem });

export interface SkillRoster {
  /** By `nameKey`. A project's stands in for the user's. */
  byKey: Map<string, Listed>;
  errors: Problem[];
  sources: string[];
  switched: (site: Site, name: string) => Switched;
}

/** A hub's switches as they stand once its callable skills are counted among its items. */
export function withCallables(hub: Switchable<Member>, { skills }: Callables): Switchable<Member> {
  const own = [...skills.values()].filter(({ id }) => !hub.items.has(id));
  const items = new Map<string, Member>([...hub.items, ...own.map((skill) => [skill.id, skill] as const)]);
  const settings: Settings = { ...hub.settings, items: new Map(hub.settings.items) };
  const all = { settings, items, offInFile: hub.offInFile };
  for (const [id, enabled] of defaultSwitches(all)) settings.items.set(id, { enabled, ...settings.items.get(id) });
  return all;
}

/** The callable skills of the hubs, for a caller in the working folder. It starts nothing. */
export function skillRoster(host: Host, sites: Site[], known: ToolNames): SkillRoster {
  const switchesIn = new Map<string, Settings["items"] | undefined>();
  const switched = (site: Site, name: string): Switched => {
    const switches = switchesIn.get(ownSite(site).dir)?.get(`skill/${name}`) ?? {};
    return { name, site, switches, withheld: whyWithheld(host, site, switches, []) };
  };
  const roster: SkillRoster = { byKey: new Map(), errors: [], sources: [], switched };
  const names = withAnyOther(known);
  for (const site of sites) {
    const disk = new Disk(site.root);
    const callables = loadCallables(site, disk);
    const faults: Problem[] = [];
    const settings = attempt(faults, site.dir, () => loadSettings(site, { disk }, names));
    const hub = settings && withCallables({ settings, items: new Map(), offInFile: new Set() }, callables);
    switchesIn.set(site.dir, hub?.settings.items);
    const add = (name: string, what: { skill: Callable } | { problem: Problem }) =>
      roster.byKey.set(nameKey(name), { ...switched(site, name), ...what });
    // Settings that cannot be read may switch it off.
    for (const [name, skill] of callables.skills) add(name, faults[0] ? { problem: faults[0] } : { skill });
    for (const [name, problem] of callables.broken) add(name, { problem });
    append(roster.errors, faults, callables.errors, teamFaults(site, disk));
    append(roster.sources, settingsPaths(site), teamPaths(site), callables.sources);
  }
  return roster;
}
