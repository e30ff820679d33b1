import { exposureOf, GATEWAY, usesGateway } from "../../hub/exposure.ts";
import type { Defined } from "../../hub/items.ts";
import type { Hub } from "../../hub/load.ts";
import { variablesIn } from "../../hub/references.ts";
import { settingsPath } from "../../hub/settings-file.ts";
import { isOn } from "../../hub/switches.ts";
import { attempt } from "../../system/errors.ts";
import { defined, type Fields, unique } from "../../system/values.ts";
import type { Launcher } from "../../targets/dialects/dialect.ts";
import { speakerOf, toolsServedBy } from "../../targets/places.ts";
import { isGateway, launcherForBoth } from "../launcher.ts";
import { layOutItems } from "../plan/item-layout.ts";
import type { Layout, Placement, Request } from "../plan/layout.ts";
import { readAt } from "../plan/render.ts";
import type { Plan } from "../plan/settle.ts";
import type { Loss } from "../report.ts";
import type { Workspace } from "../workspace.ts";
import { GATEWAY_ID } from "./generated.ts";

export interface ServerRequest extends Request {
  item: Defined;
}

/** A server or a callable skill that its tools reach through the gateway. */
export interface Behind {
  item: { id: string; file: string };
  wanted: string[];
  /** These may refer to variables. */
  connections: Fields[];
}

export interface GatewayItem extends Defined {
  launcher: Launcher;
  /** What is behind it, whose variables it needs. */
  serves: Fields[];
}

function gatewayItem({ host, site }: Workspace, tools: string[], servers: Behind[]): GatewayItem {
  const launcher = launcherForBoth(host, site, ["mcp", "serve", "--target", tools.join(",")]);
  const serves = servers.flatMap(({ connections, wanted }) =>
    wanted.some((tool) => tools.includes(tool)) ? connections : [],
  );
  const named = { id: GATEWAY_ID, name: GATEWAY, file: settingsPath(site), description: "", tags: [] };
  const fields = { command: launcher.command, args: launcher.args };
  return { ...named, kind: "mcp", fields, body: "", overrides: {}, launcher, serves };
}

/** The hub has no place for a tool's own keys of this entry, such as the approvals that Codex saves, so they stay. */
function withOwnKeys(workspace: Workspace, { place, path, slot }: Placement, item: GatewayItem): GatewayItem {
  const found = attempt([], path, () => readAt(workspace, { place, path, slot }, GATEWAY));
  if (!found || !isGateway(found.fields)) return item;
  const fields = defined({ ...item.fields, tools: found.fields.tools });
  return { ...item, fields, overrides: { [speakerOf(place)]: found.own } };
}

/** One entry for each file, for all that goes through the gateway. Its losses are theirs. */
export function layOutGateway({ workspace, targets }: Plan, servers: Behind[]): Layout {
  const wanted = targets.all.filter((tool) => servers.some((server) => server.wanted.includes(tool)));
  if (wanted.length === 0) return { placements: [], losses: [] };
  const layout = layOutItems(workspace, [{ item: gatewayItem(workspace, wanted, []), wanted }], targets.all);
  const placements = layout.placements.map((placement) => {
    const readers = toolsServedBy(placement.place);
    const tools = targets.all.filter((tool) => readers.includes(tool) || placement.targets.includes(tool));
    return { ...placement, item: withOwnKeys(workspace, placement, gatewayItem(workspace, tools, servers)) };
  });
  const lacking = layout.losses.filter(({ field }) => field !== "targets");
  const losses = servers.flatMap(({ item, wanted: own }): Loss[] => {
    const sharing = placements.filter((placement) => placement.targets.some((tool) => own.includes(tool)));
    const readers = unique(sharing.flatMap(({ place }) => toolsServedBy(place)));
    const reason = "not meant for this tool, but it shares its gateway entry with one that gets it";
    return [
      ...lacking.flatMap((loss) => (own.includes(loss.target) ? { ...loss, item: item.id } : [])),
      ...readers.flatMap((target) => (own.includes(target) ? [] : { item: item.id, target, field: "targets", reason })),
    ];
  });
  return { placements, losses };
}

/** A project's entry takes the place of the user's, and cannot name the variables of the user's servers. */
export function withheldVariables(hub: Hub, userHub: Hub, placements: Placement[]): Loss[] {
  const served = [...userHub.items.values()].filter(
    (item): item is Defined =>
      item.kind === "mcp" &&
      !hub.items.has(item.id) &&
      [hub, userHub].every((one) => isOn(one, item.id)) &&
      usesGateway(exposureOf(userHub, item)),
  );
  return placements.flatMap(({ item, place, targets }) => {
    const passed = ["HOME", "PATH", ...variablesIn((item as GatewayItem).serves)];
    return (place.dialect?.withholdsEnv ? served : []).flatMap(({ id, fields }) => {
      const missing = variablesIn(fields).filter((name) => !passed.includes(name));
      const reason = `this project's gateway entry does not pass ${missing.join(", ")} on; store it with \`loadout secret set\``;
      return missing.length > 0 ? targets.map((target) => ({ item: id, target, field: "env", reason })) : [];
    });
  });
}
