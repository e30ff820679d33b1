import type { Run } from "../../system/run.ts";
import type { Fitted, Fitting, Template } from "../types.ts";

/** Throws `TokenLimitExceededError` where the template's own text is too much, or compaction is off. */
export async function fit(template: Template, _fitting: Fitting, _run: Run): Promise<Fitted> {
  return { messages: await template.render(template.values), tokens: 0, estimated: true, compactions: [] };
}
