import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import { canonical, isFields, mapValues, omit, uniqueBy } from "../system/values.ts";
import {
  asFields,
  DEFINITIONS,
  HOLDS_LIST,
  HOLDS_NAMED,
  HOLDS_ONE,
  withSoundValues,
} from "../system/json-schema/keywords.ts";
import { tookTooLong, withinPatience } from "../system/patience.ts";
import type { McpTool } from "./types.ts";

/** A schema's patterns and references can take for ever, and every other server waits meanwhile. */
const PATIENCE_MS = 500;
const LONGEST_REASON = 600;

const uncheckable = new WeakSet<McpTool>();

/** A copy that refuses no call over a misspelt keyword, a `format` or a null that OpenAPI's `nullable` allows. */
export function asMeant(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map((one) => (isFields(one) ? asMeant(one) : one));
  if (!isFields(schema)) return schema !== false;
  const copy = mapValues(withSoundValues(omit(schema, ["$schema", "format"])), (value, key) => {
    if (HOLDS_NAMED.has(key) || DEFINITIONS.includes(key)) return mapValues(asFields(value), asMeant);
    // The validator writes to the schema that it is given.
    return HOLDS_ONE.has(key) || HOLDS_LIST.has(key) ? asMeant(value) : structuredClone(value);
  });
  return copy.nullable && copy.type ? { ...copy, type: [copy.type, "null"].flat() } : copy;
}

/**
 * Says why the arguments break the schema that the server gave. Where that schema cannot be followed, the server is
 * left to judge.
 */
export function checkArguments(original: McpTool, args: unknown): string | undefined {
  const { inputSchema } = original;
  if (!isFields(inputSchema) || uncheckable.has(original)) return undefined;
  const check = () => {
    const schema = asFields(asMeant(inputSchema));
    // No call matches exactly one of two equal branches.
    if (Array.isArray(schema.oneOf)) schema.oneOf = uniqueBy(schema.oneOf, canonical);
    return new CfWorkerJsonSchemaValidator().getValidator(schema)(args ?? {}).errorMessage;
  };
  try {
    return withinPatience(PATIENCE_MS, check)?.slice(0, LONGEST_REASON);
  } catch (error) {
    if (tookTooLong(error)) uncheckable.add(original);
    return undefined;
  }
}
