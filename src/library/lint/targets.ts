import { join } from "node:path";
import { FOLDERS, type Item } from "../../hub/items.ts";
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

interface Limit {
  tools: string[];
  kind: Item["kind"];
  key?: string;
  /** What the tool does with an item that is past the limit. */
  fault: (subject: PageSubject) => string | false;
}

/** Limits that a file can break though it renders without a loss. */
const LIMITS: Limit[] = [
  {
    tools: ["claude-code"],
    kind: "skill",
    key: "description",
    fault: ({ item }) => item.description.length > 1536 && "the description is cut after 1,536 characters",
  },
  {
    tools: ["github-copilot", "copilot-cli"],
    kind: "agent",
    fault: ({ body }) => body.length > 30_000 && `the prompt has ${body.length} characters, and the limit is 30,000`,
  },
];

export function checkLimits(subject: PageSubject, tools: Tool[]): Remark[] {
  return LIMITS.flatMap((limit): Remark | [] => {
    const hit = tools.filter(({ id }) => limit.tools.includes(id)).map(({ id }) => id);
    const fault = hit.length > 0 && limit.kind === subject.item.kind && limit.fault(subject);
    if (!fault) return [];
    return {
      severity: "warning",
      rule: "target-limit",
      line: subject.lineOf(limit.key ?? ""),
      message: `${nameTools(hit)}: ${fault}`,
    };
  });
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
    const skills = items.filter((item) => item?.kind === "skill");
    const total = skills.reduce((sum, { name, description }) => sum + perSkill + name.length + description.length, 0);
    if (total <= characters) return [];
    return {
      severity: "warning",
      rule: "target-limit",
      path: join(workspace.site.dir, FOLDERS.skill),
      message: `${nameTools([tool])}: the list of ${skills.length} skills takes ${total} characters; past about ${characters}, skills are listed by name alone`,
      hint: "Shorten the descriptions, or switch skills off with `loadout disable` or a profile.",
    };
  });
}

/** It is no fault of the item that a tool lacks its whole kind, or a key of it. One that is left out or cut needs a look. */
function isGrave({ field, reason }: Loss, { kind }: Item): boolean {
  return field !== kind && /not written$|reads only the first|limit/.test(reason);
}

/** What rendering an item for its tools loses, once for each cause. */
export function checkLosses(subject: Subject, losses: Loss[]): Finding[] {
  // What makes a tool skip a SKILL.md is reported with its line, as a flaw.
  const causes = groupBy(
    losses.filter(({ field }) => field !== "SKILL.md"),
    ({ reason }) => reason,
  );
  const remarks = [...causes].map(([reason, group]): Remark => {
    const fields = unique(group.map(({ field }) => field));
    return {
      severity: isGrave(group[0]!, subject.item) ? "warning" : "info",
      rule: "render",
      line: subject.lineOf(...fields[0]!.split(".")),
      message: `${nameTools(unique(group.map(({ target }) => target)))}: ${nameSome(fields)}: ${reason}`,
    };
  });
  return about(subject, remarks);
}
