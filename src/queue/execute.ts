import { agentReply, runAgent } from "../agent/harness.ts";
import { OPERATIONS } from "../runtime/operations.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { inMegabytes, LIMITS } from "../system/limits.ts";
import { errorJson, RunError } from "../system/run-errors.ts";
import { pick } from "../system/values.ts";
import { bytesOf } from "./transitions.ts";
import type { Ending, RunEvent, RunRecord, RunRequest } from "./types.ts";

export interface Workplace {
  /** With this machine's hubs and environment. */
  withRuntime<T>(request: RunRequest, work: (runtime: Runtime) => Promise<T>): Promise<T>;
}

interface Watch {
  signal: AbortSignal;
  emit: (event: RunEvent) => void;
}

async function work(runtime: Runtime, run: RunRecord, request: RunRequest, { signal, emit }: Watch): Promise<Ending> {
  const { work: asked, traceparent, grant } = request;
  const own = { signal, traceparent, grant, queued: { id: run.id, attempt: run.attempts } };
  if (asked.skill === undefined) {
    const reply = agentReply(await runAgent(runtime, asked.task, { ...asked.options, ...own, onEvent: emit }));
    return { status: reply.stop_reason === "aborted" || "error" in reply ? "failed" : "succeeded", ...reply };
  }
  const { skill: name, input, options } = asked;
  const { value, ...rest } = await OPERATIONS.callSkill(runtime, { name, input, ...options, ...own });
  return { status: rest.error ? "failed" : "succeeded", ...value, ...rest };
}

function withinLimit(ending: Ending): Ending {
  if (bytesOf(ending) <= LIMITS.runResultBytes) return ending;
  const message = `the run has ended, and its result is larger than the limit of ${inMegabytes(LIMITS.runResultBytes)}`;
  const error = errorJson(new RunError("LimitError", message, { hint: "Write it to a file, and return the path." }));
  return { status: "failed", error, ...pick(ending, ["trace_id", "turns", "usage"]) };
}

/** Never throws. Work that `signal` has cut short ends as `cancelled`, and work that it came too late for has its result. */
export async function execute(
  place: Workplace,
  run: RunRecord,
  request: RunRequest | undefined,
  watch: Watch,
): Promise<Ending> {
  const ending = await (async () => {
    if (!request) throw new RunError("NotFoundError", "the run's request is no longer in the store");
    return withinLimit(await place.withRuntime(request, (runtime) => work(runtime, run, request, watch)));
  })().catch((error: unknown): Ending => ({ status: "failed", error: errorJson(error) }));
  return watch.signal.aborted && ending.status === "failed" ? { ...ending, status: "cancelled" } : ending;
}
