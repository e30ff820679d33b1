import { runOptions } from "../run-flags.ts";
import { showHealth } from "../show-health.ts";
import { failureJson, showAccount } from "../show-outcome.ts";
import { problemsJson } from "../show-problems.ts";
import { operateWherever } from "../wherever.ts";
import type { Context } from "./context.ts";

export async function healthCommand(context: Context): Promise<number> {
  const { terminal, host } = context;
  const outcome = await operateWherever(context, "health", runOptions({}, host.env));
  if (outcome.error) {
    terminal.json(failureJson(outcome.error, outcome));
    return showAccount(terminal, outcome);
  }
  const { items, errors } = outcome.value;
  terminal.json({ ...outcome.value, ...problemsJson({ errors }), trace_id: outcome.trace_id });
  showHealth(terminal, outcome.value);
  return errors.length === 0 && items.every(({ status }) => status === "ready") ? 0 : 1;
}
