import { locateHubs, type Narrowing } from "../../hub/locate.ts";
import { TEAM } from "../../hub/team/pins.ts";
import { Disk } from "../../system/disk.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { asArgument, describeSource } from "./address.ts";
import { readLock } from "./lock.ts";

/** What the hubs' locks pin. It fetches nothing. */
export function installedFromSources(host: Host, narrowing: Narrowing) {
  const errors: Problem[] = [];
  const locks = locateHubs(host, narrowing).flatMap(
    (site) => attempt(errors, site.dir, () => ({ site, ...readLock({ site, disk: new Disk(site.root) }) })) ?? [],
  );
  return {
    items: locks.flatMap(({ site: { scope }, items, extends: teams }) => [
      ...teams.slice(0, 1).map((pin) => ({ ...pin, item: TEAM, scope })),
      ...[...items].map(([item, entry]) => ({ ...entry, item, scope, source: describeSource(entry) })),
    ]),
    marketplaces: locks.flatMap(({ site, marketplaces }) =>
      [...marketplaces].map(([name, origin]) => ({ name, source: asArgument(host, site, origin) })),
    ),
    errors,
  };
}
