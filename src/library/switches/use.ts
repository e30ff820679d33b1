import type { Narrowing } from "../../hub/locate.ts";
import { asOneStep } from "../../sync/run/transaction.ts";
import { afterProfiles } from "../../sync/switching/choose.ts";
import type { SyncReport } from "../../sync/sync.ts";
import type { Host } from "../../system/host.ts";
import { switchModel, type WakeProxy } from "../providers/switch.ts";
import { type Profile, profilesOf, useProfiles } from "./profiles.ts";
import { hubsToSwitch, type SwitchReport } from "./settings-edit.ts";

export interface UseReport extends SwitchReport, Pick<SyncReport, "routes" | "conflicts" | "warnings"> {
  profiles: Profile[];
}

export const listProfiles = (host: Host, narrowing: Narrowing): Profile[] =>
  hubsToSwitch(host, narrowing).workspaces.flatMap(profilesOf);

/**
 * Puts exactly the named profiles in use, and points the tools at the model that follows from them, as one step of
 * undo. The items reach the tools with the next sync.
 */
export async function switchProfiles(
  host: Host,
  narrowing: Narrowing,
  names: string[],
  wake: WakeProxy,
): Promise<UseReport> {
  const step = asOneStep(host, "use");
  const before = hubsToSwitch(host, narrowing).workspaces;
  const report = await useProfiles(step, narrowing, names);
  const run = afterProfiles(before, report.workspaces);
  const { routes = [], conflicts = [], errors = [], warnings = [] } = run ? await switchModel(step, run, wake) : {};
  return {
    ...report,
    profiles: report.workspaces.flatMap(profilesOf),
    routes,
    conflicts,
    errors: [...report.errors, ...errors],
    warnings: [...report.warnings, ...warnings],
  };
}
