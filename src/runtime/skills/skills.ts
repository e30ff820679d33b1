import type { Problem } from "../../system/errors.ts";
import type { Run } from "../../system/run.ts";
import type { Fields } from "../../system/values.ts";
import type { Loaded } from "../hosts/types.ts";
import type { Runtime } from "../runtime.ts";
import type { SkillSummary } from "../types.ts";

export interface Called {
  result: unknown;
  version: string;
  cached: boolean;
}

/** The hubs' callable skills, as their files now stand. */
export class Skills {
  constructor(readonly runtime: Runtime) {}
  /** Those that are on. It starts nothing. `broken` has those that cannot be read, by name. */
  list(_targets?: string[]): { skills: SkillSummary[]; broken: Map<string, Problem>; errors: Problem[] } {
    return { skills: [], broken: new Map(), errors: [] };
  }
  /** In any letter case, with - and _ alike. Throws for one that is unknown, off or broken. */
  find(_name: string): SkillSummary {
    throw new Error("to be built");
  }
  /** Checks its trust, commands and paths, and has a process up. It does not look at its dependencies, and is quick when warm. */
  async start(_name: string, _run: Run): Promise<Loaded> {
    throw new Error("to be built");
  }
  /** A governed call. It is a step `skill/NAME` "call", with its `version`. */
  async call(_name: string, _input: Fields, _run: Run): Promise<Called> {
    throw new Error("to be built");
  }
}
