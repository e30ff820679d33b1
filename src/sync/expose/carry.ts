import { allOf, GATEWAY, letsThrough, type ToolFilter } from "../../hub/exposure.ts";
import { isOn } from "../../hub/switches.ts";
import { deniedBy } from "../../mcp/roster.ts";
import { sameValue } from "../../system/values.ts";
import { toolsServedBy } from "../../targets/places.ts";
import type { ExposeChange } from "./change.ts";
import { filterOf } from "./delivered.ts";
import type { FoundRule, Guards } from "./surroundings.ts";

// A tool's own denies and off switches go by the server's name. The hub takes over those that it can.

/** What Loadout refuses anyway to a caller who is bound by these guards. */
export function enforced(
  { workspace, item, how, guards: all }: ExposeChange,
  guards: Guards,
  tool: string,
): ToolFilter {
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
export function beyond({ allow, deny = [] }: ToolFilter, known: ToolFilter): ToolFilter | undefined {
  const mayPass = (pattern: string) =>
    letsThrough({ deny: known.deny }, pattern) && (pattern.includes("*") || letsThrough(known, pattern));
  const isNarrower = allow && !(known.allow ?? ["*"]).every((name) => letsThrough({ allow }, name));
  const more = allOf([{ allow: isNarrower ? allow : undefined, deny: deny.filter(mayPass) }]);
  return sameValue(more, {}) ? undefined : more;
}

export function carry(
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

export function carryOff(change: ExposeChange, tool: string, path: string, rule: string): void {
  const { workspace, how, tools } = change;
  const others = tools.filter((id) => id !== tool);
  const isShared = workspace.places.some((place) => {
    const ids = toolsServedBy(place);
    return (
      place.kind === (how === "skill" ? "skill" : "mcp") && ids.includes(tool) && ids.some((id) => others.includes(id))
    );
  });
  if (!isShared) return void change.carried.push({ path, rule, except: tool });
  const wayOut = `Switch it on there, since ${tool} shares the ${how === "skill" ? "skill" : "gateway's entry"} with other tools`;
  change.blockers.push({ path, rule, wayOut });
}

export function checkSwitch(change: ExposeChange, guards: Guards, tool: string, rule: FoundRule): void {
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
