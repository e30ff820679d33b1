import { GATEWAY } from "../../hub/exposure.ts";
import { skillTools } from "../../mcp/skill-tools.ts";
import { asFields } from "../../system/json-schema/keywords.ts";
import { type Run, warn } from "../../system/run.ts";
import type { Session } from "../session.ts";
import type { Tool } from "../types.ts";

/** The hubs' callable skills, under the names that the gateway gives them. */
export function callableTools({ runtime, gate }: Session, run: Run): Tool[] {
  const { skills, broken } = runtime.skills.list();
  for (const [name, { message }] of broken) warn(run, `skill/${name} is left out: ${message}`);
  const served = skills.filter(({ isServed }) => isServed);
  for (const { name, isTrusted } of served)
    if (!isTrusted) warn(run, `skill/${name} cannot be called until \`loadout trust\``);
  const offered = skillTools(
    served.filter(({ isTrusted }) => isTrusted),
    gate.denies.map(({ rule }) => rule),
  );
  return [...offered].map(([skill, { name, description = "", inputSchema }]) => ({
    name,
    aliases: [`mcp__${GATEWAY}__${name}`, "Skill"],
    description,
    schema: asFields(inputSchema),
    // The runtime checks it against the schema as its author wrote it.
    check: (input) => input,
    subject: () => ({ kind: "name", text: skill }),
    async run(input, calling) {
      const { result = null } = await runtime.skills.call(skill, input, calling.run);
      return typeof result === "string" ? result : JSON.stringify(result);
    },
  }));
}
