import { join } from "node:path";
import { GATEWAY, matchesStars, type ToolFilter, usesGateway } from "../../hub/exposure.ts";
import { gatewayPrefix } from "../../hub/gateway-names.ts";
import { PERMISSIONS_FILE } from "../../hub/permissions.ts";
import { unique } from "../../system/values.ts";
import { isSwitchedOff } from "../../targets/dialects/mcp.ts";
import { RULE_KEEPERS } from "../../targets/guards/own-rules.ts";
import { switchedOffIn } from "../plan/off.ts";
import { beyond, carry, carryOff, checkSwitch, enforced } from "./carry.ts";
import type { ExposeChange } from "./change.ts";
import { hookMatches, remainders, toolsMatchedBy, toolsNamedBy, visibleName } from "./names.ts";
import { ownEntriesOf } from "./retire.ts";
import type { FoundRule, Guards } from "./surroundings.ts";

/** One tool's rules in one place, as they bear on the names that start with `prefix`. */
interface Scrutiny {
  change: ExposeChange;
  guards: Guards;
  tool: string;
  prefix: string;
  /** What the tool will call in place of one of the server's tools. */
  visible: (name: string) => string;
}

function checkHook({ change, guards, prefix, visible }: Scrutiny, { pattern, path, text, typed }: FoundRule): void {
  const { how, known, blockers } = change;
  const isHubs = [...(guards.hub?.items.values() ?? [])].some(
    (one) => one.kind === "hook" && one.fields.command === typed,
  );
  const fires = (name: string) => hookMatches(pattern, how === "skill" ? "AnyTool" : visible(name));
  const missed = toolsMatchedBy(pattern, prefix, known).find((name) => !fires(name));
  if (missed === undefined || isHubs) return;
  const wayOut =
    how === "search" || how === "skill"
      ? "Use `expose: gateway`, and take the hook into the hub with `loadout adopt`"
      : `Add ${visible(missed).replace("*", ".*")} to its matcher, or take it into the hub with \`loadout adopt\``;
  blockers.push({ path, rule: text, wayOut });
}

/** `later` are the rules that win over it, which is how people write a list of what is allowed. */
function checkDeny({ change, guards, tool, prefix, visible }: Scrutiny, rule: FoundRule, later: FoundRule[]): void {
  const { pattern, path, text } = rule;
  const deny = remainders(pattern, prefix);
  const allow = unique(later.flatMap((one) => remainders(one.pattern, prefix)));
  const isStillDenied = (name: string) =>
    matchesStars(pattern, visible(name)) && !later.some((one) => matchesStars(one.pattern, visible(name)));
  const shutOut = allow.find(isStillDenied);
  if (shutOut !== undefined)
    change.blockers.push({
      path,
      rule: `what is allowed after ${text}`,
      wayOut: `Allow ${visible(shutOut)} there too`,
    });
  if (deny.length === 0 || (change.how !== "skill" && allow.length === 0 && deny.every(isStillDenied))) return;
  carry(change, guards, tool, path, text, deny.includes("*") && allow.length > 0 ? { allow } : { deny });
}

/** For a rule that only the tool itself can enforce. */
function checkRepeated(
  { change, guards, tool, prefix, visible }: Scrutiny,
  { effect, pattern, path, text }: FoundRule,
) {
  const { item, how, blockers } = change;
  const inForce = change.guards
    .filter((one) => one === guards || one.site.scope === "user")
    .flatMap((one) => one.rulesOf(tool).filter((rule) => rule.effect === "deny" || rule.effect === effect));
  const hubs = [...(guards.permissions?.deny ?? []), ...(effect === "ask" ? (guards.permissions?.ask ?? []) : [])];
  const isInHub = (name: string) =>
    hubs.some((rule) => toolsNamedBy(rule.tool, item.name).some((own) => matchesStars(own, name)));
  const stopped = how === "direct" ? {} : enforced(change, guards, tool);
  const holds = (name: string) =>
    (isInHub(name) && (effect === "ask" || how === "direct")) ||
    !beyond({ deny: [name] }, stopped) ||
    inForce.some((rule) => matchesStars(rule.pattern, visible(name)));
  const missed = remainders(pattern, prefix).find((name) => !holds(name));
  if (missed !== undefined)
    blockers.push({ path, rule: text, wayOut: `Add the same rule there for ${visible(missed)}` });
}

/** Where the gateway is switched off, a server that leaves it would come on. */
function checkGatewaySwitch({ item, blockers }: ExposeChange, rule: FoundRule, rules: FoundRule[]): void {
  const { path, text, project } = rule;
  const turnsOff = (name: string) => (one: FoundRule) =>
    one.effect === "off" && one.pattern === name && one.project === project;
  if (!turnsOff(GATEWAY)(rule) || rules.some(turnsOff(item.name))) return;
  blockers.push({
    path,
    rule: project ? `${text}, for ${project}` : text,
    wayOut: `Switch ${item.name} off there too`,
  });
}

