import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { runAgent } from "../agent/harness.ts";
import { skillListing } from "../runtime/listings.ts";
import { OPERATIONS } from "../runtime/operations.ts";
import type { Runtime as Inner } from "../runtime/runtime.ts";
import { ConfigError } from "../runtime/sdk/errors.ts";
import { standalone } from "../runtime/standalone.ts";
import { withoutSessionValues } from "../system/displaced-variables.ts";
import type { Host } from "../system/host.ts";
import { asExported, valueOrThrow, withExportedErrors } from "./thrown.ts";
import type { OpenOptions, Runtime, SkillResult } from "./types.ts";

function hostFor({ cwd = ".", env = withoutSessionValues(process.env) }: OpenOptions): Host {
  const { platform, execPath } = process;
  const home = env[platform === "win32" ? "USERPROFILE" : "HOME"] || homedir();
  return { home, cwd: resolve(cwd), platform, env: { ...env }, program: [execPath, join(__dirname, "loadout.cjs")] };
}

function start(options: OpenOptions) {
  try {
    return standalone(hostFor(options), { config: options.config }, (line) =>
      process.emitWarning(line, "LoadoutWarning"),
    );
  } catch (error) {
    throw asExported(error);
  }
}

export function open(options: OpenOptions): Runtime {
  const { runtime, close } = start(options);
  let closed: Promise<void> | undefined;
  const use = <T>(work: (inner: Inner) => Promise<T>) =>
    closed ? Promise.reject(new ConfigError("this runtime is closed")) : withExportedErrors(() => work(runtime));
  return {
    callSkill: async <T>(name: string, input = {}, run = {}) =>
      valueOrThrow(await use((inner) => OPERATIONS.callSkill(inner, { ...run, name, input })), run) as SkillResult<T>,
    renderPrompt: async (name, data, run = {}) =>
      valueOrThrow(await use((inner) => OPERATIONS.renderPrompt(inner, { ...run, name, data })), run),
    runAgent: async (task, given = {}) => {
      const outcome = await use((inner) => runAgent(inner, task, given));
      return outcome.stop_reason === "error" ? valueOrThrow({ ...outcome, error: outcome.error! }, {}) : outcome;
    },
    countTokens: (what) => use((inner) => inner.models.count({ ...what })),
    listSkills: () => use(skillListing),
    health: async () => valueOrThrow(await use((inner) => OPERATIONS.health(inner, {})), {}),
    close: () => (closed ??= close()),
  };
}
