import type { Survey } from "../../hub/callables/code.ts";
import { nameKey } from "../../hub/callables/types.ts";
import { getsCanary } from "../../hub/canary.ts";
import { whyWithheld } from "../../hub/switches.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { valueHash } from "../../system/hash.ts";
import { LIMITS } from "../../system/limits.ts";
import { RunError } from "../../system/run-errors.ts";
import { type Run, step } from "../../system/run.ts";
import { type Fields, unique } from "../../system/values.ts";
import type { Loaded } from "../hosts/types.ts";
import type { Runtime } from "../runtime.ts";
import type { SkillSummary } from "../types.ts";
import type { Cache } from "./cache.ts";
import { callbacksFor } from "./callbacks.ts";
import type { Edition } from "./edition.ts";
import { likenessOf } from "./likeness.ts";
import { LiveSkills, type Standing } from "./live.ts";
import { cachedResult } from "./results.ts";
import { type Choice, Runner, type Work } from "./runner.ts";

export interface Called {
  result: unknown;
  version: string;
  cached: boolean;
}

/** How a call differs from an ordinary one. */
export interface Conditions {
  /** The skills whose calls led to this one. */
  chain?: string[];
  /** For a test, which has a cache of its own and is not tried again. */
  rehearsal?: { cache: Cache };
  /** Overrides the canary's choice. */
  version?: string;
}

function summaryOf({ skill, isTrusted }: Pick<Standing, "skill" | "isTrusted">): SkillSummary {
  const { name, site, file, description, isServed, versions } = skill;
  const [{ type, input, dependencies }] = versions;
  const shares = versions.map(({ version, weight }) => ({ version, weight }));
  return {
    name,
    scope: site.scope,
    file,
    description,
    type,
    input,
    dependencies,
    isTrusted,
    isServed,
    versions: shares,
  };
}

function editionFor({ skill, editions }: Standing, caller: string, version?: string): Edition {
  const [stable, canary] = editions as [Edition, Edition?];
  const weight = skill.versions[1]?.weight ?? 0;
  const isCanary =
    version === undefined ? weight > 0 && getsCanary(skill.id, caller, weight) : version === canary?.version.version;
  return isCanary && canary ? canary : stable;
}

