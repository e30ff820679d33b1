import type { Narrowing, Site } from "../../hub/locate.ts";
import type { RuntimePolicy } from "../../hub/runtime-policy.ts";
import type { Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import type { ErrorJson } from "../../system/run-errors.ts";
import type { Run } from "../../system/run.ts";
import type { Fields } from "../../system/values.ts";
import type { Fitting, FitWish, Rendered } from "../types.ts";
import type { Engine } from "./engine.ts";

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

/** The prompts of the hubs, as their files now stand. */
export class Prompts {
  constructor(readonly options: PromptsOptions) {}
  async list(): Promise<{ prompts: PromptSummary[]; errors: Problem[] }> {
    return { prompts: [], errors: [] };
  }
  /** `over` wins over the declaration, which wins over `defaults`. It is a step `prompt/NAME` "render", with its `version`. */
  async render(
    _name: string,
    _values: Fields,
    _run: Run,
    _wishes: { over?: FitWish; defaults?: FitWish } = {},
  ): Promise<Rendered> {
    throw new Error("to be built");
  }
}
