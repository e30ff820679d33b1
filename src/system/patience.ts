import { type Context, createContext, Script } from "node:vm";
import { valueAt } from "./values.ts";

const bounded = new Script("work()");
let context: Context | undefined;

/** For work that may never end, such as a regular expression. Past `ms` it throws an error that `tookTooLong` knows. */
export function withinPatience<T>(ms: number, work: () => T): T {
  context ??= createContext();
  context.work = work;
  try {
    return bounded.runInContext(context, { timeout: ms }) as T;
  } finally {
    context.work = undefined;
  }
}

export const tookTooLong = (error: unknown) => valueAt(error, ["code"]) === "ERR_SCRIPT_EXECUTION_TIMEOUT";
