import type { OutcomeOf } from "../../runtime/operations.ts";
import { askDaemon } from "../../server/client.ts";
import { plural } from "../../system/text.ts";
import { type RunFlags, runOptions, valuesArgument } from "../run-flags.ts";
import { failureJson, showAccount } from "../show-outcome.ts";
import { pairsIn } from "../skill-arguments.ts";
import { forStdout, type Terminal } from "../terminal.ts";
import type { Context } from "./context.ts";

type Flags = RunFlags & { input?: string };

const SHARED_FLAGS = ["seed", "caller", "verbose", "yes"] as const;

function call(context: Context<Flags>, name: string, words: string[] = []) {
  const { host, flags } = context;
  const request = {
    name: name.replace(/^skill(?:\/|:\/\/)/, ""),
    input: flags.input === undefined ? {} : valuesArgument(context, flags.input),
    pairs: pairsIn(words),
    ownFlags: SHARED_FLAGS.flatMap((key): [string, string][] =>
      flags[key] === undefined ? [] : [[key, String(flags[key])]],
    ),
    ...runOptions(flags, host.env),
  };
  return askDaemon<OutcomeOf<"callSkill">>(host, { ask: "runtime", operation: "callSkill", request }, flags);
}

function showValue(terminal: Terminal, result: unknown): void {
  terminal.print([forStdout(typeof result === "string" ? result : JSON.stringify(result ?? null, null, 2))]);
}

export async function callSkillCommand(context: Context<Flags>): Promise<number> {
  const { terminal, args } = context;
  const outcome = await call(context, args[0]!, args.slice(1));
  terminal.json(outcome.error ? failureJson(outcome.error, outcome) : (outcome.value.result ?? null));
  if (!outcome.error) showValue(terminal, outcome.value.result);
  return showAccount(terminal, outcome);
}

export async function runSkillCommand(context: Context<Flags & { skill?: string }>): Promise<number> {
  const { terminal, flags } = context;
  const outcome = await call(context, flags.skill!);
  const { value, error, ...account } = outcome;
  const ending = error ? { stop_reason: "error", ...failureJson(error, outcome) } : { stop_reason: "done" };
  terminal.json({ ...value, result: value?.result ?? null, ...ending, ...account });
  if (value) showValue(terminal, value.result);
  const { input, cache_read, cache_write, output } = account.usage;
  const calls = plural(account.turns, "model call");
  terminal.message([terminal.color.dim(`${calls}, ${input + cache_read + cache_write} tokens in, ${output} out`)]);
  return showAccount(terminal, outcome);
}
