import { json } from "node:stream/consumers";
import { thisTool } from "../header.ts";
import { judge } from "../judge.ts";
import type { Payload, Verdict } from "../types.ts";

/** The verdict as far as this tool can act on it. */
function fitted(event: string, verdict: Verdict): Verdict {
  // After a call there is nothing left to block, and the others would hide the result or the reason.
  const isTooLate = event === "PostToolUse" && verdict.block && thisTool.id !== "codex";
  const timely = isTooLate ? { ...verdict, context: verdict.block, block: undefined } : verdict;
  return thisTool.canAsk ? timely : { ...timely, block: timely.block ?? timely.ask };
}

function detailsOf({ block, ask, context }: Verdict): object | undefined {
  if (block) return { permissionDecision: "deny", permissionDecisionReason: block };
  if (ask) return { permissionDecision: "ask", permissionDecisionReason: ask };
  return context ? { additionalContext: context } : undefined;
}

const print = (value: object) => process.stdout.write(JSON.stringify(value));

/** Copilot CLI hides what a hook writes to stderr, and blocks a prompt only for a reply in JSON. */
function answerCopilot(event: string, verdict: Verdict): void {
  const details = detailsOf(verdict);
  if (verdict.block && event !== "PreToolUse") print({ decision: "block", reason: verdict.block });
  else if (details) print(details);
}

function answer(payload: Payload, verdict: Verdict): void {
  const details = detailsOf(verdict);
  if (verdict.block) {
    process.stderr.write(verdict.block);
    process.exitCode = 2;
  } else if (details) print({ hookSpecificOutput: { hookEventName: payload.hook_event_name, ...details } });
  else if (verdict.error && thisTool.id !== "cursor") print({ systemMessage: verdict.error });
}

/** The arguments are `permissions`, or `hook EVENT MATCHER COMMAND`. */
async function main([kind, event = "PreToolUse", matcher, command = ""]: string[]): Promise<void> {
  const isCopilot = thisTool.id === "copilot-cli";
  // VS Code reads Copilot CLI's hooks too, with other payloads, and runs Claude Code's copy as well.
  if (isCopilot && !process.env.COPILOT_CLI) return;
  const payload = { cwd: process.cwd(), ...((await json(process.stdin)) as Partial<Payload>) };
  const verdict = fitted(event, await judge(kind === "hook" ? { event, matcher, command } : "permissions", payload));
  if (isCopilot) answerCopilot(event, verdict);
  else answer(payload, verdict);
}

await main(process.argv.slice(2));
