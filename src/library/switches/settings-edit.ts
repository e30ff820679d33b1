import type { Scope } from "../../hub/items.ts";
import { locateHubs, type Narrowing } from "../../hub/locate.ts";
import { isOn, type Member, type Switchable } from "../../hub/switches.ts";
import { switchablesOf } from "../../sync/callables.ts";
import type { Command } from "../../sync/run/history.ts";
import { transact } from "../../sync/run/transaction.ts";
import { settingsEdit } from "../../sync/settings-edit.ts";
import { noHub, openHubs } from "../../sync/sync.ts";
import { Workspace } from "../../sync/workspace.ts";
import type { KeyEdit } from "../../system/edit/config.ts";
import { type Problem, toError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { sameValue } from "../../system/values.ts";

/** An item whose switch now stands otherwise, whether it was named or follows from a profile or a skill. */
export interface Switched {
  item: string;
  scope: Scope;
  enabled: boolean;
  /** Its own lists of tools, if it has any. */
  targets?: string[];
  except?: string[];
}

export interface SwitchReport {
  switched: Switched[];
  errors: Problem[];
  /** The hubs as they are afterwards. */
  workspaces: Workspace[];
}

function differences(old: Workspace, workspace: Workspace): Switched[] {
  const [before, after] = [switchablesOf(old), switchablesOf(workspace)];
  const stateIn = (hub: Switchable<Member>, item: string) => {
    const { targets, except } = hub.settings.items.get(item) ?? {};
    return { enabled: isOn(hub, item), targets: except ? hub.settings.stated.get(item)?.targets : targets, except };
  };
  return [...after.items.keys()].flatMap((item) =>
    sameValue(stateIn(before, item), stateIn(after, item))
      ? []
      : { item, scope: workspace.site.scope, ...stateIn(after, item) },
  );
}

/** The hubs in scope. A switch must not go to one hub merely because the other cannot be read. */
export function hubsToSwitch(host: Host, narrowing: Narrowing): { workspaces: Workspace[]; user?: Workspace } {
  const faults: Problem[] = [];
  const sites = locateHubs(host, narrowing);
  const opened = openHubs(host, sites, narrowing, faults);
  const fault = faults[0] ?? (opened.workspaces.some(({ hub }) => hub.exists) ? undefined : noHub(sites.at(-1)!));
  if (fault) throw toError(fault);
  return opened;
}

/** Edits the `loadout.yaml` of the hubs in scope, in one run. */
export async function editSettings(
  host: Host,
  command: Command,
  narrowing: Narrowing,
  editsFor: (hubs: ReturnType<typeof hubsToSwitch>) => Map<Workspace, KeyEdit[]>,
): Promise<SwitchReport> {
  const { plan, done, errors } = await transact(host, command, () => {
    const opened = hubsToSwitch(host, narrowing);
    const hubs = [...editsFor(opened)].map(([workspace, edits]) => ({
      workspace,
      tasks: settingsEdit(workspace, edits),
    }));
    return { hubs, before: opened.workspaces };
  });
  const workspaces = plan.before.map((old) =>
    done.some(({ store }) => store === old) ? new Workspace(host, old.site) : old,
  );
  return { switched: workspaces.flatMap((after, at) => differences(plan.before[at]!, after)), errors, workspaces };
}
