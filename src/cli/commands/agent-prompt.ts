import type { AgentOptions } from "../../agent/published.ts";
import { showPrompt } from "../../agent/show-prompt.ts";
import { withOwnRuntime } from "../own-runtime.ts";
import { type RunFlags, runOptions } from "../run-flags.ts";
import { failureJson, showAccount } from "../show-outcome.ts";
import { forStdout } from "../terminal.ts";
import type { Context } from "./context.ts";

export async function showPromptCommand(context: Context<RunFlags>, options: AgentOptions): Promise<number> {
  const { host, terminal, flags } = context;
  const outcome = await withOwnRuntime(context, (runtime) =>
    showPrompt(runtime, { ...options, ...runOptions(flags, host.env) }),
  );
  const { value, error, warnings, trace_id } = outcome;
  terminal.json(error ? failureJson(error, outcome) : { ...value, warnings, trace_id });
  if (value) {
    const { sections, tokens, estimated, window } = value;
    terminal.print([
      ...sections.flatMap(({ name, tokens: own, text }) => [
        terminal.color.bold(`--- ${name}: ${own} tokens`),
        forStdout(text),
        "",
      ]),
      `Total: ${tokens} tokens${estimated ? " (estimated)" : ""}, in a window of ${window}`,
    ]);
  }
  return showAccount(terminal, outcome);
}
