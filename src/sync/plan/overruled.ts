import { exposureOf } from "../../hub/exposure.ts";
import { itemId, KINDS } from "../../hub/items.ts";
import type { Hub } from "../../hub/load.ts";
import type { Tool } from "../../targets/tool.ts";
import type { Loss } from "../report.ts";
import { switchedOffIn } from "./off.ts";
import type { Plan } from "./settle.ts";

function clashes(hub: Hub, userHub: Hub, tool: Tool, delivered: Set<string>): Loss[] {
  const target = tool.id;
  return [...userHub.items.values()].flatMap((item) => {
    const { id, kind } = item;
    const { enabled, targets } = userHub.settings.items.get(id) ?? {};
    if (!delivered.has(id) || enabled === false || targets?.includes(target) === false) return [];
    const [users, projects] = [exposureOf(userHub, item), exposureOf(hub, hub.items.get(id) ?? item)];
    // Whatever Loadout serves, it serves from the project.
    if (users !== "direct") return [];
    if (projects !== "direct")
      return { item: id, target, field: "name", reason: "the tool has the user's of this name too, which is direct" };
    const sendsBoth = kind === "rule" && tool.user.rule;
    const runsBoth = kind === "hook" && "both the user's and the project's hook run";
    const reason = sendsBoth
      ? "the tool sends both the user's and the project's rule"
      : (tool.onNameClash?.[kind] ?? runsBoth);
    return reason ? { item: id, target, field: "name", reason } : [];
  });
}

/** What keeps a tool from using a copy that it has: its own off switch, or the user's item of the same name. */
export function overruled({ workspace, delivered }: Plan, userHub: Hub | undefined): Loss[] {
  return [...delivered].flatMap(([target, ids]) => {
    const off = KINDS.flatMap((kind) => switchedOffIn(workspace, target, kind).map((name) => itemId(kind, name)));
    const reason = "the tool's own settings switch it off";
    const switched = off.flatMap((item) => (ids.has(item) ? { item, target, field: "enabled", reason } : []));
    return [...switched, ...(userHub ? clashes(workspace.hub, userHub, workspace.catalogue.byId(target), ids) : [])];
  });
}
