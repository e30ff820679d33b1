import type { Problem } from "../../system/errors.ts";
import type { Fields } from "../../system/values.ts";
import type { Dependency } from "../dependencies.ts";
import type { Site } from "../locate.ts";
import type { KeyPath } from "../schema.ts";

export const SKILL_TYPES = ["python", "node", "subprocess"] as const;
export type SkillType = (typeof SKILL_TYPES)[number];

/** The stable declaration, or the canary laid over it, with the defaults filled in. */
export interface Version {
  version: string;
  /** Its share of the callers. */
  weight: number;
  /** Where its own keys stand in the file. */
  at: KeyPath;
  type: SkillType;
  module?: string;
  /** The module's file, if there is one. */
  entry?: string;
  class?: string;
  command?: string[];
  python?: string;
  dependencies: Dependency[];
  /** JSON Schema of an object. */
  input: Fields;
  /** No `input` was stated, so it is what the signature of `execute` suggests. It informs callers, and refuses nothing. */
  isInputInferred?: true;
  /** Paths as they were typed. */
  permissions: { read: string[]; write: string[]; network: string[] };
  /** Its values may hold references. */
  env: Record<string, string>;
  config: Fields;
  /** Milliseconds, for each attempt. */
  timeout: number;
  requires: { commands: string[]; paths: string[] };
  retries: number;
  concurrency: number;
  /** Whether whole results are kept, or for how many seconds. */
  cache: boolean | number;
  model?: string;
  temperature?: number;
  window?: number;
  examples: Fields[];
}

export interface Callable {
  /** `skill/NAME` */
  id: string;
  name: string;
  site: Site;
  /** The team hub that it comes from. `site` is then that hub's copy. */
  team?: string;
  /** Its declaration, which for a lone Python file is that file. */
  file: string;
  /** Where it starts: its own folder, or else `skills/`. */
  folder: string;
  /** Where its module is looked for, in order. */
  roots: string[];
  description: string;
  tags: string[];
  /** Whether it is among the MCP tools. */
  isServed: boolean;
  /** The stable one first. */
  versions: [Version, ...Version[]];
  /** Its keys as they were stated. */
  stated: Fields;
  /** The files that all this was read from, or would be if they were there. */
  sources: string[];
}

/** One hub's, by name. */
export interface Callables {
  skills: Map<string, Callable>;
  /** Those that cannot be read, with why. Each problem is among `errors` too. */
  broken: Map<string, Problem>;
  errors: Problem[];
  warnings: Problem[];
  /** Every file and folder whose change could change this. */
  sources: string[];
}

/** A skill's name as it is compared: in any letter case, with - and _ alike. */
export const nameKey = (name: string) => name.toLowerCase().replaceAll("_", "-");
