import { loadCallables } from "../hub/callables/load.ts";
import { withCallables } from "../hub/callables/roster.ts";
import type { Callables } from "../hub/callables/types.ts";
import { cached } from "../system/values.ts";
import type { Workspace } from "./workspace.ts";

// Most commands have no use for callable skills, so a workspace does not read them by itself.

const read = new WeakMap<Workspace, Callables>();
const switchable = new WeakMap<Workspace, ReturnType<typeof withCallables>>();

export const callablesOf = (workspace: Workspace) =>
  cached(read, workspace, () => loadCallables(workspace.site, workspace.disk));

/** All that a switch can name. */
export const switchablesOf = (workspace: Workspace) =>
  cached(switchable, workspace, () => withCallables(workspace.hub, callablesOf(workspace)));
