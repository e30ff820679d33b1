import { windowOf } from "../models/calling/windows.ts";
import type { Failure } from "../models/failure.ts";
import type { ModelEvent, Reply } from "../models/message.ts";
import { type Run, warn } from "../system/run.ts";
import { overflow } from "./compaction/context.ts";
import { fitHistory } from "./compaction/fit.ts";
import { CURES } from "./cures.ts";
import { Stop } from "./ending.ts";
import type { Agent } from "./types.ts";

const INJECTED: Failure = { kind: "overflow", status: 400, message: "the failure was injected" };

/**
 * The model's next reply. Rate limits, overload and broken streams are the provider layer's to retry. What is left are
 * the refusals that only another history can cure, and each gets one more request.
 */
export async function nextReply(agent: Agent, run: Run): Promise<Reply> {
  const { name, model, context, history, session } = agent;
  const watcher = {
    hear: (event: ModelEvent) =>
      event.type === "text" && session.emit({ agent: name, type: "text", text: event.delta }),
    discard: () => session.emit({ agent: name, type: "discard" }),
  };
  const untried = new Set(CURES);
  for (let hasOverflowed = false, mustShrink = false; ;) {
    run.signal.throwIfAborted();
    const { tokens, beforeLoss } = await fitHistory(agent, run, mustShrink);
    const request = { ...context.requestFor(history.steps), tokens, left: context.window - tokens };
    const answer = run.injection.strikes("token_limit", name)
      ? { failure: INJECTED }
      : await model.ask(request, "turn", run, watcher);
    if (!answer.failure) {
      context.learn(tokens, answer.reply.usage);
      return answer.reply;
    }
    const { kind, message } = answer.failure;
    mustShrink = kind === "overflow";
    if (mustShrink) {
      if (hasOverflowed || !context.compacts) throw overflow(`the provider finds the request too long: ${message}`);
      warn(run, `${model.name} found a request too long, so it was compacted and sent again`);
      context.lower(tokens, await windowOf(model.targets[0]!, message));
      hasOverflowed = true;
      continue;
    }
    const cure = [...untried].find((one) => one.knows(answer.failure));
    const cured = cure?.apply(history.steps);
    if (!cure || !cured || cured === history.steps) {
      // The summary failed because the model is away. It can be made when the run is resumed.
      if (beforeLoss) history.replace(beforeLoss);
      throw new Stop("model_unavailable", model.errorOf(answer.failure));
    }
    warn(run, `${model.name} ${cure.says}`);
    untried.delete(cure);
    history.replace(cured);
  }
}
