import { existsSync } from "node:fs";
import { join } from "node:path";
import { projectAt, type Site } from "../hub/locate.ts";
import { attempt, type Problem } from "../system/errors.ts";
import { type Host, stateFolder } from "../system/host.ts";
import { readStored, writePrivate } from "../system/stored.ts";
import { unique } from "../system/values.ts";
import { hubStateFolders } from "./hub-state.ts";

const VERSION = 1;

/** It stands beside this machine's copy of a project's ledger, for as long as Loadout owns anything there. */
export const projectFile = (stateDir: string) => join(stateDir, "project.json");

export const rememberedRoot = (stateDir: string) =>
  readStored<{ root: string }>(projectFile(stateDir), VERSION, ({ root }) => typeof root === "string")?.root;

export function rememberRoot(stateDir: string, root: string): void {
  if (rememberedRoot(stateDir) !== root)
    writePrivate(projectFile(stateDir), JSON.stringify({ version: VERSION, root }));
}

/** Every project that this machine has synced, and that still has its hub. */
export function knownProjects(host: Host, errors: Problem[], warnings: Problem[]): Site[] {
  const folders = hubStateFolders(stateFolder(host));
  const roots = folders.flatMap((folder) => attempt(errors, folder, () => rememberedRoot(folder)) ?? []);
  return unique(roots)
    .sort()
    .map(projectAt)
    .filter(({ dir, root }) => {
      if (existsSync(dir)) return true;
      const hint = "If it has moved, run `loadout sync` in its new place.";
      warnings.push({ path: root!, message: "this project was synced before, and has no hub now; skipped", hint });
      return false;
    });
}
