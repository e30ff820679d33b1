import { type Defined, itemId } from "../../hub/items.ts";
import { isBroken } from "../../hub/load.ts";
import type { Narrowing } from "../../hub/locate.ts";
import { didYouMean } from "../../hub/schema.ts";
import { isMeantFor } from "../../hub/switches.ts";
import { canDeny } from "../../sync/expose/can-deny.ts";
import { chooseTargets } from "../../sync/plan/targets.ts";
import { defaultTargets } from "../../sync/sync.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { LoadoutError, toError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { hubsToSwitch } from "../switches/settings-edit.ts";

export interface HeldServer {
  /** The hub that holds it: the project's where both do. */
  workspace: Workspace;
  item: Defined;
  /** The tools that a sync gives it to. */
  targets: string[];
}

export function serverIn({ workspaces, user }: ReturnType<typeof hubsToSwitch>, name: string): HeldServer {
  const id = itemId("mcp", name);
  for (const workspace of workspaces.toReversed()) {
    const { hub } = workspace;
    const item = hub.items.get(id);
    if (item?.kind === "mcp") {
      const { active } = chooseTargets(workspace, () => defaultTargets(workspace, user));
      return { workspace, item, targets: [...active].filter((tool) => isMeantFor(hub, id, tool)) };
    }
    const [fault] = isBroken(hub, id) ? hub.errors : [];
    if (fault) throw toError(fault);
  }
  const items = workspaces.flatMap(({ hub }) => [...hub.items.values()]);
  const names = items.flatMap((item) => (item.kind === "mcp" ? item.name : []));
  throw new LoadoutError("not-found", `no hub here has a server named ${name}`, { hint: didYouMean(name, names) });
}

export const heldServer = (host: Host, options: Narrowing, name: string) => serverIn(hubsToSwitch(host, options), name);

/** The targets that get every tool of the server while it is `expose: direct`. */
export const unfilteredIn = ({ workspace, item, targets }: HeldServer) =>
  targets.filter((target) => !canDeny(workspace, item.name, target, ["any_tool"]));
