import { exposureOf } from "../../hub/exposure.ts";
import { isOn } from "../../hub/switches.ts";
import { launcherForBoth, launcherTask } from "../../sync/launcher.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { findCommand } from "../../system/which.ts";
import type { Finding } from "../lint/finding.ts";

/** The gateway's entry and the generated skills run Loadout, which the tools must be able to start. */
export function checkGateway(workspace: Workspace): Finding[] {
  const { host, hub, site, ledger } = workspace;
  const item = [...hub.items.values()].find((one) => isOn(hub, one.id) && exposureOf(hub, one) !== "direct");
  if (!item || ledger.byItem.size === 0) return [];
  const isUsable = site.root
    ? findCommand(host, launcherForBoth(host, site, []).command)
    : launcherTask(workspace).length === 0;
  const [fault, hint] = site.root
    ? ["`loadout` is not on PATH", "Install Loadout where your tools find it."]
    : ["its launcher is missing or out of date", "`loadout sync` writes it."];
  const message = `${item.id} is reached through Loadout, and ${fault}`;
  return isUsable
    ? []
    : [{ severity: "warning", rule: "missing-command", path: item.file, item: item.id, message, hint }];
}
