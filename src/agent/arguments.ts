import { nearNames } from "../mcp/tool-search.ts";
import type { Call } from "../models/message.ts";
import { inputChecker } from "../runtime/skills/input.ts";
import { isBottomless } from "../system/json-text.ts";
import { isTooDeep, LIMITS } from "../system/limits.ts";
import { quoteLongIntegers } from "../system/long-integers.ts";
import { invalidInput, RunError } from "../system/run-errors.ts";
import { cached, type Fields, isFields } from "../system/values.ts";
import type { Session } from "./session.ts";
import type { Agent, Tool, Use } from "./types.ts";

const checkers = new WeakMap<Tool, (input: unknown) => Fields>();

function argumentsIn({ name, input }: Call): Fields {
  let value: unknown;
  try {
    value = isBottomless(input) ? undefined : JSON.parse(quoteLongIntegers(input));
  } catch (error) {
    throw invalidInput(`the arguments of ${name} are not valid JSON: ${(error as Error).message}. Call it again`);
  }
  if (value === undefined || isTooDeep(value))
    throw invalidInput(`the arguments of ${name} are nested more than ${LIMITS.valueDepth} levels deep`);
  if (isFields(value)) return value;
  throw invalidInput(`the arguments of ${name} should be a JSON object`);
}

/** Some models send null for each argument that they mean to leave out. */
function checked(tool: Tool, given: Fields): Fields {
  if (tool.check) return tool.check(given);
  const check = cached(checkers, tool, () => inputChecker({ id: tool.name }, tool.schema));
  try {
    return check(Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)));
  } catch (error) {
    // Its hint is for a skill's author.
    throw error instanceof RunError ? invalidInput(error.message) : error;
  }
}

/** Throws for a call that cannot be run as it stands. */
export async function useOf({ tools, session }: Agent, call: Call, isCut: boolean): Promise<Use> {
  if (isCut) throw invalidInput("the call was cut off at the output limit, and was not run. Do it in smaller steps");
  const tool = tools.get(call.name);
  if (!tool) throw missingTool(call.name, [...tools.keys()], session);
  const input = checked(tool, argumentsIn(call));
  return tool.standsFor?.(input) ?? { tool, input };
}

function missingTool(name: string, offered: string[], { gate, tools }: Session): RunError {
  const known = tools.get(name);
  // A server's tool that is denied is not even listed.
  const ban = gate.banOn(known ?? { name });
  if (ban ?? known)
    return new RunError("PermissionDeniedError", ban ?? `Denied: the tool ${name} is not available to you.`);
  const near = nearNames(name, offered);
  const hint = near.length > 0 ? `Did you mean ${near.join(", ")}?` : undefined;
  return new RunError("NotFoundError", `unknown tool ${name}`, { hint });
}
