import { RunError } from "../system/run-errors.ts";
import type { Run } from "../system/run.ts";

export const STOP_REASONS = [
  "done",
  "max_turns",
  "token_budget",
  "cost_budget",
  "context_overflow",
  "model_unavailable",
  "output_limit",
  "refused",
  "blocked",
  "aborted",
  "error",
] as const;
export type StopReason = (typeof STOP_REASONS)[number];

export interface Ending {
  reason: StopReason;
  /** The last that the model said. */
  text: string;
  turns: number;
  /** For every reason but `done`. */
  error?: unknown;
}

/** Thrown by any part of the harness to end the loop. */
export class Stop extends Error {
  readonly reason: StopReason;
  readonly error: RunError;

  constructor(reason: StopReason, error: RunError) {
    super(error.message);
    this.reason = reason;
    this.error = error;
  }
}

export const atLimit = (reason: StopReason, message: string, hint: string) =>
  new Stop(reason, new RunError("LimitError", message, { hint }));

export function reasonFor(error: unknown, { signal }: Run): Pick<Ending, "reason" | "error"> {
  if (signal.aborted) return { reason: "aborted", error: new RunError("SkillError", "the run was interrupted") };
  return error instanceof Stop ? { reason: error.reason, error: error.error } : { reason: "error", error };
}
