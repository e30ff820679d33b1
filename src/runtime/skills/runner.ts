import { dependencyId } from "../../hub/dependencies.ts";
import { realIfThere } from "../../hub/locate.ts";
import { LoadoutError, type Problem, toProblem } from "../../system/errors.ts";
import { errorFrom, errorJson, RunError } from "../../system/run-errors.ts";
import { type Run, warn } from "../../system/run.ts";
import type { Fields } from "../../system/values.ts";
import { pause } from "../../system/waiting.ts";
import type { Execution, HostSpec, Loaded } from "../hosts/types.ts";
import type { Runtime } from "../runtime.ts";
import type { Edition } from "./edition.ts";
import { Specs } from "./specs.ts";

const FIRST_BACKOFF_MS = 200;
const LONGEST_BACKOFF_MS = 5000;

/** An edition, and whether it runs from a copy of its code since the hub's is broken. */
export interface Choice {
  edition: Edition;
  isKept?: boolean;
}

export interface Work {
  run: Run;
  /** A test is of the files as they stand, and of one attempt: a second could hide a missing fallback. */
  isTest: boolean;
  callbacks(edition: Edition, run: Run): Execution["callback"];
}

function warnOfEdit(run: Run, { skill }: Edition, { path, line, message }: Problem): void {
  const place = line === undefined ? path : `${path}:${line}`;
  warn(run, `${skill.id} keeps its last good version, since an edit broke it: ${place}: ${message}`);
}

function warnOfUnseen(run: Run, { skill, code }: Edition, { files }: Loaded): void {
  const unmatched = files.filter((file) => !code.files.has(file));
  const known = unmatched.length > 0 ? [...code.files.keys()].map(realIfThere) : [];
  const unseen = unmatched.find((file) => !known.includes(realIfThere(file)));
  if (unseen)
    warn(run, `${skill.id} loads ${unseen} by a computed name, so neither reload nor trust sees an edit of it`);
}

const editedFiles = (before: Edition, { code }: Edition) =>
  [...code.files].flatMap(([path, { bytes }]) => (before.code.files.get(path)?.bytes.equals(bytes) ? [] : path));

