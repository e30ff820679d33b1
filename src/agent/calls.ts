import type { Call } from "../models/message.ts";
import { textOf, textPart } from "../models/wire/media.ts";
import { LoadoutError, toProblem } from "../system/errors.ts";
import { inParallel } from "../system/parallel.ts";
import { RunError } from "../system/run-errors.ts";
import { type Run, step } from "../system/run.ts";
import { useOf } from "./arguments.ts";
import { shortened } from "./compaction/results.ts";
import { Stop } from "./ending.ts";
import { fire } from "./hooks/hooks.ts";
import { fromHarness } from "./steps.ts";
import type { Agent, Output, Use } from "./types.ts";

const AT_ONCE = 10;

/** A failure as the model is told of it. What ends the whole run is thrown on. */
function failure(error: unknown, run: Run): Output {
  if (run.signal.aborted || error instanceof Stop) throw error;
  if (!(error instanceof Error)) return { text: String(error), isError: true };
  const { message, hint } =
    error instanceof LoadoutError || "syscall" in error ? toProblem(error, "") : { message: error.message, hint: "" };
  return { text: hint ? `${message}. ${hint}` : message, isError: true };
}

/** The gate and the hooks come between the call and the tool. A hook can forbid or have asked, and never allow. */
async function perform(agent: Agent, { tool, input }: Use, run: Run): Promise<Output> {
  const { session } = agent;
  const use = { tool, input, subject: tool.subject?.(input, session) };
  const refusal = agent.forbids?.(use) ?? session.gate.denial(use);
  const before = refusal ? { block: refusal } : await fire("beforeTool", { agent, run, use });
  const denial = before.block ?? (await session.gate.pass(agent, use, before.ask, run));
  if (denial) throw new RunError("PermissionDeniedError", denial);
  run.signal.throwIfAborted();
  let output: Output;
  try {
    const given = await tool.run(input, { agent, run, subject: use.subject });
    output = typeof given === "string" ? { text: given } : given;
  } catch (error) {
    output = failure(error, run);
  }
  if (output.isError) run.span.fields.failed = true;
  const after = await fire("afterTool", { agent, run, use, output });
  const remarks = [before.context, after.context, after.block].filter(Boolean);
  return remarks.length > 0 ? { ...output, text: `${output.text}\n\n${fromHarness(remarks.join("\n"))}` } : output;
}

/** Gives each call a result. Neighbours that only read run side by side, and any other call runs alone, in its turn. */
export async function runCalls(agent: Agent, calls: Call[], isLastCut: boolean, run: Run): Promise<void> {
  const { name, session, history, context } = agent;
  const failed = (error: unknown) => failure(error, run);
  const batches: { isReadOnly: boolean; jobs: (() => Promise<void>)[] }[] = [];
  for (const [at, call] of calls.entries()) {
    const use = await useOf(agent, call, isLastCut && at === calls.length - 1).catch(failed);
    const { id } = call;
    const tool = "tool" in use ? use.tool.name : call.name;
    const outputOf = (sound: Use) =>
      step(run, `tool/${tool}`, "call", (own) => perform(agent, sound, own)).catch(failed);
    const job = async () => {
      run.signal.throwIfAborted();
      session.emit({ agent: name, type: "call", id, tool, input: "tool" in use ? use.input : {} });
      const { text, media = [], isError, isLasting } = "tool" in use ? await outputOf(use) : use;
      const content = [textPart(text || (media.length > 0 ? "" : "(no output)")), ...media];
      const result = await shortened({ type: "result", id, content, isError, isLasting }, context.resultRoom, context);
      history.addResult(at, result);
      const shown = result.savedAt === undefined ? text : textOf(result.content);
      session.emit({ agent: name, type: "result", id, tool, text: shown, is_error: isError === true });
    };
    const isReadOnly = !("tool" in use) || (!use.tool.runsAlone && use.tool.isReadOnly?.(use.input, session) === true);
    if (isReadOnly && batches.at(-1)?.isReadOnly) batches.at(-1)!.jobs.push(job);
    else batches.push({ isReadOnly, jobs: [job] });
  }
  for (const { jobs } of batches) await inParallel(jobs, (job) => job(), Math.min(AT_ONCE, jobs.length));
}
