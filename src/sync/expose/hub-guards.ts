import { join } from "node:path";
import { matchesStars } from "../../hub/exposure.ts";
import type { Hook } from "../../hub/hooks.ts";
import { isToolEvent } from "../../hub/hooks.ts";
import type { Defined, Item } from "../../hub/items.ts";
import type { Hub } from "../../hub/load.ts";
import { PERMISSIONS, PERMISSIONS_FILE, type Permissions, type Rule } from "../../hub/permissions.ts";
import type { AgentFields } from "../../hub/prose.ts";
import { isMeantFor, isOn } from "../../hub/switches.ts";
import { shellWord } from "../../system/shell-words.ts";
import { type Fields, unique } from "../../system/values.ts";
import { toolPattern } from "../../targets/guards/checks.ts";
import { claudePrefix } from "../../targets/guards/own-rules.ts";
import { CLAUDE, GUARDED } from "../../targets/guards/tools.ts";
import { translate } from "../../targets/guards/translate.ts";
import type { ExposeChange } from "./change.ts";
import { ownServersOf, permissionsThrough } from "./delivered.ts";
import {
  gatewayNames,
  hookMatches,
  HUB_NAMING,
  matcherThrough,
  toolsMatchedBy,
  toolsNamedBy,
  visibleName,
} from "./names.ts";
import type { Guards } from "./surroundings.ts";

const USE_GATEWAY = "Use `expose: gateway`, which keeps a name for each tool";

function toolsFor({ tools }: ExposeChange, hub: Hub, { id }: Item): string[] {
  return isOn(hub, id) ? tools.filter((tool) => isMeantFor(hub, id, tool)) : [];
}

/** The new names of those of the server's tools that `name` stands for, and that none of `covering` does. */
function uncovered({ item, how, known }: ExposeChange, name: string, covering: string[]): string[] {
  const patterns = toolsNamedBy(name, item.name);
  const tools = [...patterns, ...known.filter((tool) => patterns.some((pattern) => matchesStars(pattern, tool)))];
  const isCovered = (visible: string) =>
    covering.some((text) => matchesStars(toolPattern({ text, tool: text }), visible));
  return unique(tools.map((tool) => visibleName(HUB_NAMING, how, item.name, tool))).filter((one) => !isCovered(one));
}

/** The asks and denies that some tool acts on. */
function heldBy(permissions: Permissions, id: string, { site }: Guards): string[] {
  const tool = GUARDED.find((one) => one.id === id);
  const { said = [], checks } = tool ? translate(permissions, tool, site.scope) : {};
  const own = said.flatMap(({ effect, rule }) => (effect === "allow" ? [] : rule.text));
  return [...own, ...[...(checks?.ask ?? []), ...(checks?.deny ?? [])].map(({ rule }) => rule)];
}

/** Loadout itself enforces a deny. Only the client can ask. */
function checkAsks(change: ExposeChange, guards: Guards, isRenamed: boolean): void {
  const { item, how, tools, blockers } = change;
  const asks = guards.permissions?.ask.filter(({ tool }) => toolsNamedBy(tool, item.name).length > 0) ?? [];
  if (!guards.permissions || asks.length === 0) return;
  const mayCover = (rule: Rule) =>
    asks.includes(rule) || !/^mcp__(?!loadout)[^*]+__/.test(rule.tool) || rule.tool.includes(item.name);
  const { ask, deny, targets } = guards.permissions;
  const permissions = { ask: ask.filter(mayCover), deny: deny.filter(mayCover), allow: [], targets };
  const renamed = permissionsThrough(permissions, isRenamed && how === "gateway" ? [item.name] : []);
  for (const tool of tools.filter((id) => permissions.targets?.includes(id) ?? true)) {
    const [before, after] = [heldBy(permissions, tool, guards), heldBy(renamed, tool, guards)];
    for (const { text, tool: name } of asks.filter((rule) => before.includes(rule.text))) {
      const [visible] = uncovered(change, name, after);
      if (visible === undefined) continue;
      const isUnsayable = renamed.ask.some((rule) => rule.tool === visible);
      const wayOut = isUnsayable ? `Name each tool, since ${tool} has no such pattern` : `Add ${visible} to ask there`;
      const path = join(guards.site.dir, PERMISSIONS_FILE);
      blockers.push({
        path,
        rule: `ask: ${text}`,
        wayOut: how === "gateway" ? wayOut : `${USE_GATEWAY}; or add ${visible} to ask`,
      });
    }
  }
}

