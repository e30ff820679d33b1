import type { Scope } from "../../hub/items.ts";
import type { Narrowing } from "../../hub/locate.ts";
import { MODEL_OVERRIDE } from "../../hub/model-choice.ts";
import { didYouMean } from "../../hub/schema.ts";
import { findProfile } from "../../hub/settings.ts";
import { profilesByItem } from "../../hub/switches.ts";
import { switchablesOf } from "../../sync/callables.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { LoadoutError, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { unique } from "../../system/values.ts";
import { editSettings, type SwitchReport } from "./settings-edit.ts";

export interface Profile {
  name: string;
  scope: Scope;
  inUse: boolean;
  items: string[];
}

export function profilesOf(workspace: Workspace): Profile[] {
  const { hub, site } = workspace;
  const byItem = [...profilesByItem(switchablesOf(workspace))];
  return [...hub.settings.profiles.keys()].map((name) => ({
    name,
    scope: site.scope,
    inUse: hub.settings.profilesInUse.includes(name),
    items: byItem.flatMap(([id, names]) => (names.includes(name) ? id : [])),
  }));
}

/** Members of a profile that their own switch holds the other way. */
function overridden(workspace: Workspace): Problem[] {
  const { hub, site } = workspace;
  return [...profilesByItem(switchablesOf(workspace))].flatMap(([id, names]) => {
    const isInUse = names.some((name) => hub.settings.profilesInUse.includes(name));
    if (hub.settings.stated.get(id)?.enabled !== !isInUse) return [];
    const message = `${id} stays ${isInUse ? "off" : "on"}, since its own switch wins over its profile`;
    return { path: site.dir, message, hint: `Delete its \`enabled\` under items in loadout.yaml.` };
  });
}

/** The named profiles replace those in use in each hub that has one of them. With no names, every hub uses none. */
export async function useProfiles(
  host: Host,
  narrowing: Narrowing,
  typed: string[],
): Promise<SwitchReport & { warnings: Problem[] }> {
  const report = await editSettings(host, "use", narrowing, ({ workspaces }) => {
    const unknown = typed.find((name) => !workspaces.some(({ hub }) => findProfile(hub.settings, name)));
    if (unknown !== undefined) {
      const known = unique(workspaces.flatMap(({ hub }) => [...hub.settings.profiles.keys()]));
      const hint = known.length > 0 ? didYouMean(unknown, known) : "Define it under `profiles` in loadout.yaml.";
      throw new LoadoutError("usage", `unknown profile "${unknown}"`, { hint });
    }
    return new Map(
      workspaces.map((workspace) => {
        const names = unique(typed.flatMap((name) => findProfile(workspace.hub.settings, name) ?? []));
        const value = names.length > 1 ? names : names[0];
        const dropping = workspace.hub.settings.modelOverride ? [{ path: [MODEL_OVERRIDE], value: undefined }] : [];
        return [workspace, value !== undefined || typed.length === 0 ? [{ path: ["use"], value }, ...dropping] : []];
      }),
    );
  });
  return { ...report, warnings: report.workspaces.flatMap(overridden) };
}
