import { type Code, codeOf, skillApproval, type Survey } from "../../hub/callables/code.ts";
import type { Callable, Version } from "../../hub/callables/types.ts";
import type { Approval } from "../../hub/trust.ts";
import { valueHash } from "../../system/hash.ts";
import type { Fields } from "../../system/values.ts";
import { inputChecker } from "./input.ts";

/** One version of a skill, with its code, as its files stood at one moment. It is the same for every caller. */
export interface Edition {
  skill: Callable;
  version: Version;
  /** 0 for the stable version, and 1 for the canary. */
  index: number;
  code: Code;
  /** Changes with its declaration and with its code. */
  revision: string;
  approval: Approval;
  checkInput: (input: unknown) => Fields;
}

export function editionsOf(skill: Callable, survey?: Survey): Edition[] {
  const code = codeOf(skill, survey);
  const approval = skillApproval(skill, code);
  return skill.versions.map((version, index) => {
    const revision = valueHash([skill.folder, skill.id, version, code.hash]);
    const checkInput = inputChecker(skill, version.isInputInferred ? { type: "object" } : version.input);
    return { skill, version, index, code, revision, approval, checkInput };
  });
}
