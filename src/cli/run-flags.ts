import type { RunOptions } from "../runtime/runtime.ts";
import { Injection } from "../system/injection.ts";

export interface RunFlags {
  injectFailure?: string[];
  seed?: number;
  caller?: string;
}

export function runOptions({ injectFailure: inject, seed, caller }: RunFlags, env: NodeJS.ProcessEnv): RunOptions {
  // A slip is wrong usage, and should not start a daemon.
  void new Injection(inject, seed);
  return { inject, seed, caller, traceparent: env.TRACEPARENT };
}
