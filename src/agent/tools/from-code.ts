import { LoadoutError } from "../../system/errors.ts";
import { waitFor } from "../../system/waiting.ts";
import type { AgentTool } from "../published.ts";
import type { Tool } from "../types.ts";

/** A tool of a program that uses the library. */
export function toolFromCode(given: AgentTool): Tool {
  const { name, description, input: schema = { type: "object", properties: {} }, readOnly } = given;
  if (!/^[A-Za-z_][\w-]{0,63}$/.test(name))
    throw new LoadoutError("usage", `${JSON.stringify(name)} cannot be a tool's name`, {
      hint: "Use up to 64 letters, digits, _ and -.",
    });
  return {
    name,
    description,
    schema,
    isReadOnly: () => readOnly === true,
    async run(input, { agent, run: { signal } }) {
      const result = await waitFor((async () => given.run(input, { agent: agent.name, signal }))(), signal);
      return typeof result === "string" ? result : (JSON.stringify(result) ?? "");
    },
  };
}
