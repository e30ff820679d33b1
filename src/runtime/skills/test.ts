import type { ErrorJson } from "../../system/run-errors.ts";
import type { Fields } from "../../system/values.ts";
import type { Runtime } from "../runtime.ts";

export type Fault = "MCPError" | "APIError" | "TokenLimitExceededError";

export interface TestCase {
  version: string;
  /** Counted from 1. */
  example: number;
  /** None for the plain run. */
  fault?: Fault;
  /** `unreached`: the example never made the call that would fail. `inapplicable`: the skill cannot meet the fault. */
  outcome: "passed" | "failed" | "unreached" | "inapplicable";
  /** The outcome in words, such as "has no fallback for MCPError". */
  detail: string;
  error?: ErrorJson;
  /** None for a case that was not run. */
  trace_id?: string;
}

export interface TestReport {
  skill: string;
  passed: boolean;
  cases: TestCase[];
  warnings: string[];
}

export interface TestOptions {
  /** Stands in for the skill's own examples. */
  input?: Fields;
  signal?: AbortSignal;
}

/** Each case is a trace of its own. It throws for a skill that is unknown, broken or untrusted, or has no examples. */
export async function testSkill(_runtime: Runtime, _name: string, _options: TestOptions = {}): Promise<TestReport> {
  throw new Error("to be built");
}
