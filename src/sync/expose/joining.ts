import { type Exposure, GATEWAY, matchesStars, usesGateway } from "../../hub/exposure.ts";
import type { Problem } from "../../system/errors.ts";
import { uniqueBy } from "../../system/values.ts";
import { isSwitchedOff } from "../../targets/dialects/mcp.ts";
import { RULE_KEEPERS } from "../../targets/guards/own-rules.ts";
import { switchedOffIn } from "../plan/off.ts";
import type { ExposeChange } from "./change.ts";
import { visibleName } from "./names.ts";
import { ownEntriesOf } from "./retire.ts";

// What a tool says of the gateway as a whole comes to hold for each server that joins it.

/** The allows that are for the whole gateway, or for `call_tool`, and so will be for this server too. */
export function widerAllows({ item, how, was = "direct", tools, guards: all }: ExposeChange): Problem[] {
  const keepers = usesGateway(how) ? tools.filter((tool) => RULE_KEEPERS[tool]) : [];
  return keepers.flatMap((tool) => {
    const allows = all.flatMap((guards) => guards.rulesOf(tool)).filter(({ effect }) => effect === "allow");
    const allowing = (way: Exposure) =>
      allows.find(({ pattern }) => matchesStars(pattern, visibleName(RULE_KEEPERS[tool]!, way, item.name, "*")));
    const rule = allowing(how);
    if (!rule || allowing(was) || allowing("direct")) return [];
    const message = `${item.id}: ${rule.text} is now for its tools too, so ${tool} no longer asks before it calls them`;
    return { path: rule.path, message, hint: "Narrow that rule, or deny the tools in permissions.yaml." };
  });
}

/** The tools that have the gateway switched off, and so will be without this server. */
export function closedGateways({ workspace, item, how, was = "direct", tools, guards }: ExposeChange): Problem[] {
  if (!usesGateway(how) || usesGateway(was)) return [];
  const inEntries = ownEntriesOf(workspace, { item: { ...item, name: GATEWAY }, wanted: tools }).flatMap(
    ({ path, tools: readers, reading }) =>
      reading && isSwitchedOff(reading.own) ? readers.map((tool) => ({ tool, path })) : [],
  );
  const inSettings = tools.flatMap((tool) => {
    if (!RULE_KEEPERS[tool])
      return switchedOffIn(workspace, tool, "mcp").includes(GATEWAY) ? { tool, path: item.file } : [];
    const rules = guards.flatMap((one) => one.rulesOf(tool));
    return rules.flatMap(({ effect, pattern, path }) =>
      effect === "off" && pattern === GATEWAY ? { tool, path } : [],
    );
  });
  return uniqueBy([...inEntries, ...inSettings], ({ tool }) => tool).map(({ tool, path }) => ({
    path,
    message: `${item.id} is now behind the server ${GATEWAY}, which is switched off in ${tool}`,
    hint: `Switch ${GATEWAY} on there, or go back to \`expose: ${was}\`.`,
  }));
}
