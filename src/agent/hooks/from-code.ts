import { waitFor } from "../../runtime/services/waiting.ts";
import { type Run, warn } from "../../system/run.ts";
import type { Fields } from "../../system/values.ts";
import type { Hooks, Verdict } from "./hooks.ts";
import { limitedStop } from "./stop-limit.ts";

type CodeHook<Event> = (event: Event & { agent: string }) => Promise<Verdict | void> | Verdict | void;

/** The hooks of a program that uses the library. They get plain data. */
export interface CodeHooks {
  promptSubmit?: CodeHook<{ prompt: string }>;
  beforeTool?: CodeHook<{ tool: string; input: Fields }>;
  afterTool?: CodeHook<{ tool: string; input: Fields; result: string; isError: boolean }>;
  stop?: CodeHook<{ result: string; isRepeat: boolean }>;
}

/** A guard that throws has not said yes. */
async function call(
  name: keyof CodeHooks,
  run: Run,
  hook: () => ReturnType<CodeHook<object>>,
): Promise<Verdict | void> {
  try {
    return await waitFor((async () => hook())(), run.signal);
  } catch (error) {
    run.signal.throwIfAborted();
    const message = `the ${name} hook failed: ${error instanceof Error ? error.message : String(error)}`;
    warn(run, message);
    return name === "promptSubmit" || name === "beforeTool" ? { block: message } : undefined;
  }
}

export const hooksFromCode = (given: CodeHooks): Hooks => ({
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
