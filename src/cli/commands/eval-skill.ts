import { evalSkill } from "../../agent/skill-eval.ts";
import { plural } from "../../system/text.ts";
import { withOwnRuntime } from "../own-runtime.ts";
import { failureJson, showAccount } from "../show-outcome.ts";
import { oneLine, table } from "../terminal.ts";
import type { Context } from "./context.ts";

export async function evalSkillCommand(
  context: Context<{ model?: string; phrase?: string[]; not?: string[] }>,
): Promise<number> {
  const { terminal, flags, args } = context;
  const request = { name: args[0]!, model: flags.model, phrases: flags.phrase, not: flags.not };
  const outcome = await withOwnRuntime(context, (runtime) => evalSkill(runtime, request));
  const { value, error, usage, warnings, trace_id } = outcome;
  terminal.json(error ? failureJson(error, outcome) : { ...value, usage, warnings, trace_id });
  if (value) {
    const { green, red } = terminal.color;
    const rows = value.cases.map(({ phrase, expected, hit, chosen }) => [
      hit ? green("hit") : red("miss"),
      expected ? "should trigger" : "should not",
      oneLine(phrase),
      oneLine(chosen.length > 0 ? `chose ${chosen.join(", ")}` : "chose no skill"),
    ]);
    const { skill, model, hits, misses } = value;
    terminal.print([
      ...table(rows),
      oneLine(`skill/${skill} with ${model}: ${plural(hits, "hit")}, ${misses} ${misses === 1 ? "miss" : "misses"}`),
    ]);
  }
  return showAccount(terminal, outcome) || (value!.misses > 0 ? 1 : 0);
}
