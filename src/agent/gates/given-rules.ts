import { AGENT_TOOLS } from "../../hub/agent-tools.ts";
import { matchesStars } from "../../hub/exposure.ts";
import { parseRule, type Rule } from "../../hub/permissions.ts";
import { FieldError, splitList } from "../../hub/schema.ts";
import { LoadoutError } from "../../system/errors.ts";

const TASKS = ["task_create", "task_update", "task_claim", "task_list"];
export const TEAM_TOOLS = [...TASKS, "spawn_teammate", "send_message", "respond"];
const GROUPS = new Map([
  ["tasks", TASKS],
  ["team", TEAM_TOOLS],
]);

function ruleOf(typed: string, ownTools: string[]): Rule[] {
  const group = GROUPS.get(typed.toLowerCase());
  const named =
    group ??
    ownTools
      .concat(/^[a-z_]+\*$/.test(typed) ? [...AGENT_TOOLS.keys()] : [])
      .filter((name) => matchesStars(typed, name));
  if (named.length > 0 && typed !== "*") return named.map((tool) => ({ text: tool, tool }));
  try {
    return [parseRule(typed.replace(/^network\(/i, "WebFetch(domain:"))];
  } catch (error) {
    if (!(error instanceof FieldError)) throw error;
    const why = error.message.endsWith("is not a rule") ? "" : `: ${error.message}`;
    throw new LoadoutError("usage", `${JSON.stringify(typed)} is not a rule${why}`, {
      hint: `${error.details.hint} An MCP tool is mcp__SERVER__TOOL, and a callable skill is skill__NAME.`,
    });
  }
}

/** The rules of `--allow` or `--deny`. `ownTools` are those that a program has added. */
export const givenRules = (typed: string[] = [], ownTools: string[] = []): Rule[] =>
  typed.flatMap((list) => splitList(list)).flatMap((one) => ruleOf(one.trim(), ownTools));
