import { existsSync } from "node:fs";
import { join, parse } from "node:path";
import { codeOf, type Survey } from "../../hub/callables/code.ts";
import { DECLARATION_FILE } from "../../hub/callables/files.ts";
import { type Listed, type SkillRoster, skillRoster } from "../../hub/callables/roster.ts";
import { type Callable, nameKey } from "../../hub/callables/types.ts";
import { FOLDERS } from "../../hub/items.ts";
import type { Site } from "../../hub/locate.ts";
import { didYouMean } from "../../hub/schema.ts";
import { SETTINGS_FILES, settingsPath } from "../../hub/settings-file.ts";
import { teamPaths } from "../../hub/team/pins.ts";
import { isApproved, trustFile } from "../../hub/trust.ts";
import { watchChangeTimes } from "../../system/change-times.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { RunError } from "../../system/run-errors.ts";
import { unique } from "../../system/values.ts";
import type { Setting } from "../types.ts";
import { type Edition, editionsOf } from "./edition.ts";

/** A call looks at its own skill's files. Another file that comes to declare the same name is seen within this time. */
const LOOK_AT_ALL_MS = 1000;

/** A skill that can be called. */
export interface Standing {
  skill: Callable;
  editions: Edition[];
  isTrusted: boolean;
  /** Why its files cannot be read, so that the editions are the last good ones. */
  problem?: Problem;
}

interface Known {
  standing: Standing;
  isRedeclared(): boolean;
  hasChanged(): boolean;
}

const unusable = (name: string, { message, ...place }: Problem) =>
  new RunError("ConfigError", `skill/${name} cannot be used: ${message}`, place);

/** The hubs' skills as their files now stand, at the cost of a few `stat`s for a call. */
export class LiveSkills {
  readonly #setting: Setting;
  readonly #known = new Map<string, Known>();
  #read: { roster: SkillRoster; at: number; hasChanged(): boolean } | undefined;
  #checkedAt = 0;

  constructor(setting: Setting) {
    this.#setting = setting;
  }

  roster(isStale = false): SkillRoster {
    if (isStale || this.#read?.hasChanged() !== false) {
      const { host, sites, names } = this.#setting;
      const at = Date.now();
      const roster = skillRoster(host, sites, names);
      this.#read = { roster, at, hasChanged: watchChangeTimes(roster.sources, at) };
      this.#known.clear();
    }
    this.#checkedAt = Date.now();
    return this.#read.roster;
  }

  /** Throws for one that is unknown, off or broken. */
  standing(name: string): Standing {
    const key = nameKey(name.replace(/^skill(?::\/)?\//i, ""));
    const isStale = this.#known.get(key)?.isRedeclared();
    if (isStale !== false || Date.now() - this.#checkedAt > LOOK_AT_ALL_MS) this.roster(isStale);
    const { roster } = this.#read!;
    const listed = roster.byKey.get(key) ?? this.#vanished(key, roster);
    if (listed && !listed.withheld) return this.standingOf(listed);
    if (listed) {
      const hint = `See skill/${listed.name} under \`items\`, or run \`loadout enable skill/${listed.name}\`.`;
      const path = settingsPath(listed.site);
      throw new RunError("NotFoundError", `skill/${listed.name} ${listed.withheld}`, { path, hint });
    }
    const unread = roster.errors.find(({ path }) => nameKey(parse(path).name) === key);
    if (unread) throw unusable(name, unread);
    const names = [...roster.byKey.values()].map((one) => one.name);
    const hint =
      this.#aboutLoneFile(name, roster) ??
      didYouMean(name, names, "A skill.yaml makes a skill callable. `loadout skill list` shows those that are.");
    throw new RunError("NotFoundError", `there is no callable skill named "${name}"`, { hint });
  }

  #aboutLoneFile(name: string, { byKey, sources }: SkillRoster): string | undefined {
    const file = sources.find((path) => path.endsWith(".py") && nameKey(parse(path).name) === nameKey(name));
    if (!file) return undefined;
    const owner = [...byKey.values()].find(({ skill }) => skill?.versions.some(({ entry }) => entry === file));
    return owner
      ? `${file} is the module of skill/${owner.name}, and so no skill by itself.`
      : `${file} needs one class that has \`execute\` and a base whose name ends in Skill, or else a declaration.`;
  }

  /** For one of the roster that was just asked for. */
  standingOf(listed: Listed, survey?: Survey): Standing {
    const key = nameKey(listed.name);
    const known = this.#known.get(key);
    if (known?.hasChanged() === false) return known.standing;
    const { host, sites } = this.#setting;
    const { skill, site, name } = listed;
    const readAt = Date.now();
    const problems = listed.problem ? [listed.problem] : [];
    const editions = skill && attempt(problems, skill.file, () => editionsOf(skill, survey));
    if (!skill || !editions) return this.#lastGood(listed, problems[0]!);
    const standing = { skill, editions, isTrusted: this.#isTrusted(editions[0]!) };
    const places = sites.flatMap(({ dir }) =>
      [...SETTINGS_FILES, FOLDERS.skill, join(FOLDERS.skill, name, DECLARATION_FILE)].map((path) => join(dir, path)),
    );
    const declaring = unique([...places, ...sites.flatMap(teamPaths), ...skill.sources]);
    const others = editions[0]!.code.sources.filter((path) => !declaring.includes(path));
    this.#known.set(key, {
      standing,
      isRedeclared: watchChangeTimes(declaring, this.#read!.at),
      hasChanged: watchChangeTimes(this.needsTrust(site) ? [...others, trustFile(host)] : others, readAt),
    });
    return standing;
  }

  needsTrust({ root }: Site): boolean {
    return root !== undefined && this.#setting.narrowing.config === undefined;
  }

  #isTrusted({ skill, approval }: Edition): boolean {
    return !this.needsTrust(skill.site) || isApproved(this.#setting.host, approval);
  }

  /** An edit can leave a file in which the skill is not to be made out at all. */
  #vanished(key: string, { byKey, errors, switched }: SkillRoster): Listed | undefined {
    const [good] = this.#setting.sites.toReversed().flatMap((site) => this.#setting.shared.skills.lastGood(site, key));
    if (!good || !existsSync(good.skill.file)) return undefined;
    const { name, site, file } = good.skill;
    const isTaken = [...byKey.values()].some(({ skill }) => skill?.sources.includes(file));
    const lone =
      file.endsWith(".py") && !isTaken ? { path: file, message: "it holds no single Skill class" } : undefined;
    const problem = errors.find(({ path }) => path === file) ?? lone;
    return problem && { ...switched(site, name), problem };
  }

  #lastGood({ site, name }: Listed, problem: Problem): Standing {
    const editions = this.#setting.shared.skills.lastGood(site, name);
    const [good] = editions;
    // A project's code may have changed along with its declaration, and then nobody has approved what lies there.
    const isAsApproved = (one: Edition) =>
      !this.needsTrust(site) ||
      (this.#isTrusted(one) && attempt([], site.dir, () => codeOf(one.skill))?.hash === one.code.hash);
    if (!good || !isAsApproved(good)) throw unusable(name, problem);
    return { skill: good.skill, editions: editions.filter(isAsApproved), isTrusted: true, problem };
  }
}
