import { join, relative, sep } from "node:path";
import { FOLDERS } from "../../hub/items.ts";
import { HUB_FOLDER, userSite } from "../../hub/locate.ts";
import { PERMISSIONS_FILE } from "../../hub/permissions.ts";
import { CC_SWITCH_FILE, SETTINGS_FILE } from "../../hub/settings-file.ts";
import { isEnvFile } from "../../hub/skills.ts";
import { isInAny } from "../../runtime/sandbox/access.ts";
import type { Setting } from "../../runtime/types.ts";
import { stateFolder } from "../../system/host.ts";
import { follow } from "../../system/looking.ts";
import { isWithin } from "../../system/paths.ts";
import { unique } from "../../system/values.ts";

const HUB_ENTRIES = [...Object.values(FOLDERS), PERMISSIONS_FILE, SETTINGS_FILE, CC_SWITCH_FILE];

/** What the real paths of the machine are to one run. */
export class Places {
  readonly home: string;
  readonly cwd: string;
  readonly project: string;
  /** What says how an agent is run. Where a hub is the project itself, that is only its own entries. */
  readonly hubFiles: string[];
  /** The run's saved results, its memory and the skills that it has loaded, which it may always read. */
  readonly own = new Set<string>();
  /** The run is that of a token which is no admin. The project is then not its own, so a read there needs a rule too. */
  readonly isGuest: boolean;
  readonly #state: string;
  /** These can hold keys. */
  readonly #userHubs: string[];

  constructor({ host, project, sites }: Setting, isGuest = false) {
    this.isGuest = isGuest;
    this.home = follow(host.home);
    this.cwd = follow(host.cwd);
    this.project = follow(project);
    this.#state = follow(stateFolder(host));
    const all = [userSite(host), ...sites].map(({ scope, dir }) => ({ scope, dir: follow(dir) }));
    const entriesOf = (dir: string) => (isWithin(dir, this.project) ? HUB_ENTRIES.map((name) => join(dir, name)) : dir);
    this.hubFiles = unique(all.flatMap(({ dir }) => entriesOf(dir)));
    this.#userHubs = all.flatMap(({ scope, dir }) => (scope === "user" && !isWithin(dir, this.project) ? dir : []));
  }

  isOwn = (real: string) => isInAny([...this.own], real) && !isEnvFile(real);

  /** The state folder holds the secrets and the approvals. No rule opens it. */
  isClosed = (real: string) => isWithin(this.#state, real);

  /** A run in the home folder must not make `~/.ssh` a part of its project. */
  isInside(real: string): boolean {
    if (!isWithin(this.project, real) || isInAny(this.#userHubs, real)) return false;
    const holdsHome = isWithin(this.project, this.home) && isWithin(this.home, real);
    return !holdsHome || !/^(?:\.|Library(?:$|\/)|AppData(?:$|\\))/.test(relative(this.home, real));
  }

  /** What is written here is run later, or decides what may be. Only a rule that names the place opens it to the file tools. */
  isGuarded(real: string): boolean {
    const names = (isWithin(this.project, real) ? relative(this.project, real) : real).toLowerCase().split(sep);
    return names.includes(".git") || names.includes(HUB_FOLDER) || isInAny(this.hubFiles, real);
  }
}
