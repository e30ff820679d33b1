import { join } from "node:path";
import { exposureOf } from "../../hub/exposure.ts";
import { FOLDERS, type Item } from "../../hub/items.ts";
import { PERMISSIONS, PERMISSIONS_FILE } from "../../hub/permissions.ts";
import { maskText } from "../../hub/tokens.ts";
import type { Plan } from "../../sync/plan/settle.ts";
import type { Loss } from "../../sync/report.ts";
import { groupBy, unique } from "../../system/values.ts";
import type { Tool } from "../../targets/tool.ts";
import { type Finding, nameSome, nameTools, type Remark } from "./finding.ts";
import { about, type PageSubject, type Subject } from "./subject.ts";

/** The tools that an item goes to when it is switched on. */
export function toolsFor({ workspace, targets }: Plan, item: Item): Tool[] {
  const only = workspace.hub.settings.items.get(item.id)?.targets;
  return [...targets.active].filter((id) => only?.includes(id) ?? true).map((id) => workspace.catalogue.byId(id));
}

const CLAUDE_LISTING = 1536;

/** The one limit on a single item that sync reports no loss for. */
export function checkListing({ item, lineOf }: PageSubject, tools: Tool[]): Remark[] {
  const isCut = item.kind === "skill" && item.description.length > CLAUDE_LISTING;
  if (!isCut || !tools.some(({ id }) => id === "claude-code")) return [];
  const message = `Claude Code: the description is cut after ${CLAUDE_LISTING} characters`;
  return [{ severity: "warning", rule: "target-limit", line: lineOf("description"), message }];
}

/**
 * The characters that a tool spends on its list of skills, and on each entry besides its name and description.
 * Measured with the real clients; Claude Code's is for its default model, less its built-in skills.
 */
const LIST_BUDGETS = [
  { tool: "claude-code", characters: 23_500, perSkill: 4 },
  { tool: "copilot-cli", characters: 15_000, perSkill: 91 },
];

export function checkListBudgets({ workspace, delivered }: Plan): Finding[] {
  return LIST_BUDGETS.flatMap(({ tool, characters, perSkill }): Finding | [] => {
    const items = [...(delivered.get(tool) ?? [])].map((id) => workspace.hub.items.get(id));
    const skills = items
      .filter((item) => item?.kind === "skill")
      .filter((item) => exposureOf(workspace.hub, item) === "direct");
    const total = skills.reduce((sum, { name, description }) => sum + perSkill + name.length + description.length, 0);
    if (total <= characters) return [];
    return {
      severity: "warning",
      rule: "target-limit",
      path: join(workspace.site.dir, FOLDERS.skill),
      message: `${nameTools([tool])}: the list of ${skills.length} skills takes ${total} characters; past about ${characters}, skills are listed by name alone`,
      hint: "Shorten the descriptions, switch skills off with `loadout disable` or a profile, or give them `expose: search`.",
    };
  });
}

/** Where copies go is for `sync` and `doctor` to say. A skill's flaws and a missing server have rules of their own. */
const isSaidElsewhere = ({ field, reason }: Loss) =>
  ["duplicate", "enabled", "targets", "SKILL.md"].includes(field) || reason.endsWith("which no hub here has");

/** It is no fault of the item that a tool lacks its whole kind, or a key of it. One that is refused or cut needs a look. */
function isGrave({ field, reason }: Loss, { kind }: Item): boolean {
  if (field === kind) return kind !== "hook" && !reason.startsWith("the tool has no ");
  return field === "dependencies.mcp" || /not written$|reads only the first/.test(reason);
}

function byCause(losses: Loss[]): { first: Loss; message: string }[] {
  const causes = groupBy(
    losses.filter((loss) => !isSaidElsewhere(loss)),
    ({ reason }) => reason,
  );
  return [...causes].map(([reason, group]) => {
    const [tools, fields] = [group.map(({ target }) => target), group.map(({ field }) => field)];
    return {
      first: group[0]!,
      message: `${nameTools(unique(tools))}: ${nameSome(unique(fields).map(maskText))}: ${reason}`,
    };
  });
}

/** What rendering an item for its tools loses, once for each cause. */
export function checkLosses(subject: Subject, losses: Loss[]): Finding[] {
  const remarks = byCause(losses).map(({ first, message }): Remark => {
    const severity = isGrave(first, subject.item) ? "warning" : "info";
    return { severity, rule: "render", line: subject.lineOf(...first.field.split(".")), message };
  });
  return about(subject, remarks);
}

/** `permissions.yaml` is no item, but a tool can lose its rules all the same. A `deny` that does not hold needs a look. */
export function checkPermissionLosses({ workspace }: Plan, losses: Loss[]): Finding[] {
  const path = join(workspace.site.dir, PERMISSIONS_FILE);
  return byCause(losses).map(({ first, message }) => {
    return {
      severity: first.field.startsWith("deny") ? "warning" : "info",
      rule: "render",
      path,
      item: PERMISSIONS,
      message,
    };
  });
}
