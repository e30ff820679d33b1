import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import { didYouMean } from "../../hub/schema.ts";
import { asMeant } from "../../mcp/check-arguments.ts";
import { asFields } from "../../system/json-schema/keywords.ts";
import { isTooDeep, LIMITS } from "../../system/limits.ts";
import { tookTooLong, withinPatience } from "../../system/patience.ts";
import { RunError } from "../../system/run-errors.ts";
import { type Fields, isFields, valueAt } from "../../system/values.ts";

const PATIENCE_MS = 500;
const LONGEST_REASON = 600;
/** Only these can take longer than the input is large, and bounding the time costs more than a warm call. */
const MAY_BE_SLOW = /"(?:pattern|patternProperties|\$ref|\$recursiveRef|uniqueItems)":/;

function withDefaults(schema: unknown, value: unknown): unknown {
  if (!isFields(schema)) return value;
  if (Array.isArray(value) && isFields(schema.items)) return value.map((one) => withDefaults(schema.items, one));
  if (!isFields(value) || !isFields(schema.properties)) return value;
  const filled = Object.entries(schema.properties).flatMap(([key, property]) => {
    const [given, byDefault] = [valueAt(value, [key]), valueAt(property, ["default"])];
    const own = given === undefined ? byDefault : given;
    return own === undefined ? [] : [[key, withDefaults(property, own)] as const];
  });
  return { ...value, ...Object.fromEntries(filled) };
}

/** The validator lists each level down to the fault, and the last says the most. */
function reasonIn(errors: string): { field?: string; reason: string } {
  const [, pointer = "", fault = errors] = /(?:^|; )#([^\s:]*): ((?:(?!; #).)*)$/s.exec(errors) ?? [];
  const path = pointer
    .split("/")
    .slice(1)
    .map((step) => decodeURI(step).replaceAll("~1", "/").replaceAll("~0", "~"));
  const missing = /required property "(.*)"/.exec(fault)?.[1];
  const field = [...path, ...(missing === undefined ? [] : [missing])].join(".") || undefined;
  if (missing !== undefined) return { field, reason: `"${field}" is missing` };
  if (fault.startsWith("False boolean schema")) return { field, reason: `"${field}" is not a field that it takes` };
  const [, found, expected] = /^Instance type "(\w+)" is invalid\. Expected (.*)\.$/.exec(fault) ?? [];
  const subject = field ? `"${field}"` : "the input";
  if (expected) return { field, reason: `${subject} should be ${expected.replaceAll('"', "")}, not ${found}` };
  return { field, reason: `${subject}: ${fault.replace(/^Instance/, "it").replace(/\.$/, "")}` };
}

/** Compiles a schema into a function that gives the input with its defaults, or throws. */
export function inputChecker({ id, file }: { id: string; file?: string }, schema: Fields): (input: unknown) => Fields {
  const isSlow = MAY_BE_SLOW.test(JSON.stringify(schema));
  const known = Object.keys(asFields(schema.properties));
  let validate: ((input: unknown) => { errorMessage?: string }) | undefined;
  const faultsIn = (input: unknown) => {
    try {
      validate ??= new CfWorkerJsonSchemaValidator().getValidator(asFields(asMeant(schema)));
      return (isSlow ? withinPatience(PATIENCE_MS, () => validate!(input)) : validate(input)).errorMessage;
    } catch (cause) {
      if (tookTooLong(cause))
        throw new RunError("LimitError", `checking the input of ${id} took more than ${PATIENCE_MS} ms`, {
          path: file,
          hint: "Simplify the patterns of its schema, or send less.",
        });
      const [why] = String(valueAt(cause, ["message"])).split(/\n|\.\s/);
      throw new RunError("ConfigError", `the input schema of ${id} cannot be followed: ${why}`, { path: file });
    }
  };
  return (given) => {
    if (isTooDeep(given))
      throw new RunError("LimitError", `the input of ${id} is nested more than ${LIMITS.valueDepth} levels deep`);
    // What is checked is what the skill gets: a caller in this process may pass a date, or undefined.
    const input = withDefaults(schema, JSON.parse(JSON.stringify(given ?? {})));
    const faults = faultsIn(input);
    if (faults === undefined) return input as Fields;
    const { field, reason } = reasonIn(faults);
    const isStray = field !== undefined && !field.includes(".") && known.length > 0 && !known.includes(field);
    throw new RunError("InvalidInputError", `the input of ${id} is wrong: ${reason.slice(0, LONGEST_REASON)}`, {
      path: file,
      hint: isStray ? didYouMean(field, known) : "Its `input` says what it takes.",
      data: { field },
    });
  };
}
