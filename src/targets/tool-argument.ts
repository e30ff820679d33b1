import { didYouMean } from "../hub/schema.ts";
import type { ToolNames } from "../hub/tool-rows.ts";
import { LoadoutError } from "../system/errors.ts";
import { BUILT_IN } from "./catalogue.ts";

/** The id for a name as a caller typed it. */
export function toolArgument(name: string, tools: ToolNames = BUILT_IN): string {
  const id = tools.resolve(name);
  if (id !== undefined) return id;
  const hint = `${didYouMean(name, tools.ids)} \`loadout targets\` lists them.`;
  throw new LoadoutError("usage", `unknown tool "${name}"`, { hint });
}
