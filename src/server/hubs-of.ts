import { locateHubs, type Narrowing } from "../hub/locate.ts";
import type { Host } from "../system/host.ts";
import { RunError } from "../system/run-errors.ts";

/** `scope` narrows, and cannot widen what `--config` has fixed. */
export function hubsOf({ host, global, project, config }: Narrowing & { host: Host }, scope: string | null): Narrowing {
  if (scope !== null && scope !== "user" && scope !== "project")
    throw new RunError("InvalidInputError", "scope should be user or project");
  if (scope === null) return { global, project, config };
  const isLeftOut =
    config === undefined ? (scope === "user" ? project : global) : locateHubs(host, { config })[0]!.scope !== scope;
  if (isLeftOut) throw new RunError("PermissionDeniedError", `Loadout was started without the ${scope} hub`);
  if (config !== undefined) return { config };
  return scope === "user" ? { global: true } : { project: true };
}
