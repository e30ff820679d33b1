import type { Narrowing } from "../hub/locate.ts";
import type { SkillServer } from "../mcp/skill-tools.ts";
import { OPERATIONS, type OutcomeOf } from "../runtime/operations.ts";
import type { Grant } from "../system/grant.ts";
import type { Host } from "../system/host.ts";
import type { ErrorJson } from "../system/run-errors.ts";
import { type Fields, isFields } from "../system/values.ts";
import type { Runtimes } from "./runtimes.ts";

const asText = (text: string) => ({ type: "text", text });

function explained({ type, message, hint, cause }: ErrorJson): string[] {
  const below = cause && !message.includes(cause.message) ? explained(cause) : [];
  return [`${type}: ${message}`, ...(hint ? [hint] : []), ...below];
}

function toolResult({ value, error, trace_id, warnings }: OutcomeOf<"callSkill">): Fields {
  const _meta = { "loadout/trace_id": trace_id, "loadout/warnings": warnings };
  if (error) return { content: [asText(explained(error).join("\n"))], isError: true, _meta };
  const { result = null } = value;
  const content = [asText(typeof result === "string" ? result : JSON.stringify(result))];
  return { content, ...(isFields(result) && { structuredContent: result }), _meta };
}

/** The callable skills, for one client of the gateway. */
export function skillServer(
  runtimes: Runtimes,
  scope: Narrowing & { host: Host; targets?: string[]; grant?: Grant },
): SkillServer {
  return {
    list: () =>
      runtimes.with(scope.host, scope, async ({ skills }) =>
        skills.list(scope.targets).skills.filter(({ isServed, isTrusted }) => isServed && isTrusted),
      ),
    async call(name, input, options) {
      const request = { name, input, ...options, grant: scope.grant };
      const outcome = await runtimes.with(scope.host, scope, (runtime) => OPERATIONS.callSkill(runtime, request));
      return toolResult(outcome);
    },
  };
}
