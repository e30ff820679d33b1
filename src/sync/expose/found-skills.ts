import { matchesStars } from "../../hub/exposure.ts";
import { type Item, itemId } from "../../hub/items.ts";
import { shellWord } from "../../system/shell-words.ts";
import { append } from "../../system/values.ts";
import { namesIn } from "../../targets/dialects/access.ts";
import type { Request } from "../plan/layout.ts";
import { switchedOffIn } from "../plan/off.ts";
import type { Plan } from "../plan/settle.ts";
import type { Loss } from "../report.ts";
import { guardsAround } from "./surroundings.ts";

// A skill that is `expose: search` is loaded from the shell, so nothing that a tool does with a skill's name reaches it.

/** A tool's off switches, asks and denies for skills, each with the names that it is for. */
function guardsIn({ workspace }: Plan, tool: string): { names: string; rule: string; path?: string }[] {
  const rules = guardsAround(workspace, false).flatMap((guards) => {
    const { deny = [], ask = [] } = (tool === "claude-code" && guards.permissions) || {};
    const own = guards.rulesOf(tool).filter(({ effect }) => effect === "deny" || effect === "ask");
    return [...own, ...[...deny, ...ask].map(({ text }) => ({ typed: text, text, path: guards.site.dir }))];
  });
  return [
    ...switchedOffIn(workspace, tool, "skill").map((names) => ({ names, rule: `${tool}'s own off switch` })),
    ...rules.flatMap(({ typed = "", text, path }) => {
      const names = /^Skill\((.+?)(?:[ :]\*)?\)$/.exec(typed.trim())?.[1];
      // One that is for every skill is for the generated skill too.
      return names && names !== "*" ? { names, rule: text, path } : [];
    }),
  ];
}

/** The skills that a search would get round some guard for. Each is a conflict. */
export function guardedSkills(plan: Plan, skills: Request[]): Set<Item> {
  const guarded = new Set<Item>();
  for (const tool of plan.targets.all) {
    for (const { names, rule, path } of guardsIn(plan, tool)) {
      for (const { item, wanted } of skills) {
        if (guarded.has(item) || !wanted.includes(tool) || !matchesStars(names, item.name)) continue;
        guarded.add(item);
        if (!plan.includes(item.id)) continue;
        plan.conflicts.push({
          path: path ?? item.file,
          item: item.id,
          isGuard: true,
          reason: `${rule} does not hold with \`expose: search\`, so the skill stays listed`,
          hint: `Set \`${item.id}: { expose: direct }\` under items, or run \`loadout disable ${shellWord(item.id)}\`.`,
        });
      }
    }
  }
  return guarded;
}

/** `finder` are the tools that get the generated skill, and `others` what is synced as usual. */
export function noteFoundSkills({ losses }: Plan, skills: Request[], finder: string[], others: Request[]): void {
  const found = new Set(skills.map(({ item }) => item.id));
  const lose = ({ id }: Item, targets: string[], field: string, reason: string) =>
    append(
      losses,
      targets.map((target): Loss => ({ item: id, target, field, reason })),
    );
  for (const { item, wanted } of skills) {
    const unmeant = finder.filter((tool) => !wanted.includes(tool));
    lose(item, unmeant, "targets", "not meant for this tool, but its search for skills finds it");
  }
  for (const { item, wanted } of others) {
    const preloaded = item.kind === "agent" ? (namesIn(item.fields.skills) ?? []) : [];
    for (const name of preloaded.filter((one) => found.has(itemId("skill", one))))
      lose(item, wanted, "skills", `skill/${name} is \`expose: search\`, so the tool does not have it to load`);
  }
}
