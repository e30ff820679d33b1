import { nameKey } from "../hub/callables/types.ts";
import { GATEWAY, letsThrough, matchesStars } from "../hub/exposure.ts";
import { gatewayName } from "../hub/gateway-names.ts";
import type { Fields } from "../system/values.ts";
import { repairTool } from "./repair.ts";
import { deniedBy, type Roster } from "./roster.ts";
import type { McpTool } from "./types.ts";

export interface OfferedSkill {
  name: string;
  description: string;
  input: Fields;
}

/** The callable skills of one client. The runtime lies above the gateway, so the daemon hands this in. */
export interface SkillServer {
  list(): Promise<OfferedSkill[]>;
  /** Gives a tool's result, also for a skill that fails. */
  call(
    name: string,
    input: Fields,
    options: { signal: AbortSignal; traceparent?: string; caller: string },
  ): Promise<Fields>;
}

const toolNameOf = (skill: string) => gatewayName("skill", skill);

export const mayBeSkillTool = (tool: string) => tool.startsWith("skill__");

/** By the name of its tool, or as the skill that it is. */
function isDenied(name: string, denies: NonNullable<Roster["denies"]>): boolean {
  const asSkill = denies.filter(({ tool }) => tool.toLowerCase() === "skill");
  if (asSkill.some(({ pattern = "*" }) => matchesStars(nameKey(pattern.replace(/[ :]\*$/, "")), nameKey(name))))
    return true;
  return !letsThrough({ deny: deniedBy(denies, GATEWAY) }, toolNameOf(name));
}

/** What the gateway lists for the skills that the hubs do not deny, by each skill's name. */
export function skillTools(skills: OfferedSkill[], denies: Roster["denies"]): Map<string, McpTool> {
  const allowed = denies ? skills.filter(({ name }) => !isDenied(name, denies)) : [];
  return new Map(
    allowed.map(({ name, description, input }) => [
      name,
      repairTool({ name: toolNameOf(name), description: description || `Runs the skill ${name}.`, inputSchema: input }),
    ]),
  );
}