function checkRules(change: ExposeChange, guards: Guards, tool: string): void {
  const { item, how, was } = change;
  const naming = RULE_KEEPERS[tool]!;
  const visible = (name: string) => visibleName(naming, how, item.name, name);
  const prefixes = [
    ...(how === "direct" ? [] : [naming.prefix(item.name)]),
    ...(was === "gateway" && how !== was ? [naming.prefix(GATEWAY) + gatewayPrefix(item.name)] : []),
  ];
  const rules = guards.rulesOf(tool);
  const callTool = visibleName(naming, "search", item.name, "");
  for (const [at, rule] of rules.entries()) {
    const { effect, path } = rule;
    if (effect === "off" || effect === "only" || effect === "entry") {
      if (how !== "direct") checkSwitch(change, guards, tool, rule);
      if (was && usesGateway(was) && !usesGateway(how)) checkGatewaySwitch(change, rule, rules);
      continue;
    }
    // A deny of `call_tool` was one of every tool behind it.
    if (
      was === "search" &&
      how !== was &&
      (effect === "deny" || effect === "limit") &&
      matchesStars(rule.pattern, callTool)
    ) {
      const prefix = naming.prefix(item.name);
      checkRepeated({ change, guards, tool, prefix, visible }, { ...rule, pattern: `${prefix}*` });
    }
    const winsOver = (one: FoundRule) => one.path === path && (one.effect === "allow" || one.effect === "ask");
    for (const prefix of effect === "allow" ? [] : prefixes) {
      if (effect !== "hook" && remainders(rule.pattern, prefix).length === 0) continue;
      const scrutiny = { change, guards, tool, prefix, visible };
      if (effect === "hook") checkHook(scrutiny, rule);
      else if (effect !== "deny" || how === "direct") checkRepeated(scrutiny, rule);
      else checkDeny(scrutiny, rule, naming.isOrdered ? rules.slice(at + 1).filter(winsOver) : []);
    }
  }
}

function carryGatewayFilters(change: ExposeChange): void {
  const { workspace, item, tools, guards } = change;
  const ofServer = (names?: string[]) => names?.flatMap((name) => remainders(name, gatewayPrefix(item.name)));
  for (const { path, reading } of ownEntriesOf(workspace, { item: { ...item, name: GATEWAY }, wanted: tools })) {
    const { allow, deny }: ToolFilter = reading?.fields.tools ?? {};
    carry(change, guards[0]!, "", path, "the gateway entry's list of tools", {
      allow: ofServer(allow),
      deny: ofServer(deny),
    });
  }
}

/** Carries the clients' own denies and off switches over to the hub, and finds their other rules that would not hold. */
export function checkClientGuards(change: ExposeChange): void {
  const { workspace, item, how, tools, guards: all } = change;
  for (const tool of tools.filter((id) => RULE_KEEPERS[id])) for (const guards of all) checkRules(change, guards, tool);
  if (change.was === "gateway" && how !== "gateway") carryGatewayFilters(change);
  if (how === "direct") return;
  for (const guards of how === "gateway" ? [] : all) {
    // Loadout enforces a hub's deny if it names MCP tools, and leaves one such as `*delete*` to the tools.
    for (const { text, tool } of guards.permissions?.deny ?? []) {
      const deny = toolsNamedBy(tool, item.name);
      if (deny.length > 0)
        carry(change, guards, "", join(guards.site.dir, PERMISSIONS_FILE), `deny: ${text}`, { deny });
    }
  }
  for (const { path, tools: readers, reading } of ownEntriesOf(workspace, { item, wanted: tools })) {
    const filter = reading?.fields.tools as ToolFilter | undefined;
    if (filter) carry(change, all[0]!, readers[0]!, path, "the entry's list of tools", filter);
    for (const tool of reading && isSwitchedOff(reading.own) ? readers : [])
      carryOff(change, tool, path, "the entry's off switch");
  }
  for (const tool of tools) {
    if (isSwitchedOff(item.overrides[tool] ?? {})) carryOff(change, tool, item.file, `overrides.${tool}`);
    if (!RULE_KEEPERS[tool] && switchedOffIn(workspace, tool, "mcp").includes(item.name))
      carryOff(change, tool, item.file, `${tool}'s own off switch`);
  }
  for (const { path, message } of change.isNew ? all.flatMap(({ unreadable }) => unreadable) : [])
    change.blockers.push({ path, rule: `any rule in this file (${message})`, wayOut: "Mend the file" });
}
