import type { RunOptions } from "../runtime/runtime.ts";
import { LoadoutError } from "../system/errors.ts";
import { Injection } from "../system/injection.ts";
import { isTooDeep, LIMITS } from "../system/limits.ts";
import { AS_TEXT, quoteLongIntegers } from "../system/long-integers.ts";
import type { Fields } from "../system/values.ts";
import type { Context } from "./commands/context.ts";
import { jsonArgument } from "./json-argument.ts";
import { showProblems } from "./show-problems.ts";

export interface RunFlags {
  injectFailure?: string[];
  seed?: number;
  caller?: string;
}

/** A skill's input or a prompt's values. */
export function valuesArgument({ host, terminal }: Context<unknown>, typed: string): Fields {
  const values = jsonArgument(host, typed, (text) => {
    const exact = quoteLongIntegers(text);
    if (exact !== text) showProblems(terminal, { warnings: [{ path: "", message: `the JSON has ${AS_TEXT}` }] });
    return exact;
  });
  if (isTooDeep(values))
    throw new LoadoutError("limit", `the JSON is nested more than ${LIMITS.valueDepth} levels deep`);
  return values;
}

export function runOptions({ injectFailure: inject, seed, caller }: RunFlags, env: NodeJS.ProcessEnv): RunOptions {
  // A slip is wrong usage, and should not start a daemon.
  void new Injection(inject, seed);
  return { inject, seed, caller, traceparent: env.TRACEPARENT };
}
