import { allOf, GATEWAY, letsThrough, matchesStars, type ToolFilter } from "../../hub/exposure.ts";
import { isOn } from "../../hub/switches.ts";
import { deniedBy } from "../../mcp/roster.ts";
import { sameValue, unique } from "../../system/values.ts";
import { isSwitchedOff } from "../../targets/dialects/mcp.ts";
import { RULE_KEEPERS } from "../../targets/guards/own-rules.ts";
import { isGoodFor } from "../plan/layout.ts";
import { switchedOffIn } from "../plan/off.ts";
import type { ExposeChange } from "./change.ts";
import { filterOf } from "./delivered.ts";
import { hookMatches, remainders, toolsMatchedBy, toolsNamedBy, visibleName } from "./names.ts";
import { ownEntriesOf } from "./retire.ts";
import type { FoundRule, Guards } from "./surroundings.ts";

/** What Loadout refuses anyway to a caller who is bound by these guards. */
function enforced({ workspace, item, how, guards: all }: ExposeChange, guards: Guards, tool: string): ToolFilter {
  const binding = all.filter((one) => one === guards || one === all[0] || one.site.scope === "user");
  const denies = binding.flatMap(({ permissions }) => permissions?.deny ?? []);
  const narrowing = guards.site.scope === "project" ? guards.hub?.settings.items.get(item.id) : undefined;
  const callers = how === "skill" ? [] : [tool];
  return allOf([
    filterOf(workspace, item, callers),
    narrowing?.tools,
    ...callers.map((id) => narrowing?.tools?.for?.[id]),
    { deny: deniedBy(denies, item.name) },
  ]);
}

/** What `filter` stops and `known` lets through. */
function beyond({ allow, deny = [] }: ToolFilter, known: ToolFilter): ToolFilter | undefined {
  const mayPass = (pattern: string) =>
    letsThrough({ deny: known.deny }, pattern) && (pattern.includes("*") || letsThrough(known, pattern));
  const isNarrower = allow && !(known.allow ?? ["*"]).every((name) => letsThrough({ allow }, name));
  const more = allOf([{ allow: isNarrower ? allow : undefined, deny: deny.filter(mayPass) }]);
  return sameValue(more, {}) ? undefined : more;
}

function carry(
  change: ExposeChange,
  guards: Guards,
  tool: string,
  path: string,
  rule: string,
  filter: ToolFilter,
): void {
  const { workspace, item, isNew } = change;
  const more = beyond(filter, enforced(change, guards, tool));
  if (!more) return;
  // A project that is merely opened must not edit the user's hub, nor one person's settings a team's.
  const isForeign = guards.site.scope !== workspace.site.scope || path.endsWith(".local.json");
  if (isNew || !isForeign) return void change.carried.push({ path, rule, filter: more });
  const names = (more.deny ?? []).map((name) => `mcp__${item.name}__${name}`).join(", ");
  const wayOut = more.allow
    ? `Put that list under tools.allow in ${item.file}`
    : `Add ${names} to deny in permissions.yaml of the ${guards.site.scope} hub`;
  change.blockers.push({ path, rule, wayOut });
}

function carryOff(change: ExposeChange, tool: string, path: string, rule: string): void {
  const { workspace, item, how, tools } = change;
  const others = tools.filter((id) => id !== tool);
  const isShared = workspace.places.some(({ kind, readers }) => {
    const ids = readers.filter(isGoodFor).map((reader) => reader.tool.id);
    return kind === (how === "skill" ? "skill" : "mcp") && ids.includes(tool) && ids.some((id) => others.includes(id));
  });
  if (!isShared) return void change.carried.push({ path, rule, except: tool });
  const wayOut = `Switch it on there, or run \`loadout disable ${item.id} --targets ${tool}\` and see what the tools that share its files still show it`;
  change.blockers.push({ path, rule, wayOut });
}

function checkSwitch(change: ExposeChange, guards: Guards, tool: string, rule: FoundRule): void {
  const { workspace, item, how, blockers } = change;
  const { effect, pattern, path, text, project } = rule;
  const names = pattern.split("\n");
  if (effect === "only" && how !== "skill" && names.includes(item.name) && !names.includes(GATEWAY))
    blockers.push({ path, rule: text, wayOut: `Add ${GATEWAY} to that list` });
  if (names.includes(item.name) === (effect === "only")) return;
  if (effect === "entry") {
    const wayOut = "Move what it says to `items` in the project's hub, and delete it";
    return void (guards.site.scope !== workspace.site.scope && blockers.push({ path, rule: text, wayOut }));
  }
  const root = project ?? guards.site.root;
  const own = workspace.site.root;
  if (own && root && root !== own) return;
  if (!project && guards.site.scope === workspace.site.scope && !path.endsWith(".local.json"))
    return carryOff(change, tool, path, text);
  const there = change.guards.find(({ site }) => site.root === root);
  if (!own && !there && !change.isNew) return;
  const switches = there?.hub?.settings.items.get(item.id);
  if (!own && there?.hub && (!isOn(there.hub, item.id) || switches?.targets?.includes(tool) === false)) return;
  const wayOut = own
    ? "Switch it on there"
    : `Switch it on there, or set \`items: {${item.id}: {enabled: false}}\` in the hub of ${root}`;
  blockers.push({ path, rule: project ? `${text}, for ${project}` : text, wayOut });
}

