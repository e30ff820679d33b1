import { AGENT_TOOLS } from "../../hub/agent-tools.ts";
import type { Fields } from "../../system/values.ts";
import type { Tool } from "../types.ts";

// Every word of a definition is paid for on every turn, so an argument is described only where its name does not say it.

const typed = (type: string) => (description?: string, more?: Fields) => ({
  type,
  ...(description && { description }),
  ...more,
});
export const [text, flag] = [typed("string"), typed("boolean")];
export const whole = (description?: string) => typed("integer")(description, { minimum: 1 });
export const oneOf = (...names: string[]) => text(undefined, { enum: names });
export const listOf = (items: Fields) => ({ type: "array", items });

/** A key that ends in ? may be left out. */
export function object(keys: Record<string, Fields>): Fields {
  const properties = Object.fromEntries(Object.entries(keys).map(([key, schema]) => [key.replace("?", ""), schema]));
  const required = Object.keys(keys).filter((key) => !key.endsWith("?"));
  return { type: "object", properties, ...(required.length > 0 && { required }) };
}

export const always = () => true;

/** One of the harness's own tools. `Input` is what its schema lets through. */
export const builtIn = <Input>(tool: Tool<Input>) => ({ aliases: [AGENT_TOOLS.get(tool.name)!], ...tool }) as Tool;
