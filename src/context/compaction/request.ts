import { Counter } from "../../models/counting/counter.ts";
import type { Message, ModelRequest } from "../../models/message.ts";
import { textOf } from "../../models/wire/media.ts";
import type { Run } from "../../system/run.ts";
import type { Fitted, Fitting, Rendered } from "../types.ts";
import { fit } from "./fit.ts";
import { thinned } from "./history.ts";
import { Pieces, promptIn } from "./pieces.ts";
import { targetOf } from "./room.ts";

/** The system text and the question stay whole if they take no more of the target than this. */
const MOST_HELD = 0.85;
const LONGEST_END = 400;

/**
 * `fit` for messages that came from no template, or that hold prompts which were `rendered` before. A call and its
 * results stay or go together.
 */
export async function fitRequest(
  { messages, tools: offered, output }: Pick<ModelRequest, "messages" | "tools" | "output">,
  fitting: Fitting,
  run: Run,
  rendered: Rendered[] = [],
): Promise<Fitted> {
  // A model reads the schema of its reply much as it reads a tool's.
  const tools = output?.schema ? [...offered, { name: output.name ?? "reply", schema: output.schema }] : offered;
  const counter = new Counter(fitting.model);
  const target = targetOf(fitting);
  const countOf = (some: Message[]) => counter.conversation({ messages: some, tools }, target);
  if (!fitting.isOn) return fit({ values: {}, strategies: {}, tools, render: async () => messages }, fitting, run);
  const { tokens, estimated } = await countOf(messages);
  if (tokens <= target) return { messages, tokens, estimated, compactions: [] };

  const question = messages.findLastIndex(({ role, parts }) => role === "user" && textOf(parts) !== "");
  const isSystem = (at: number) => messages[at]!.role === "system";
  const isCentral = (at: number) => at === question || isSystem(at);
  const isNeeded = (at: number) => isCentral(at) || promptIn(textOf(messages[at]!.parts), rendered) !== undefined;
  let isWhole = (_at: number) => false;
  for (const holds of [isSystem, isCentral]) {
    if ((await countOf(messages.filter((_, at) => holds(at)))).tokens <= target * MOST_HELD) isWhole = holds;
  }
  const budget = target - (await countOf([])).tokens;
  const seed = String(run.injection.seed);
  const { kept, compaction } = await thinned(messages, { counter, budget, seed, isNeeded, isWhole });

  const pieces = new Pieces(tools, rendered);
  for (const [at, message] of kept) {
    const isNote = message !== messages[at];
    const ends = isCentral(at) ? Math.min(LONGEST_END, Math.floor(budget / 6)) : 0;
    pieces.add(message, `messages[${at}]`, { isWhole: isNote || isWhole(at), ends: Math.max(0, ends) });
  }
  const fitted = await fit(pieces, fitting, run);
  return compaction ? { ...fitted, compactions: [compaction, ...fitted.compactions] } : fitted;
}
