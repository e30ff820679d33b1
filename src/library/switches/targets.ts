import type { Narrowing } from "../../hub/locate.ts";
import type { Host } from "../../system/host.ts";
import { editSettings } from "./settings-edit.ts";

/** Sets a hub's own list of tools: the project's, where the narrowing leaves both. */
export const setTargets = (host: Host, narrowing: Narrowing, ids: string[]) =>
  editSettings(host, "edit", narrowing, ({ workspaces }) => {
    const workspace = workspaces.at(-1)!;
    return new Map([[workspace, [{ path: ["targets"], value: workspace.catalogue.inOrder(ids) }]]]);
  });
