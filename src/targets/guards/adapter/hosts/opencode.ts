import { eventOf, judge } from "../judge.ts";
import { addRules } from "../opencode-rules.ts";
import { readChecks } from "../permissions.ts";
import type { Input, Job } from "../types.ts";

interface ToolCall {
  tool: string;
  sessionID: string;
  args?: Input;
}

interface ToolResult {
  output: string;
  content?: unknown;
}

function handlersFor(job: Job, cwd: string) {
  const judgeCall = ({ tool, sessionID }: ToolCall, input?: Input, response?: ToolResult) =>
    judge(job, { session_id: sessionID, cwd, tool_name: tool, tool_input: input, tool_response: response });
  if (eventOf(job) === "PostToolUse") {
    return {
      async "tool.execute.after"(call: ToolCall, result: ToolResult) {
        const { block, context } = await judgeCall(call, call.args, result);
        const note = block ?? context;
        if (note && Array.isArray(result.content)) result.content.push({ type: "text", text: note });
        else if (note) result.output += `\n\n${note}`;
      },
    };
  }
  return {
    async config(config: { permission?: unknown }) {
      const rules = job === "permissions" && readChecks().bash;
      if (rules) addRules(config, rules);
    },
    async "tool.execute.before"(call: ToolCall, { args }: { args?: Input }) {
      const { block, ask } = await judgeCall(call, args);
      if (block ?? ask) throw new Error(block ?? ask);
    },
  };
}

/** Makes the OpenCode plugin for one hook, or for the permissions. */
export function plugin(job: Job) {
  return async ({ directory }: { directory: string }) => handlersFor(job, directory);
}
