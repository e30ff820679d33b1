import { exposedTokens } from "../../sync/switching/exposure.ts";
import { overridesOf } from "../../sync/switching/overrides.ts";
import { previewSwitch, runSwitch, type SwitchRun } from "../../sync/switching/run.ts";
import type { SyncReport } from "../../sync/sync.ts";
import { type Host, withVariables } from "../../system/host.ts";

/** Has the model proxy serve this host's hub. It is `wakeProxy` of the server, which lies above this layer. */
export type WakeProxy = (host: Host) => Promise<unknown>;

/** Carries out a run of `usingModel` or `resetting`. The proxy is woken first, since it may have to take another port. */
export async function switchModel(host: Host, run: SwitchRun, wake: WakeProxy, isDry = false): Promise<SyncReport> {
  const planned = previewSwitch(host, run);
  const needsProxy = run.command !== "provider reset" && planned.routes.some(({ route }) => route === "proxy");
  if (needsProxy && !isDry) await wake(withVariables(host, { LOADOUT_HOME: run.site.dir }));
  const report = isDry ? planned : await runSwitch(host, run);
  return {
    ...report,
    warnings: [...report.warnings, ...report.plans.flatMap(overridesOf), ...exposedTokens(host, report.changes)],
  };
}