function checkRules(change: ExposeChange, guards: Guards, tool: string): void {
  const { item, how, known, blockers } = change;
  const naming = RULE_KEEPERS[tool]!;
  const prefix = naming.prefix(item.name);
  const rules = guards.rulesOf(tool);
  const visible = (name: string) => visibleName(naming, how, item.name, name);
  const inForce = change.guards
    .filter((one) => one === guards || one.site.scope === "user")
    .flatMap((one) => one.rulesOf(tool));
  const isStopped = (name: string, effects: string[]) =>
    inForce.some(({ effect, pattern }) => effects.includes(effect) && matchesStars(pattern, visible(name)));
  const hubs = guards.hub;
  for (const [at, rule] of rules.entries()) {
    const { effect, pattern, path, text } = rule;
    if (effect === "off" || effect === "only" || effect === "entry") checkSwitch(change, guards, tool, rule);
    else if (effect === "hook") {
      const isHubs = [...(hubs?.items.values() ?? [])].some(
        (one) => one.kind === "hook" && one.fields.command === rule.command,
      );
      const missed = toolsMatchedBy(pattern, prefix, known).find((name) =>
        how === "skill" ? !hookMatches(pattern, "AnyTool") : !hookMatches(pattern, visible(name)),
      );
      const wayOut =
        how === "gateway"
          ? `Add ${visible(missed ?? "")} to its matcher, or take it into the hub with \`loadout adopt\``
          : "Use `expose: gateway`, and take the hook into the hub with `loadout adopt`";
      if (missed !== undefined && !isHubs) blockers.push({ path, rule: text, wayOut });
    } else if (effect === "deny") {
      const deny = remainders(pattern, prefix);
      // In OpenCode's maps a later rule wins, which is how people write a list of what is allowed.
      const later = rules
        .slice(at + 1)
        .filter((one) => one.path === path && (one.effect === "allow" || one.effect === "ask"));
      const allow = unique(later.flatMap((one) => remainders(one.pattern, prefix)));
      const holds = how !== "skill" && allow.length === 0 && deny.every((name) => matchesStars(pattern, visible(name)));
      const filter = deny.includes("*") && allow.length > 0 ? { allow } : { deny };
      if (deny.length > 0 && !holds) carry(change, guards, tool, path, text, filter);
    } else if (effect !== "allow") {
      const hubAsks =
        effect === "ask" ? (guards.permissions?.ask ?? []).flatMap((one) => toolsNamedBy(one.tool, item.name)) : [];
      const stopped = enforced(change, guards, tool);
      const missed = remainders(pattern, prefix).find(
        (name) => !hubAsks.includes(name) && beyond({ deny: [name] }, stopped) && !isStopped(name, ["deny", effect]),
      );
      if (missed !== undefined)
        blockers.push({ path, rule: text, wayOut: `Add the same rule there for ${visible(missed)}` });
    }
  }
}

/** Carries the clients' own denies and off switches over to the hub, and finds their other rules that would not hold. */
export function checkClientGuards(change: ExposeChange): void {
  const { workspace, item, tools, guards: all } = change;
  for (const { path, tools: readers, reading } of ownEntriesOf(workspace, { item, wanted: tools })) {
    const filter = reading?.fields.tools as ToolFilter | undefined;
    if (filter) carry(change, all[0]!, readers[0]!, path, "the entry's list of tools", filter);
    for (const tool of reading && isSwitchedOff(reading.own) ? readers : [])
      carryOff(change, tool, path, "the entry's off switch");
  }
  for (const tool of tools) {
    if (isSwitchedOff(item.overrides[tool] ?? {})) carryOff(change, tool, item.file, `overrides.${tool}`);
    if (RULE_KEEPERS[tool]) for (const guards of all) checkRules(change, guards, tool);
    else if (switchedOffIn(workspace, tool, "mcp").includes(item.name))
      carryOff(change, tool, item.file, `${tool}'s own off switch`);
  }
  for (const { path, message } of change.isNew ? all.flatMap(({ unreadable }) => unreadable) : [])
    change.blockers.push({ path, rule: `any rule in this file (${message})`, wayOut: "Mend the file" });
}
