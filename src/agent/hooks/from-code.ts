import { messageOf } from "../../system/errors.ts";
import { type Run, warn } from "../../system/run.ts";
import { waitFor } from "../../system/waiting.ts";
import type { AgentHooks, HookVerdict } from "../published.ts";
import type { Hooks } from "./hooks.ts";
import { limitedStop } from "./stop-limit.ts";

/** A guard that throws has not said yes. */
async function call(
  name: keyof AgentHooks,
  run: Run,
  hook: () => Promise<HookVerdict | void> | HookVerdict | void,
): Promise<HookVerdict | void> {
  try {
    return await waitFor((async () => hook())(), run.signal);
  } catch (error) {
    run.signal.throwIfAborted();
    const message = `the ${name} hook failed: ${messageOf(error)}`;
    warn(run, message);
    return name === "promptSubmit" || name === "beforeTool" ? { block: message } : undefined;
  }
}

export const hooksFromCode = (given: AgentHooks): Hooks => ({
  promptSubmit: ({ agent, run, prompt }) =>
    agent.role === "lead"
      ? call("promptSubmit", run, () => given.promptSubmit?.({ agent: agent.name, prompt }))
      : undefined,
  beforeTool: ({ agent, run, use: { tool, input } }) =>
    call("beforeTool", run, () =>
      given.beforeTool?.({ agent: agent.name, tool: tool.name, input: structuredClone(input) }),
    ),
  afterTool: ({ agent, run, use: { tool, input }, output: { text: result, isError = false } }) =>
    call("afterTool", run, () => given.afterTool?.({ agent: agent.name, tool: tool.name, input, result, isError })),
  stop: limitedStop("the stop hook", ({ agent, run, result }, isRepeat) =>
    call("stop", run, () => given.stop?.({ agent: agent.name, result, isRepeat })),
  ),
});
