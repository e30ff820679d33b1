import { traced } from "../runtime/outcome.ts";
import type { RunOptions, Runtime } from "../runtime/runtime.ts";
import { sumBy } from "../system/values.ts";
import { modelFor, openLead } from "./lead.ts";
import { checkedOptions } from "./options.ts";
import type { AgentOptions } from "./published.ts";
import { RunFolder } from "./store/run-folder.ts";

/** What a run would send before its task, in the order in which a provider reads it. It asks no model and saves no run. */
export function showPrompt(runtime: Runtime, options: AgentOptions & RunOptions) {
  checkedOptions(options);
  return traced(runtime, "agent prompt", options, async (run) => {
    const model = modelFor(runtime, options.model);
    const { context } = await openLead(runtime, { ...options, model }, new RunFolder(runtime.host), run);
    const { counter, fixed, window } = context;
    const tokensOf = async (text: string) => (await counter.text(text)).tokens;
    const sections = await Promise.all(
      context.sections.map(async ({ name, text }) => ({ name, tokens: await tokensOf(text), text })),
    );
    const { tokens: withoutTools, estimated } = await counter.conversation({ ...context.requestFor([]), tools: [] });
    const tools = {
      name: "tools",
      tokens: fixed - withoutTools,
      text: context.tools.map(({ name }) => name).join(", "),
    };
    const frame = withoutTools - sumBy(sections, ({ tokens }) => tokens);
    return { sections: [tools, ...sections], frame, tokens: fixed, estimated, window, model: model ?? null };
  });
}
