import * as v from "valibot";
import { check } from "../hub/schema.ts";
import { LoadoutError } from "../system/errors.ts";
import { inMegabytes, LIMITS } from "../system/limits.ts";
import { givenRules } from "./gates/given-rules.ts";
import type { AgentOptions } from "./published.ts";

/** docs/agent.md states these. */
export const DEFAULTS = { maxTurns: 1000, subagentTurns: 50, idleTimeout: 60_000 };

const text = v.optional(v.string("text"));
const whole = v.optional(v.pipe(v.number("a whole number"), v.safeInteger("a whole number"), v.minValue(1, "above 0")));
const rules = v.optional(v.array(v.string("text"), "a list of text"));
const callable = v.function("a function");

const schema = v.looseObject({
  model: text,
  resume: text,
  tasks: text,
  allow: rules,
  deny: rules,
  maxTurns: whole,
  maxTokens: whole,
  window: whole,
  idleTimeout: whole,
  maxCost: v.optional(v.pipe(v.number("a number"), v.minValue(0, "0 or more"))),
  tools: v.optional(
    v.array(v.looseObject({ name: v.string("text"), run: callable }, "an object with name and run"), "a list"),
  ),
  ask: v.optional(callable),
  onEvent: v.optional(callable),
});

/** The rules of `--allow` and `--deny`. */
export function rulesIn({ allow, deny, tools = [] }: AgentOptions) {
  const names = tools.map(({ name }) => name);
  return { allow: givenRules(allow, names), deny: givenRules(deny, names) };
}

/** Throws for wrong usage, since a limit that is no number would be no limit. Null is taken as left out. */
export function checkedOptions<Options extends AgentOptions>(given: Options): Options {
  const options = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)) as Options;
  try {
    check(schema, options);
  } catch (error) {
    throw error instanceof LoadoutError ? new LoadoutError("usage", error.message) : error;
  }
  rulesIn(options);
  return options;
}

export function requireTask(task: unknown, { resume }: AgentOptions): void {
  if (typeof task !== "string" && ((task ?? undefined) !== undefined || !resume))
    throw new LoadoutError("usage", "there is no task, and no run to resume");
}

export function checkPrompt(prompt: string | undefined): void {
  if (prompt?.trim() === "") throw new LoadoutError("usage", "the task is empty");
  if (Buffer.byteLength(prompt ?? "") > LIMITS.textBytes)
    throw new LoadoutError("limit", `the task is larger than the limit of ${inMegabytes(LIMITS.textBytes)}`);
}
