import { keyedEntry } from "../../hub/defined.ts";
import { allOf, type Exposure, type ToolFilter, usesGateway } from "../../hub/exposure.ts";
import type { Defined } from "../../hub/items.ts";
import { settingsPath } from "../../hub/settings-file.ts";
import { isMeantFor } from "../../hub/switches.ts";
import { parseSlot } from "../../system/edit/parts.ts";
import { readYaml } from "../../system/edit/yaml.ts";
import { attempt } from "../../system/errors.ts";
import { valueHash } from "../../system/hash.ts";
import { asMap, sameValue, unique, uniqueBy, valueAt } from "../../system/values.ts";
import { settingsTask } from "../hub-files.ts";
import { byAddress } from "../ledger.ts";
import { hubWrite } from "../plan/compare-value.ts";
import { projectsOf } from "../plan/item-layout.ts";
import type { Plan, PlanOptions } from "../plan/settle.ts";
import type { Conflict } from "../report.ts";
import { bookkeeping } from "../task.ts";
import type { Workspace } from "../workspace.ts";
import type { ExposeChange } from "./change.ts";
import { checkClientGuards } from "./client-guards.ts";
import { exposureNow } from "./delivered.ts";
import { checkFormerNames } from "./former-names.ts";
import type { ServerRequest } from "./gateway.ts";
import { checkHubGuards } from "./hub-guards.ts";
import { knownListing } from "./listing.ts";
import { guardsAround } from "./surroundings.ts";

/** A shell command does not say which tool or which project's list it comes from, and a skill is seen everywhere. */
function checkSkill({ workspace, item, tools, blockers }: ExposeChange): void {
  const path = settingsPath(workspace.site);
  const wayOut = "Use `expose: search`, which costs as little";
  const narrowed = Object.keys(workspace.hub.settings.items.get(item.id)?.tools?.for ?? {});
  if (projectsOf(workspace, item)) blockers.push({ path, rule: "projects", wayOut });
  for (const tool of narrowed.filter((id) => tools.includes(id)))
    blockers.push({ path, rule: `tools.for.${tool}`, wayOut });
}

/** Whether a copy of the item is no longer as Loadout left it, so that sync would not write over it. */
function isEdited(workspace: Workspace, id: string): boolean {
  return byAddress(workspace.ledger.byItem.get(id) ?? []).some((claims) => {
    const { path, slot } = claims[0]!;
    const found = attempt([], path, () => workspace.file(path).get(parseSlot(slot)));
    return found !== undefined && !claims.some(({ hash }) => hash === valueHash(found));
  });
}

export function review(
  workspace: Workspace,
  { item, wanted }: ServerRequest,
  step: Pick<ExposeChange, "how" | "was" | "isNew">,
  { items, force }: PlanOptions = {},
): ExposeChange {
  const { how, was, isNew } = step;
  const known = knownListing(workspace, item)?.tools.map(({ name }) => name) ?? [];
  const guards = guardsAround(workspace, isNew);
  const rewrites = (id: string) => !isNew || ((items?.includes(id) ?? true) && (force || !isEdited(workspace, id)));
  const change: ExposeChange = {
    ...step,
    workspace,
    item,
    tools: wanted,
    rewrites,
    guards,
    known,
    blockers: [],
    carried: [],
  };
  checkClientGuards(change);
  // A tool in which the server is off has no guard to lose.
  change.tools = wanted.filter((tool) => !change.carried.some(({ except }) => except === tool));
  if (how !== "direct") checkHubGuards(change);
  if (was && was !== how && usesGateway(was)) checkFormerNames(change);
  if (how === "skill") checkSkill(change);
  return change;
}

export function conflictsOf({ item, how, was = "direct", blockers, isNew }: ExposeChange): Conflict[] {
  const fallback = `\`expose: ${isNew ? was : "direct"}\``;
  return uniqueBy(blockers, ({ path, rule }) => `${path}\0${rule}`).map(({ path, rule, wayOut }) => ({
    path,
    item: item.id,
    isGuard: true,
    reason: isNew
      ? `${rule} would not hold with \`expose: ${how}\`, so the server stays as it was`
      : `${rule} does not hold with \`expose: ${how}\``,
    hint: wayOut.includes(fallback) ? `${wayOut}.` : `${wayOut}; or ${isNew ? "keep" : "go back to"} ${fallback}.`,
  }));
}

/**
 * What sync would stop on if a server of this hub were exposed as `how` to these tools. None means that it would go
 * through, carrying the tools' own denies into the hub. Reads the disk, and writes nothing.
 */
export function exposeBlockers(workspace: Workspace, item: Defined, how: Exposure, tools: string[]): Conflict[] {
  const wanted = tools.filter((tool) => isMeantFor(workspace.hub, item.id, tool));
  return conflictsOf(review(workspace, { item, wanted }, { how, was: exposureNow(workspace, item), isNew: true }));
}

function filterWrites(workspace: Workspace, item: Defined, filter: ToolFilter) {
  const root = readYaml(workspace.file(item.file).text ?? "").value;
  const { at } = keyedEntry("mcp", root, item.name);
  const spelled = (path: string[], key: string) => {
    const map = valueAt(root, path);
    return [...path, Object.keys(asMap(map)).find((other) => other.toLowerCase() === key) ?? key];
  };
  return Object.entries(filter)
    .filter(([side, names]) => !sameValue(names, valueAt(item.fields, ["tools", side])))
    .map(([side, names]) => hubWrite(workspace, item.file, { key: spelled(spelled(at, "tools"), side) }, names));
}

/** Plans the edits of the hub, which come before any other write, and returns the request as it then stands. */
export function carryOver(plan: Plan, { workspace, item, tools, carried }: ExposeChange): ServerRequest {
  const { hub } = workspace;
  const filters = carried.flatMap(({ filter }) => filter ?? []);
  const filter = allOf([item.fields.tools as ToolFilter | undefined, ...filters]);
  const off = unique(carried.flatMap(({ except }) => except ?? []));
  const edit = { item: item.id, action: "update" as const };
  if (filters.length > 0)
    plan.tasks.push(bookkeeping(workspace, item.file, { ...edit, writes: filterWrites(workspace, item, filter) }));
  if (off.length > 0) {
    const except = [...(hub.settings.stated.get(item.id)?.except ?? []), ...off];
    plan.tasks.push(...settingsTask(workspace, undefined, new Map([[item.id, { except }]])));
    hub.settings.items.set(item.id, { ...hub.settings.items.get(item.id), targets: tools });
  }
  for (const { path, rule, except } of carried) {
    const where = except ? `\`except: [${except}]\` under items` : "its `tools`, for every tool";
    plan.warnings.push({ path, message: `${item.id}: ${rule} is carried into the hub, as ${where}` });
  }
  return { item: filters.length > 0 ? { ...item, fields: { ...item.fields, tools: filter } } : item, wanted: tools };
}
