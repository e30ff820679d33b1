import type { Compaction } from "../../context/types.ts";
import type { RenderedPrompt } from "../../runtime/operations.ts";
import { type RunFlags, runOptions, valuesArgument } from "../run-flags.ts";
import { failureJson, showAccount } from "../show-outcome.ts";
import { forStdout, oneLine, type Terminal } from "../terminal.ts";
import { operateWherever } from "../wherever.ts";
import type { Context } from "./context.ts";

function describe({ parameter, strategy, before, after, failed, reason }: Compaction): string {
  const fallback = failed ? `, since ${failed} failed: ${reason}` : "";
  return oneLine(`${parameter}: ${before} to ${after} tokens by ${strategy}${fallback}`);
}

function show(terminal: Terminal, { messages, tokens, estimated, window, compactions }: RenderedPrompt): void {
  const { dim } = terminal.color;
  const heading = (role: string) => (messages.length > 1 ? [dim(`--- ${role}`)] : []);
  terminal.print(messages.flatMap(({ role, content }) => [...heading(role), forStdout(content)]));
  if (terminal.flags.json) return;
  const total = `${tokens} tokens${estimated ? " (estimated)" : ""}${window === null ? "" : `, in a window of ${window}`}`;
  terminal.message([...compactions.map(describe), total].map(dim));
}

export async function renderPromptCommand(
  context: Context<RunFlags & { data?: string; model?: string; window?: number }>,
): Promise<number> {
  const { host, terminal, flags, args } = context;
  const outcome = await operateWherever(context, "renderPrompt", {
    name: args[0]!.replace(/^prompt\//, ""),
    data: flags.data === undefined ? {} : valuesArgument(context, flags.data),
    model: flags.model,
    window: flags.window,
    ...runOptions(flags, host.env),
  });
  const { value, error, warnings, trace_id } = outcome;
  terminal.json(error ? failureJson(error, outcome) : { ...value, warnings, trace_id });
  if (value) show(terminal, value);
  return showAccount(terminal, outcome);
}
