import type { Outcome, Reply, Verdict } from "./types.ts";

export const BLOCKED = "Blocked by a hook.";

function replyIn(stdout: string): Reply | undefined {
  try {
    return stdout.trimStart().startsWith("{") ? (JSON.parse(stdout) as Reply) : undefined;
  } catch {
    return undefined;
  }
}

/** Claude Code's contract, but an allow is never passed on, since it could override the tool's own rules. */
export function verdictOf(event: string, { code, stdout, stderr }: Outcome): Verdict {
  if (code === 2) return event.startsWith("Session") ? {} : { block: stderr.trim() || BLOCKED };
  if (code !== 0) return { error: stderr.trim() || "A hook failed or timed out." };
  const reply = replyIn(stdout);
  if (!reply) return ["SessionStart", "UserPromptSubmit"].includes(event) ? { context: stdout.trim() } : {};
  const details = reply.hookSpecificOutput ?? {};
  const reason = details.permissionDecisionReason || reply.reason || reply.stopReason || BLOCKED;
  if (details.permissionDecision === "deny" || reply.decision === "block") return { block: reason };
  if (reply.continue === false && event !== "Stop") return { block: reason };
  if (details.updatedInput) return { block: "A hook would change this call, which it can do only in Claude Code." };
  return details.permissionDecision === "ask" ? { ask: reason } : { context: details.additionalContext };
}
