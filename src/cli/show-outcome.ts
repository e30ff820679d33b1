import type { Outcome } from "../runtime/outcome.ts";
import type { ErrorJson } from "../system/run-errors.ts";
import { problemJson, showProblem } from "./show-failure.ts";
import type { Terminal } from "./terminal.ts";

export const runErrorJson = (error: ErrorJson) => ({ ...error, ...problemJson({ path: "", ...error }) });

/** The error, and below it each cause that adds something. */
export function showRunError(terminal: Terminal, error: ErrorJson, label = terminal.color.red("error")): string[] {
  const lines = showProblem(terminal, `${label} ${error.type}:`, { path: "", ...error });
  const said = [error.message];
  for (let { cause } = error; cause; cause = cause.cause) {
    const { message, hint } = cause;
    const isNew = !said.some((text) => text.includes(message));
    const shown = showProblem(terminal, `caused by ${cause.type}:`, { path: "", ...cause, hint: undefined });
    if (isNew) lines.push(...shown.map((line) => `  ${line}`));
    if (hint && !said.includes(hint) && hint !== error.hint) lines.push(`  ${terminal.text(hint)}`);
    said.push(message, hint ?? "");
  }
  return lines;
}

/** The warnings, any error and the trace, on stderr. Returns the exit code. */
export function showAccount(terminal: Terminal, { warnings, error, trace_id }: Outcome<unknown>): number {
  const { yellow, dim } = terminal.color;
  terminal.message([
    ...warnings.map((warning) => `${yellow("warning")} ${terminal.text(warning)}`),
    ...(error ? showRunError(terminal, error) : []),
    dim(`loadout logs --trace ${trace_id}`),
  ]);
  return error ? 1 : 0;
}

/** What `--json` prints for a run that failed. */
export const failureJson = (error: ErrorJson, { warnings, trace_id }: Outcome<unknown>) => ({
  errors: [runErrorJson(error)],
  warnings,
  trace_id,
});
