import { join } from "node:path";
import { exposedFile } from "../../hub/exposed.ts";
import { FOLDERS } from "../../hub/items.ts";
import { HUB_FOLDER, locateHubs } from "../../hub/locate.ts";
import { PERMISSIONS_FILE } from "../../hub/permissions.ts";
import { secretsFile } from "../../hub/secrets.ts";
import { SETTINGS_FILES } from "../../hub/settings-file.ts";
import { teamPaths } from "../../hub/team/pins.ts";
import { scriptsOf, trustFile } from "../../hub/trust.ts";
import { watchChangeTimes } from "../../system/change-times.ts";
import type { Host } from "../../system/host.ts";
import { pathsInFolder } from "../../system/looking.ts";
import { ancestors } from "../../system/paths.ts";
import { unique } from "../../system/values.ts";
import { filesReadFor, projectFolder } from "../launch.ts";
import { type Roster, rosterOf, type RosterOptions } from "../roster.ts";

/** A roster that is read again when a file behind it has changed, so that a new deny holds from the next call. */
export class LiveRoster {
  readonly #host: Host;
  readonly #options: RosterOptions;
  #roster: Roster | undefined;
  #hasChanged = () => false;

  constructor(host: Host, options: RosterOptions) {
    this.#host = host;
    this.#options = options;
  }

  /** The same object for as long as nothing has changed. */
  get current(): Roster {
    if (this.#hasChanged()) this.#roster = undefined;
    return (this.#roster ??= this.#read());
  }

  #read(): Roster {
    const host = this.#host;
    const now = Date.now();
    const hubFiles = locateHubs(host, this.#options).flatMap(({ dir }) => {
      const folder = join(dir, FOLDERS.mcp);
      const servers = pathsInFolder(folder);
      return [
        dir,
        folder,
        ...servers,
        ...teamPaths({ dir }),
        ...[...SETTINGS_FILES, PERMISSIONS_FILE, FOLDERS.skill].map((name) => join(dir, name)),
      ];
    });
    const roster = rosterOf(host, this.#options);
    const project = projectFolder(host);
    const paths = unique([
      ...hubFiles,
      ...ancestors(host.cwd).map((folder) => join(folder, HUB_FOLDER)),
      exposedFile(host),
      trustFile(host),
      secretsFile(host),
      ...roster.servers.flatMap((served) => [
        ...scriptsOf(served.server, served.root ?? project),
        ...filesReadFor(host, served),
      ]),
    ]);
    this.#hasChanged = watchChangeTimes(paths, now);
    return roster;
  }
}
