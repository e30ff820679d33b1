import { LoadoutError } from "../system/errors.ts";
import { type ErrorJson, errorJson } from "../system/run-errors.ts";
import type { Run, Spent } from "../system/run.ts";
import type { RunOptions, Runtime } from "./runtime.ts";

/** What every run reports, however it ends. */
export interface Account {
  trace_id: string;
  warnings: string[];
  /** Model calls. */
  turns: number;
  usage: { input: number; cache_read: number; cache_write: number; output: number };
}

/** Plain JSON, so that it is the same in this process and from the daemon. */
export type Outcome<T> = Account & ({ value: T; error?: undefined } | { value?: undefined; error: ErrorJson });

const usageOf = ({ fresh, cacheRead, cacheWrite, output }: Spent) => ({
  input: fresh,
  cache_read: cacheRead,
  cache_write: cacheWrite,
  output,
});

/** Does `work` in a trace of its own. It throws only if the run cannot begin. */
export async function traced<T>(
  runtime: Runtime,
  name: string,
  options: RunOptions,
  work: (run: Run) => Promise<T>,
): Promise<Outcome<T>> {
  const run = runtime.begin(name, options);
  const { span, spent, warnings } = run;
  const account = () => ({ trace_id: span.traceId, warnings, turns: spent.calls, usage: usageOf(spent) });
  try {
    runtime.requireNamedHub();
    const value = await work(run);
    span.end();
    return { value, ...account() };
  } catch (error) {
    if (error instanceof Error && !(error instanceof LoadoutError) && !run.signal.aborted)
      span.log("error", `unexpected: ${error.stack}`);
    span.end(error);
    return { error: errorJson(error), ...account() };
  }
}
