import { runHook } from "./hooks.ts";
import { checkPermissions } from "./permissions.ts";
import type { Job, Payload, Verdict } from "./types.ts";

export const eventOf = (job: Job) => (job === "permissions" ? "PreToolUse" : job.event);

export async function judge(job: Job, payload: Payload): Promise<Verdict> {
  return job === "permissions" ? checkPermissions(payload) : runHook(job, payload);
}
