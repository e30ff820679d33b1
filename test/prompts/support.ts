import type { RunOptions } from "../../src/runtime/runtime.ts";
import { inFolder } from "../callables/support.ts";
import { suiteRuntimeOn } from "../runtime/support.ts";
import { type Files, Machine } from "../support/machine.ts";

export const HUB = "~/.loadout";
export const inPrompts = (files: Files) => inFolder(`${HUB}/prompts`, files);

/** One machine and one runtime for all the tests of a file. */
export function sharedRuntime(files: Files) {
  const m = new Machine(files);
  const runtime = suiteRuntimeOn(m);
  async function render(name: string, values = {}, options: RunOptions = {}, wishes = {}) {
    const run = runtime.begin("test", options);
    return { ...(await runtime.prompts.render(name, values, run, wishes)), warnings: run.warnings };
  }
  const failure = (...asked: Parameters<typeof render>) =>
    render(...asked).then(
      ({ text }) => Promise.reject(new Error(`it rendered ${text.slice(0, 200)}`)),
      (error) => error,
    );
  return { m, host: runtime.host, runtime, render, failure };
}
