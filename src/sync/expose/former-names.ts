import { join } from "node:path";
import { GATEWAY, matchesStars } from "../../hub/exposure.ts";
import { CALL_TOOL, gatewayPrefix } from "../../hub/gateway-names.ts";
import type { Hook } from "../../hub/hooks.ts";
import { PERMISSIONS_FILE } from "../../hub/permissions.ts";
import { isMeantFor, isOn } from "../../hub/switches.ts";
import type { Fields } from "../../system/values.ts";
import { namesIn } from "../../targets/dialects/access.ts";
import { toolPattern } from "../../targets/guards/checks.ts";
import { claudePrefix } from "../../targets/guards/own-rules.ts";
import type { ExposeChange } from "./change.ts";
import { hookMatches, HUB_NAMING, remainders, toolsMatchedBy, toolsNamedBy, visibleName } from "./names.ts";

// People write a guard with the name that their tool shows. One that has only the gateway's name stays behind when the
// server leaves. `client-guards.ts` sees to those in the tools' own settings.

const patternOf = (name: string) => toolPattern({ text: name, tool: name });
const throughGateway = (server: string) => claudePrefix(GATEWAY) + gatewayPrefix(server);

function formerTools({ item, was }: ExposeChange, name: string): string[] {
  if (was === "gateway") return remainders(patternOf(name), throughGateway(item.name));
  return matchesStars(patternOf(name), claudePrefix(GATEWAY) + CALL_TOOL) ? ["*"] : [];
}

/** Each of `names` holds if one of `covering` has the tools' own names, or the names that they are about to get. */
function checkNames(change: ExposeChange, path: string, key: string, names: string[], covering = names): void {
  const { item, how, blockers } = change;
  const covers = (name: string, tool: string) =>
    toolsNamedBy(name, item.name).some((own) => matchesStars(own, tool)) ||
    matchesStars(patternOf(name), visibleName(HUB_NAMING, how, item.name, tool));
  for (const name of names) {
    const missed = formerTools(change, name).find((tool) => !covering.some((other) => covers(other, tool)));
    if (missed === undefined) continue;
    blockers.push({ path, rule: `${key}: ${name}`, wayOut: `Add ${claudePrefix(item.name)}${missed} there` });
  }
}

function checkMatcher({ item, known, blockers }: ExposeChange, path: string, id: string, { matcher = "" }: Hook): void {
  const ownNames = toolsMatchedBy(matcher, throughGateway(item.name), known).map(
    (tool) => claudePrefix(item.name) + tool,
  );
  const missed = ownNames.find((name) => !hookMatches(matcher, name));
  if (missed === undefined) return;
  const wayOut = `Write ${claudePrefix(item.name)} for ${throughGateway(item.name)} in its matcher`;
  blockers.push({ path, rule: `${id} (matcher ${matcher})`, wayOut });
}

/** For a server that was `gateway` or `search`, and is to be exposed otherwise. */
export function checkFormerNames(change: ExposeChange): void {
  const { was, tools } = change;
  const checkAgent = (path: string, { disallowedTools }: Fields) =>
    checkNames(change, path, "the subagent's disallowedTools", namesIn(disallowedTools) ?? []);
  for (const { site, hub, permissions, otherAgents } of change.guards) {
    const path = join(site.dir, PERMISSIONS_FILE);
    const [deny = [], ask = []] = [permissions?.deny, permissions?.ask].map((rules) => rules?.map(({ tool }) => tool));
    checkNames(change, path, "deny", deny);
    // An ask about `call_tool` only stands in for the asks about single tools, which are still there.
    if (was === "gateway") checkNames(change, path, "ask", ask, [...ask, ...deny]);
    for (const item of hub?.items.values() ?? []) {
      if (!isOn(hub!, item.id) || !tools.some((tool) => isMeantFor(hub!, item.id, tool))) continue;
      if (item.kind === "agent") checkAgent(item.file, item.fields);
      if (item.kind === "hook" && was === "gateway") checkMatcher(change, item.file, item.id, item.fields as Hook);
    }
    for (const agent of otherAgents) {
      if (agent.tools.some((tool) => tools.includes(tool))) checkAgent(agent.path, agent.fields);
    }
  }
}
