import type { Problem } from "../system/errors.ts";

export const STEPS = ["lint", "sync", "lock", "policy", "budget"] as const;
export type Step = (typeof STEPS)[number];

/** What one step found. It fails if it has an error. */
export interface Outcome {
  summary: string;
  errors: Problem[];
  warnings?: Problem[];
}
