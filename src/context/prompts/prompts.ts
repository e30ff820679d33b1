import { getsCanary } from "../../hub/canary.ts";
import type { Narrowing, Site } from "../../hub/locate.ts";
import type { RuntimePolicy } from "../../hub/runtime-policy.ts";
import { watchChangeTimes } from "../../system/change-times.ts";
import type { Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { type ErrorJson, errorJson, RunError } from "../../system/run-errors.ts";
import { type Run, step, warn } from "../../system/run.ts";
import { defined, type Fields } from "../../system/values.ts";
import { fit } from "../compaction/fit.ts";
import type { Fitting, FitWish, Rendered } from "../types.ts";
import { bareWarning, Catalogue, type Entry, faultsOf, problemError } from "./catalogue.ts";
import type { Engine } from "./engine.ts";
import type { Loaded } from "./load.ts";
import { placed, templateOf, valuesFor, warnOfFigures } from "./template.ts";

export interface PromptsOptions {
  host: Host;
  narrowing: Narrowing;
  sites: Site[];
  engine: Engine;
  policy(): RuntimePolicy;
  fitting(wish: FitWish, run: Run): Promise<Fitting>;
}

export interface PromptSummary {
  name: string;
  scope: Site["scope"];
  file: string;
  description: string;
  parameters: string[];
  model?: string;
  window?: number;
  /** The stable one first. */
  versions: { version: string; weight: number }[];
  warnings: string[];
  /** Why it does not load. */
  error?: ErrorJson;
}

interface Wishes {
  over?: FitWish;
  defaults?: FitWish;
}

const told = ({ path, line, message }: Problem) => placed(path, line, message);

/** The prompts of the hubs, as their files now stand. */
export class Prompts {
  readonly options: PromptsOptions;
  #current: { catalogue: Catalogue; readAt: number; watched: number; hasChanged: () => boolean } | undefined;

  constructor(options: PromptsOptions) {
    this.options = options;
  }

  list(): Promise<{ prompts: PromptSummary[]; errors: Problem[] }> {
    return new Promise((resolve) =>
      resolve(
        this.#reading((catalogue) => ({
          prompts: catalogue.entries.map((entry) => this.#summary(entry)),
          errors: catalogue.errors,
        })),
      ),
    );
  }

  /** `over` wins over the declaration, which wins over `defaults`. It is a step `prompt/NAME` "render", with its `version`. */
  render(typed: string, given: Fields, outer: Run, { over, defaults }: Wishes = {}): Promise<Rendered> {
    const name = typed.replace(/^prompt\//, "");
    return step(outer, `prompt/${name}`, "render", async (run) => {
      const { engine, host } = this.options;
      if (run.injection.isActive) run.span.fields.injected = true;
      const loaded = this.#reading((catalogue) => this.#choose(catalogue, name, given, run));
      const { parameters, model, temperature, context_window: window, max_tokens: maxTokens } = loaded.stated;
      const template = templateOf(engine, host, loaded, valuesFor(name, parameters, given, loaded.optional), run);
      if (run.injection.strikes("token_limit", `prompt/${name}`))
        throw new RunError("TokenLimitExceededError", `prompt/${name} does not fit its window (injected)`);
      const wish: FitWish = {
        ...defined({ ...defaults }),
        ...defined({ model, window, maxTokens }),
        ...defined({ ...over }),
      };
      const fitting = await this.options.fitting(wish, run);
      const fitted = await fit(template, fitting, run);
      warnOfFigures(loaded, template.values, fitted, run);
      Object.assign(run.span.fields, { tokens: fitted.tokens, compactions: fitted.compactions.length });
      const texts = fitted.messages.flatMap(({ parts }) =>
        parts.flatMap((part) => (part.type === "text" ? part.text : [])),
      );
      const behaviour = { model: wish.model, temperature, maxTokens: wish.maxTokens, window: fitting.window };
      const version = run.span.fields.version as string;
      return { ...fitted, name, version, ...behaviour, text: texts.join("\n\n"), template };
    });
  }

  /** Templates are read on first use, so what is to be watched is known only afterwards. */
  #reading<T>(work: (catalogue: Catalogue) => T): T {
    if (!this.#current || this.#current.hasChanged()) {
      const readAt = Date.now();
      this.#current = { readAt, catalogue: new Catalogue(this.options.sites), watched: -1, hasChanged: () => true };
    }
    const current = this.#current;
    try {
      return work(current.catalogue);
    } finally {
      const paths = current.catalogue.shelves.flatMap(({ watched }) => watched);
      if (paths.length !== current.watched) current.hasChanged = watchChangeTimes(paths, current.readAt);
      current.watched = paths.length;
    }
  }

  #memoryKey(name: string, at: number): string {
    return JSON.stringify([name, at, ...this.options.sites.map(({ dir }) => dir)]);
  }

  /** A version as it is now if that is sound, and else as it last was. */
  #version(entry: Entry, at: number): { loaded?: Loaded; fault?: Problem } {
    const { lastGood } = this.options.engine;
    const key = this.#memoryKey(entry.name, at);
    const version = entry.versions[at];
    const fault = version ? faultsOf(version)[0] : entry.broken;
    if (!fault && version && "loaded" in version) lastGood.set(key, version.loaded);
    return { loaded: lastGood.get(key), fault };
  }

  /** A file that can no longer be read still counts as declaring what it did. */
  #find(catalogue: Catalogue, name: string): Entry {
    const file = this.options.engine.lastGood.get(this.#memoryKey(name, 0))?.file;
    const broken = catalogue.errors.find(({ path }) => path === file);
    const entry = broken
      ? { name, site: this.options.sites[0]!, file: broken.path, broken, versions: [] }
      : catalogue.find(name);
    if (!entry) throw catalogue.notFound(name);
    return entry;
  }

  #choose(catalogue: Catalogue, name: string, given: Fields, run: Run, isFallback = false): Loaded {
    const entry = this.#find(catalogue, name);
    const at = getsCanary(`prompt/${name}`, run.caller, entry.versions[1]?.weight ?? 0) ? 1 : 0;
    const version = entry.versions[at];
    const { loaded, fault } = this.#version(entry, at);
    if (!isFallback) run.span.fields.version = (loaded ?? version)?.stated?.version;
    if (loaded) {
      if (fault) warn(run, `prompt/${name} keeps its last good version, since ${told(fault)}`);
      else if (!entry.declaration) warn(run, bareWarning(entry));
      // A file that cannot be read may hold the declaration that should have won.
      if (!fault && (!entry.declaration || entry.site !== catalogue.shelves[0]!.site))
        for (const unread of catalogue.errors) warn(run, told(unread));
      return loaded;
    }
    const error = problemError(entry.broken ? "ConfigError" : "TemplateError", fault!);
    const fallback = version && "fault" in version && !isFallback ? this.options.policy().fallback_prompt : undefined;
    if (fallback === undefined) throw error;
    valuesFor(name, version?.stated?.parameters ?? [], given);
    try {
      const chosen = this.#choose(catalogue, fallback, given, run, true);
      valuesFor(fallback, chosen.stated.parameters, given, chosen.optional);
      warn(run, `the fallback prompt ${fallback} stands in for prompt/${name}, which does not load: ${told(fault!)}`);
      run.span.fields.fallback = fallback;
      return chosen;
    } catch (second) {
      if (!(second instanceof RunError)) throw second;
      warn(run, `the fallback prompt ${fallback} cannot stand in: ${second.message}`);
      throw error;
    }
  }

  #summary(entry: Entry): PromptSummary {
    const { name, site, file, declaration, versions, broken } = entry;
    const states = (broken ? [0] : [...versions.keys()]).map((at) => this.#version(entry, at));
    const stated = versions[0]?.stated;
    const kept = states.flatMap(({ loaded, fault }) =>
      loaded && fault ? `it keeps its last good version, since ${told(fault)}` : [],
    );
    const fault = states.find(({ loaded }) => !loaded)?.fault;
    return {
      name,
      scope: site.scope,
      file,
      description: declaration?.description ?? "",
      parameters: stated?.parameters.map((one) => one.name) ?? [],
      model: stated?.model,
      window: stated?.context_window,
      versions: versions.map((one) => ({ version: one.stated?.version ?? "1", weight: one.weight })),
      warnings: [...kept, ...(declaration || !stated ? [] : [bareWarning(entry)])],
      error: fault && errorJson(problemError(broken ? "ConfigError" : "TemplateError", fault)),
    };
  }
}
