import type { RunOptions, Runtime } from "../../src/runtime/runtime.ts";
import { suiteRuntimeOn } from "../runtime/support.ts";
import type { Files, Machine } from "../support/machine.ts";

export const SKILLS = "~/.loadout/skills";
export const SETTINGS = "~/.loadout/loadout.yaml";
/** The sandbox has tests of its own, and takes a while to start. */
export const UNBOXED = "runtime: { sandbox: off }\n";

export const inFolder = (folder: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));

/** A Python skill whose `execute` has these lines, and its input as `given`. */
export const python = (body: string, head = "") =>
  `import os\nfrom loadout import *\n${head}\n\nclass Main(Skill):\n    calls = 0\n\n    def execute(self, **given):\n        self.calls += 1\n${body.replace(/^/gm, "        ")}\n`;

/** The files of a skill in a folder of its own. */
export const skill = (name: string, keys: string, body: string, hub = SKILLS): Files =>
  inFolder(`${hub}/${name}`, { "skill.yaml": keys, "main.py": python(body) });

export function callerOf(runtime: Runtime) {
  async function call(name: string, input = {}, options: RunOptions = {}) {
    const run = runtime.begin("test", options);
    return { ...(await runtime.skills.call(name, input, run)), warnings: run.warnings } as any;
  }
  const result = async (...asked: Parameters<typeof call>) => (await call(...asked)).result;
  const failure = (...asked: Parameters<typeof call>) =>
    call(...asked).then(
      (called) => Promise.reject(new Error(`it answered ${JSON.stringify(called)}`)),
      (error) => ({ ...error.details, name: error.name, message: error.message, data: error.data }),
    );
  return { runtime, call, result, failure };
}

export const callerOn = (m: Machine) => callerOf(suiteRuntimeOn(m));