/** The hubs' callable skills, as their files now stand. */
export class Skills {
  readonly #runtime: Runtime;
  readonly #live: LiveSkills;
  readonly #runner: Runner;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#live = new LiveSkills(runtime);
    this.#runner = new Runner(runtime);
  }

  /** Those that are on. It starts nothing. `broken` has those that cannot be read, by name. */
  list(targets: string[] = []): { skills: SkillSummary[]; broken: Map<string, Problem>; errors: Problem[] } {
    const { byKey, errors } = this.#live.roster();
    const found = { skills: [] as SkillSummary[], broken: new Map<string, Problem>(), errors: [...errors] };
    const survey: Survey = new Map();
    for (const [, listed] of [...byKey].sort(([a], [b]) => (a < b ? -1 : 1))) {
      const { name, site, skill, switches, problem } = listed;
      if (whyWithheld(this.#runtime.host, site, switches, targets)) continue;
      const faults: Problem[] = [];
      // Only trust needs a skill's code to be read.
      const isPlain = skill && !this.#live.needsTrust(site);
      const standing = isPlain
        ? { skill, isTrusted: true }
        : attempt(faults, site.dir, () => this.#live.standingOf(listed, survey));
      if (standing) found.skills.push(summaryOf(standing));
      else found.broken.set(name, problem ?? faults[0]!);
      if (!problem) found.errors.push(...faults);
    }
    return found;
  }

  /** In any letter case, with - and _ alike. Throws for one that is unknown, off or broken. */
  find(name: string): SkillSummary {
    return summaryOf(this.#live.standing(name));
  }

  /** The same, and it throws for one that is not trusted too. */
  trusted(name: string): Standing {
    const standing = this.#live.standing(name);
    if (standing.isTrusted) return standing;
    const { id, file, site } = standing.skill;
    throw new RunError("PermissionDeniedError", `${id} comes from this project, and is not trusted as it now stands`, {
      path: file,
      hint: `Read it, then run \`loadout trust\` in ${site.root}.`,
    });
  }

  /** `entryOf` says what a key stands for, in terms that are the same on every machine. */
  #cacheOf(edition: Edition, entryOf: (key: string) => unknown): Cache {
    const { cache, redisCache } = this.#runtime.shared.skills;
    const likeness = redisCache && likenessOf(this.#runtime, edition, this.#runner.variablesOf);
    return redisCache && likeness ? redisCache.view((key) => valueHash([likeness, entryOf(key)])) : cache;
  }

  #work(run: Run, { chain = [], rehearsal }: Conditions): Work {
    const callbacks: Work["callbacks"] = (edition, within) => {
      const conditions = { chain: [...chain, edition.skill.id], rehearsal };
      const callSkill = async (name: string, input: Fields, nested: Run) =>
        (await this.call(name, input, nested, conditions)).result;
      const cache = () => rehearsal?.cache ?? this.#cacheOf(edition, (key) => ({ key }));
      return callbacksFor({ runtime: this.#runtime, edition, cache, callSkill }, within);
    };
    return { run, callbacks, isTest: rehearsal !== undefined };
  }

  /** Checks its trust, commands and paths, and has a process up. It does not look at its dependencies, and is quick when warm. */
  async start(name: string, run: Run): Promise<Loaded> {
    const standing = this.trusted(name);
    // Its own warnings belong on its line of the health report, and in the run too.
    const work = this.#work({ ...run, warnings: [] }, {});
    const choice = await this.#runner.choose(editionFor(standing, run.caller), standing.problem, work);
    const loaded = await this.#runner.load(choice, work);
    run.warnings.push(...work.run.warnings.filter((warning) => !run.warnings.includes(warning)));
    return { ...loaded, warnings: unique([...loaded.warnings, ...work.run.warnings]) };
  }

  /** A governed call. It is a step `skill/NAME` "call", with its `version`. */
  async call(name: string, input: Fields, run: Run, conditions: Conditions = {}): Promise<Called> {
    const standing = this.trusted(name);
    const { id } = standing.skill;
    refuseEndless([...(conditions.chain ?? []), id]);
    return step(run, id, "call", async (own) => {
      const work = this.#work(own, conditions);
      const choose = (now: Standing) => {
        const edition = editionFor(now, run.caller, conditions.version);
        own.span.fields.version = edition.version.version;
        return this.#runner.choose(edition, now.problem, work);
      };
      if (run.injection.isActive) own.span.fields.injected = true;
      const choice = await choose(standing);
      return this.#answer(choice, input, work, () => choose(this.trusted(name)));
    });
  }

  async #answer(choice: Choice, given: Fields, work: Work, again: () => Promise<Choice>): Promise<Called> {
    const { edition } = choice;
    const { span, injection, signal } = work.run;
    const { cache } = edition.version;
    let version = (span.fields.version = edition.version.version);
    signal.throwIfAborted();
    const input = edition.checkInput(given);
    const execute = async () => {
      const { result, ran } = await this.#runner.execute(choice, input, work, again);
      version = span.fields.version = ran.edition.version.version;
      return { result, mayKeep: ran.edition.revision === edition.revision };
    };
    const policy = cache === false || injection.isActive ? undefined : this.#runtime.policy();
    const seconds = policy?.enable_cache ? (cache === true ? policy.cache_ttl : Number(cache)) : 0;
    if (seconds === 0) return { result: (await execute()).result, version, cached: false };
    // The revision covers the version's name and its config.
    const setting = this.#runner.settingOf(edition);
    const kept = this.#cacheOf(edition, () => ({ input }));
    const wish = { cache: kept, edition, given: [input, setting], seconds, run: work.run };
    const { result, cached } = await cachedResult(this.#runtime.shared.skills, wish, execute);
    if (cached) span.fields.cached = true;
    return { result, version, cached };
  }
}

/** A cycle is caught before anything starts, unless a canary closes it. */
function refuseEndless(chain: string[]): void {
  const data = { chain };
  if (chain.length > 1 && new Set(chain.map(nameKey)).size < chain.length)
    throw new RunError("DependencyNotReadyError", `these skills form a cycle: ${chain.join(" -> ")}`, { data });
  if (chain.length > LIMITS.skillDepth)
    throw new RunError("LimitError", `skills call each other more than ${LIMITS.skillDepth} deep`, { data });
}