/** The adapter gives a hook the tool's own name, behind the gateway and behind `call_tool`. Claude Code has no adapter. */
function checkHook(change: ExposeChange, hook: Defined, tools: string[], isRenamed: boolean): void {
  const { item, how, known, blockers } = change;
  const { event, matcher = "", command } = hook.fields as Hook;
  const isAtRisk = how === "skill" ? GUARDED.some(({ id }) => tools.includes(id)) : tools.includes(CLAUDE.id);
  if (!isToolEvent(event) || !isAtRisk) return;
  const prefix = claudePrefix(item.name);
  const matched = toolsMatchedBy(matcher, prefix, known);
  const renamed = isRenamed && how === "gateway" ? matcherThrough(matcher, [item.name]) : matcher;
  const visible = matched.map((tool) => visibleName(HUB_NAMING, how, item.name, tool));
  // A hook that names the shell beside the server's tools would fire, but would not know the call for one of them.
  const missed =
    how === "skill" && !hookMatches(matcher, "AnyTool")
      ? visible[0]
      : visible.find((name) => !hookMatches(renamed, name));
  if (missed !== undefined) {
    const wayOut = how === "gateway" ? `Add ${missed} to its matcher` : USE_GATEWAY;
    blockers.push({ path: hook.file, rule: `${hook.id} (matcher ${matcher})`, wayOut });
  } else if (command.includes(prefix) && !command.includes(claudePrefix("loadout"))) {
    const wayOut = `Have it test for ${visibleName(HUB_NAMING, how, item.name, "*")} too`;
    blockers.push({ path: hook.file, rule: `${hook.id}, whose command names ${prefix}`, wayOut });
  }
}

function checkAgent(change: ExposeChange, path: string, fields: Fields, isRenamed: boolean): void {
  const { item, how, blockers } = change;
  if (ownServersOf({ fields }).includes(item.name)) return;
  const { tools, disallowedTools }: AgentFields = fields;
  for (const [key, names = []] of Object.entries({ tools, disallowedTools })) {
    const renamed = isRenamed && how === "gateway" ? names.flatMap((name) => gatewayNames(name, [item.name])) : [];
    // A subagent's list has no patterns for a part of a server, whatever permissions have.
    const exact = names.filter((name) => !/^mcp__.+__.+\*/.test(name));
    for (const name of names) {
      // Allowed a few tools and the shell, it would have every tool.
      const isWidened =
        key === "tools" && how === "skill" && toolsNamedBy(name, item.name).some((tool) => tool !== "*");
      const [visible] = uncovered(change, name, isWidened ? [] : [...exact, ...renamed]);
      if (visible === undefined) continue;
      const wayOut =
        how !== "gateway"
          ? USE_GATEWAY
          : `Add ${visible.includes("*") ? `each tool as ${visible.replace("*", "TOOL")}` : visible} there, or take the subagent into this hub with \`loadout adopt\``;
      blockers.push({ path, rule: `the subagent's ${key}: ${shellWord(name)}`, wayOut });
    }
  }
}

/** Runs the check of one guard. One that holds only with its new names has to get them in this very run. */
function checkRenamed(change: ExposeChange, id: string | undefined, check: (isRenamed: boolean) => void) {
  if (id === undefined || change.rewrites(id)) return check(id !== undefined);
  const before = change.blockers.length;
  check(true);
  if (change.blockers.length > before) return;
  check(false);
  for (const blocker of change.blockers.slice(before))
    blocker.wayOut = `Run \`loadout sync\` for every item, once any hand edit of ${id} is settled`;
}

/** Finds the hubs' asks and hooks, and the limits of subagents, that would no longer hold. */
export function checkHubGuards(change: ExposeChange): void {
  for (const guards of change.guards) {
    const { hub } = guards;
    const isOwn = hub === change.workspace.hub;
    const ownId = (id: string) => (isOwn ? id : undefined);
    checkRenamed(change, ownId(PERMISSIONS), (isRenamed) => checkAsks(change, guards, isRenamed));
    for (const item of hub?.items.values() ?? []) {
      const tools = item.kind === "hook" || item.kind === "agent" ? toolsFor(change, hub!, item) : [];
      if (item.kind === "hook" && tools.length > 0)
        checkRenamed(change, ownId(item.id), (isRenamed) => checkHook(change, item, tools, isRenamed));
      if (item.kind === "agent" && tools.length > 0)
        checkRenamed(change, ownId(item.id), (isRenamed) => checkAgent(change, item.file, item.fields, isRenamed));
    }
    for (const { path, tools, fields } of change.isNew ? guards.otherAgents : []) {
      if (tools.some((tool) => change.tools.includes(tool))) checkAgent(change, path, fields, false);
    }
  }
}