/** Loads and runs editions, and goes back to the last good one where an edit does not load. */
export class Runner {
  readonly #runtime: Runtime;
  readonly #specs: Specs;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#specs = new Specs(runtime);
  }

  #slot(edition: Edition) {
    return this.#runtime.shared.skills.slotOf(edition);
  }

  /** `problem` is why the hub's files cannot be read, if that is so. An edit is tried out here, as its input may differ. */
  async choose(edition: Edition, problem: Problem | undefined, work: Work): Promise<Choice> {
    if (problem) {
      warnOfEdit(work.run, edition, problem);
      return { edition, isKept: true };
    }
    const slot = this.#slot(edition);
    const good = slot.before(edition);
    if (!good) return { edition };
    const known = slot.recentFailure(edition);
    if (known !== undefined) return this.#goBack(edition, known, work);
    // What the caller's machine lacks is no fault of the edit.
    this.#specs.checkRequirements(edition);
    this.#specs.of(edition);
    try {
      const needed = good.version.dependencies.map(dependencyId);
      for (const dependency of edition.version.dependencies)
        if (!needed.includes(dependencyId(dependency))) this.#runtime.graph.expect(dependency);
      await this.load({ edition }, work, editedFiles(good, edition));
      return { edition };
    } catch (error) {
      if (work.run.signal.aborted || !(error instanceof LoadoutError) || error.name === "LimitError") throw error;
      slot.noteFailure(edition, error);
      return this.#goBack(edition, error, work);
    }
  }

  #goBack(edit: Edition, error: unknown, { run, isTest }: Work): Choice {
    const edition = this.#slot(edit).before(edit);
    if (!edition || isTest) throw error;
    warnOfEdit(run, edition, toProblem(error, edit.skill.file));
    return { edition, isKept: true };
  }

  #specOf({ edition, isKept }: Choice) {
    return isKept ? this.#specs.ofCopy(edition) : this.#specs.of(edition);
  }

  /** Stands for the caller's project and variables. It is a hash, since they may be secret. */
  settingOf(edition: Edition): string {
    return this.#specs.of(edition).key;
  }

  variablesOf = (edition: Edition) => this.#specs.of(edition).spec.env;

  /** Has a process up. */
  async load(choice: Choice, work: Work, edited?: string[]): Promise<Loaded> {
    const { edition, isKept } = choice;
    const { skill, version } = edition;
    this.#specs.checkRequirements(edition);
    if (version.module !== undefined && !version.entry)
      throw new RunError("MissingDependencyError", `the module ${version.module} of ${skill.id} does not exist`, {
        path: skill.file,
        hint: `It is looked for in ${skill.roots.join(", then in ")}.`,
      });
    const { spec, key } = this.#specOf(choice);
    const { host, shared } = this.#runtime;
    const callback = work.callbacks(edition, work.run);
    const loaded = await shared.hosts.load(host, spec, work.run, { config: version.config, callback, edited });
    const slot = this.#slot(edition);
    slot.noteLoaded(key, spec);
    if (isKept) slot.keepOnly(spec.revision);
    // A subprocess has no handshake, so only an answer shows that it works.
    else if (version.type !== "subprocess") slot.promote(edition);
    if (!isKept) warnOfUnseen(work.run, edition, loaded);
    return loaded;
  }

  async #ready(choice: Choice, work: Work): Promise<HostSpec> {
    const { skill, version } = choice.edition;
    this.#specs.checkRequirements(choice.edition);
    const { spec, key } = this.#specOf(choice);
    if (version.dependencies.length > 0) await this.#runtime.graph.ready(skill.id, version.dependencies, work.run);
    if (!this.#slot(choice.edition).hasLoaded(key)) await this.load(choice, work);
    return spec;
  }

  /** One attempt. `ran` is the choice that answered. */
  async #attempt(choice: Choice, input: Fields, work: Work): Promise<{ result: unknown; ran: Choice }> {
    const { edition, isKept } = choice;
    const { run } = work;
    const { config, timeout, type } = edition.version;
    const { host, shared } = this.#runtime;
    const slot = this.#slot(edition);
    const spec = await this.#ready(choice, work);
    const isOnTrial = type === "subprocess" && !isKept && slot.good?.revision !== edition.revision;
    try {
      const callback = work.callbacks(edition, run);
      const result = await shared.hosts.execute(host, spec, { input, config, timeout, run, callback });
      if (isOnTrial) slot.promote(edition);
      return { result, ran: choice };
    } catch (error) {
      const hasEnded = error instanceof RunError && error.data?.ended === true;
      if (!isOnTrial || !hasEnded || run.signal.aborted) throw error;
      return this.#attempt(this.#goBack(edition, error, work), input, work);
    }
  }

  /** Tries again after a transient error. `again` looks at the skill anew, since it may have changed by then. */
  async execute(choice: Choice, input: Fields, work: Work, again: () => Promise<Choice>) {
    const { run } = work;
    for (let attempts = 1, now = choice; ; attempts += 1, now = await again()) {
      if (attempts > 1) run.span.fields.attempts = attempts;
      try {
        return await this.#attempt(now, input, work);
      } catch (error) {
        if (!(error instanceof RunError && error.transient) || work.isTest || run.signal.aborted) throw error;
        // A skill that called this one would otherwise repeat all its attempts.
        if (attempts > now.edition.version.retries) throw attempts > 1 ? lasting(error) : error;
        warn(run, `${now.edition.skill.id} was run again after ${error.name}`);
        const wait = Math.min(FIRST_BACKOFF_MS * 2 ** (attempts - 1), LONGEST_BACKOFF_MS) * (1 + Math.random() / 4);
        await pause(wait, run.signal);
      }
    }
  }
}

const lasting = (error: RunError) => errorFrom({ ...errorJson(error), transient: false });
