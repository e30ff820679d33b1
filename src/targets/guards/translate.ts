import type { Scope } from "../../hub/items.ts";
import { type Effect, EFFECTS, type Permissions, type Rule } from "../../hub/permissions.ts";
import { type Check, checkOf, mayOverlap } from "./checks.ts";
import { SAY } from "./rules.ts";
import { CLAUDE, CODEX, type Guarded } from "./tools.ts";

export interface Said {
  effect: Effect;
  rule: Rule;
  words: string[];
}

/** A hub's permissions for one tool. They allow nothing that the hub's do not. */
export interface Translation {
  /** In the tool's own rules. */
  said: Said[];
  /** For the adapter to test before each call. */
  checks: { deny: Check[]; ask: Check[] };
  losses: { effect: Effect; rule: Rule; reason: string }[];
}

const UNSAID: Record<Effect, string> = {
  deny: "the tool cannot be made to refuse this; not written",
  ask: "the tool cannot be made to ask about this; not written",
  allow: "the tool has no rule that allows exactly this; not written",
};

function caveatOf(tool: Guarded, effect: Effect, { tool: name, pattern }: Rule): string | undefined {
  if (tool === CLAUDE || effect === "allow") return undefined;
  if (tool === CODEX && effect === "ask") return "it does not ask about a command with a redirection or a variable";
  if (name !== "Read" || pattern === undefined) return undefined;
  return "a search of the folder above, or a program that opens the file itself, can still read it";
}

export function translate(permissions: Permissions, tool: Guarded, scope: Scope): Translation {
  const { rules, only, lacks } = tool;
  const say = rules && (rules.scopes?.includes(scope) ?? true) ? SAY[rules.form] : undefined;
  const result: Translation = { said: [], checks: { deny: [], ask: [] }, losses: [] };
  const lost: Rule[] = [];
  const testable = (rule: Rule) => {
    const isSeen = (only?.includes(rule.tool) ?? true) && (!lacks?.includes(rule.tool) || isPath(rule));
    return tool.adapter !== undefined && isSeen ? checkOf(rule, scope) : undefined;
  };
  for (const effect of EFFECTS) {
    for (const rule of permissions[effect]) {
      const lose = (reason: string) => result.losses.push({ effect, rule, reason });
      const words = say?.(rule, effect, scope);
      if (effect === "allow") {
        if (!words) lose(UNSAID.allow);
        else if (lost.some((other) => mayOverlap(rule, other)))
          lose("a deny or an ask that narrows it cannot be said; not written");
        else result.said.push({ effect, rule, words });
        continue;
      }
      const isSure = words && !(rules?.isLeaky && rule.tool === "Bash" && rule.pattern !== undefined);
      const check = (effect === "deny" || tool.canAsk) && !isSure ? testable(rule) : undefined;
      if (words) result.said.push({ effect, rule, words });
      if (check) result.checks[effect].push(check);
      if (!words && !check) lost.push(rule);
      const reason = words || check ? caveatOf(tool, effect, rule) : UNSAID[effect];
      if (reason) lose(reason);
    }
  }
  return result;
}

/** The adapter also looks for a denied path in the shell's commands. */
const isPath = ({ tool, pattern }: Rule) => tool === "Read" && pattern !== undefined;
