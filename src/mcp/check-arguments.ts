import { Script } from "node:vm";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import { canonical, isFields, omit, uniqueBy } from "../system/values.ts";
import type { McpTool } from "./types.ts";

/** A schema's patterns and references can take for ever, and every other server waits meanwhile. */
const PATIENCE_MS = 500;
const LONGEST_REASON = 600;

const bounded = new Script("check()");
const uncheckable = new WeakSet<McpTool>();

/**
 * Says why the arguments break the schema that the server gave. Where that schema cannot be followed, the server is
 * left to judge.
 */
export function checkArguments(original: McpTool, args: unknown): string | undefined {
  const { inputSchema } = original;
  if (!isFields(inputSchema) || uncheckable.has(original)) return undefined;
  const check = () => {
    // The validator writes to the schema that it is given.
    const schema = structuredClone(omit(inputSchema, ["$schema"]));
    // No call matches exactly one of two equal branches.
    if (Array.isArray(schema.oneOf)) schema.oneOf = uniqueBy(schema.oneOf, canonical);
    return new CfWorkerJsonSchemaValidator().getValidator(schema)(args ?? {}).errorMessage;
  };
  try {
    const reason = bounded.runInNewContext({ check }, { timeout: PATIENCE_MS }) as string | undefined;
    return reason?.slice(0, LONGEST_REASON);
  } catch (error) {
    if (isFields(error) && error.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") uncheckable.add(original);
    return undefined;
  }
}
