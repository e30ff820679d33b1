import { type Run, step, warn } from "../../system/run.ts";
import type { Fitted, Fitting, Template } from "../types.ts";
import { Drafts } from "./drafts.ts";
import { Fitter } from "./fitter.ts";
import { targetOf, tooMuch } from "./room.ts";

/** Throws `TokenLimitExceededError` where the template's own text is too much, or compaction is off. */
export async function fit(template: Template, fitting: Fitting, run: Run): Promise<Fitted> {
  const drafts = new Drafts(template, fitting);
  const most = fitting.isOn ? targetOf(fitting) : fitting.window;
  const whole = await drafts.of({}, most);
  const { messages, tokens, estimated } = whole;
  if (tokens <= most) return { messages, tokens, estimated, compactions: [] };
  if (!fitting.isOn)
    throw tooMuch("the messages have", tokens, fitting, "Send less, or turn on runtime.auto_compaction.");
  return step(run, "context", "compact", async (inner) => {
    const fitted = await new Fitter(template, fitting, drafts, inner).compact(whole);
    Object.assign(inner.span.fields, { before: tokens, tokens: fitted.tokens, compactions: fitted.compactions });
    for (const { parameter, failed, reason } of fitted.compactions) {
      if (failed) warn(inner, `${parameter} was truncated, since ${failed} failed: ${reason}`);
      else if (reason) warn(inner, `${parameter}: ${reason}`);
    }
    return fitted;
  });
}
