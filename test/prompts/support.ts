import { afterAll } from "vitest";
import type { RunOptions } from "../../src/runtime/runtime.ts";
import { standalone } from "../../src/runtime/standalone.ts";
import { CLI, type Files, Machine } from "../support/machine.ts";

export const under = (folder: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));

export const HUB = "~/.loadout";
export const inPrompts = (files: Files) => under(`${HUB}/prompts`, files);

/** One machine and one runtime for all the tests of a file. */
export function sharedRuntime(files: Files) {
  const m = new Machine(files);
  const host = {
    home: m.home,
    cwd: m.project,
    platform: process.platform,
    env: m.env,
    program: [process.execPath, CLI],
  };
  const { runtime, close } = standalone(host, {});
  afterAll(() => close().finally(() => m.dispose()));
  async function render(name: string, values = {}, options: RunOptions = {}, wishes = {}) {
    const run = runtime.begin("test", options);
    return { ...(await runtime.prompts.render(name, values, run, wishes)), warnings: run.warnings };
  }
  const failure = (...asked: Parameters<typeof render>) =>
    render(...asked).then(
      ({ text }) => Promise.reject(new Error(`it rendered ${text.slice(0, 200)}`)),
      (error) => error,
    );
  return { m, host, runtime, render, failure };
}
