import { callsOf } from "./calls.ts";
import { runCommand } from "./run-command.ts";
import type { HookJob, Payload, Verdict } from "./types.ts";
import { verdictOf } from "./verdict.ts";

function matches(matcher: string, value: string): boolean {
  if (!matcher) return true;
  const names = value === "Agent" ? [value, "Task"] : [value];
  const listed = /^[\w|, -]+$/.test(matcher) && matcher.split(/[|, ]+/);
  return names.some((name) => (listed ? listed.includes(name) : new RegExp(matcher).test(name)));
}

/** What Claude Code would have sent the hook: one payload for each time that it would have run it. */
function payloadsFor({ event, matcher = "" }: HookJob, given: Payload): Payload[] {
  const payload = { ...given, hook_event_name: event };
  if (event.endsWith("ToolUse")) {
    const response = given.tool_response ?? given.tool_result;
    const calls = callsOf(given, matcher).flatMap(
      (call) => [call, call.through].find((one) => one && matches(matcher, one.name)) ?? [],
    );
    return calls.map(({ name, input }) => ({
      ...payload,
      tool_name: name,
      tool_input: input,
      tool_response: response,
    }));
  }
  if (event.startsWith("Session")) {
    if (given.source === "new") payload.source = "startup";
    return matches(matcher, payload.source ?? payload.reason ?? "") ? [payload] : [];
  }
  // Qwen Code also sends this event after each tool call.
  return event === "UserPromptSubmit" && !given.prompt ? [] : [payload];
}

export async function runHook(hook: HookJob, given: Payload): Promise<Verdict> {
  const all: Record<string, string> = {};
  for (const payload of payloadsFor(hook, given)) {
    const verdict = verdictOf(hook.event, await runCommand(hook, payload));
    for (const [key, message] of Object.entries(verdict)) {
      if (message) all[key] = all[key] ? `${all[key]}\n${message}` : message;
    }
    if (all.block && hook.event === "PreToolUse") break;
  }
  return all;
}
