import type { Kind } from "../../hub/items.ts";
import { namesSwitchedOff } from "../../targets/switches.ts";
import type { Workspace } from "../workspace.ts";
import { settingOf } from "./documents.ts";

/** The names of one kind that a tool's own settings switch off in this hub's scope. */
export function switchedOffIn(workspace: Workspace, id: string, kind: Kind): string[] {
  const tool = workspace.catalogue.byId(id);
  const settings = (tool.offSwitches ?? []).filter(
    (setting) => setting.scope === workspace.site.scope && setting.kind === kind,
  );
  return settings.flatMap((setting) => namesSwitchedOff(setting, settingOf(workspace, tool, setting)));
}
