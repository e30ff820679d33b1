import type { Grant } from "./grant.ts";
import type { Injection } from "./injection.ts";
import type { Span } from "./trace.ts";

/** What the model calls of one run add up to. The four kinds of tokens do not overlap. */
export interface Spent {
  calls: number;
  fresh: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

export interface Metered {
  provider: string;
  origin?: string;
  model: string;
  /** Left out where the provider reported none. */
  usage?: Omit<Spent, "calls">;
}

/** One request to the runtime, as it is passed down to everything that works on it. */
export interface Run {
  span: Span;
  signal: AbortSignal;
  injection: Injection;
  /** A canary gives one caller the same version every time. */
  caller: string;
  /** Of the token that asked, under whose name the model calls are recorded. */
  grant?: Grant;
  /** Where it came from the queue. */
  queued?: { id: string; attempt: number };
  /** These two are the same objects in every step. */
  spent: Spent;
  warnings: string[];
  /** Hears of each model call, for a budget. */
  meter?: (call: Metered) => void;
}

/** Does `work` as a step of its own in the trace. */
export async function step<T>(run: Run, component: string, name: string, work: (run: Run) => Promise<T>): Promise<T> {
  const span = run.span.child(component, name);
  try {
    const result = await work({ ...run, span });
    span.end();
    return result;
  } catch (error) {
    span.end(error);
    throw error;
  }
}

/** For the log, and for whoever asked. */
export function warn(run: Run, message: string): void {
  if (run.warnings.includes(message)) return;
  run.warnings.push(message);
  run.span.log("warning", message);
}
