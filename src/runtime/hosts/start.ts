import { toProblem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { follow } from "../../system/looking.ts";
import { isWithin } from "../../system/paths.ts";
import type { Run } from "../../system/run.ts";
import { RunError } from "../../system/run-errors.ts";
import { unique } from "../../system/values.ts";
import { startConfined } from "../sandbox/sandbox.ts";
import { SkillProcess } from "./process.ts";
import { launchOf, moduleOf } from "./program.ts";
import type { Execution, HostSpec, Loaded, Preparation } from "./types.ts";

/** A call's own timeout starts afterwards, so that a large import does not use it up. */
const START_MS = 30_000;

export async function startProcess(host: Host, spec: HostSpec): Promise<SkillProcess> {
  try {
    const { program, readable } = await launchOf(host, spec);
    return new SkillProcess(host, spec, await startConfined(host, spec, program, readable));
  } catch (cause) {
    if (cause instanceof RunError) throw cause;
    const { message, hint } = toProblem(cause, spec.file);
    const where = (cause as NodeJS.ErrnoException).path ?? spec.folder;
    throw new RunError("ConfigError", `${spec.item} cannot start: ${where}: ${message}`, {
      path: spec.file,
      hint,
      cause,
    });
  }
}

/** With nobody to ask, a client is checked when it is used. */
const outsideCalls: Execution["callback"] = async (method) => {
  if (method === "client.open") return {};
  throw new RunError("InvalidInputError", `${method} works only during a call`);
};

export async function loadSkill(process: SkillProcess, spec: HostSpec, run: Run, given?: Preparation): Promise<Loaded> {
  const { rules, warnings } = process.started;
  const loaded = { files: [], isSandboxed: rules !== undefined, warnings, pid: process.pid };
  if (spec.type === "subprocess") return loaded;
  // Node knows a module by its real path.
  const roots = spec.roots.map((root) => follow(root));
  const edited = given?.edited?.map((path) => follow(path));
  const params = { roots, file: follow(moduleOf(spec)), class: spec.class, config: given?.config, edited };
  const asking = { run, timeout: START_MS, callback: given ? given.callback.bind(given) : outsideCalls };
  const { files } = (await process.ask("load", params, asking)) as { files: string[] };
  const asGiven = (file: string) => {
    const at = roots.findIndex((root) => isWithin(root, file));
    return at < 0 ? [] : spec.roots[at]! + file.slice(roots[at]!.length);
  };
  return { ...loaded, files: unique(files.flatMap(asGiven)) };
}
