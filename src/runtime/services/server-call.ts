import { setImmediate as nextTurn } from "node:timers/promises";
import { upstreamOf } from "../../mcp/gateway/gateway.ts";
import { callTool, type Found } from "../../mcp/gateway/tools.ts";
import type { Call } from "../../mcp/upstream/call.ts";
import { isServersOwn } from "../../mcp/upstream/faults.ts";
import { refusal } from "../../mcp/upstream/questions.ts";
import type { Upstream } from "../../mcp/upstream/upstream.ts";
import { LoadoutError } from "../../system/errors.ts";
import { RunError } from "../../system/run-errors.ts";
import type { Run } from "../../system/run.ts";
import { type Fields, valueAt } from "../../system/values.ts";
import { onAbort } from "../../system/waiting.ts";
import type { Vitals } from "./server-health.ts";

const MOST_LINES = 200;
const LONGEST_REASON = 2000;
/** Beside a call this long a new sample costs nothing, and the call may well have started a browser. */
const SLOW_MS = 500;

/** Why a server did not serve: `absent` if the tool is not among its own, `down` if nothing was sent, `lost` if no answer came. */
export type Miss = "absent" | "down" | "lost";

/** The `reason` of a failure that another server may make up for. */
export const missOf = (error: unknown) =>
  error instanceof RunError && error.name === "MCPError" ? (error.data?.reason as Miss | undefined) : undefined;

export function missed(reason: Miss, server: string, cause: unknown, isSafe = reason === "down"): unknown {
  if (!(cause instanceof LoadoutError)) return cause;
  const { path, line, hint } = cause.details;
  const transient = isSafe && cause.code === "unavailable";
  return new RunError("MCPError", cause.message, { path, line, hint, cause, transient, data: { server, reason } });
}

/** Has what the server writes to stderr meanwhile go into this step. */
export async function overhearing<T>(upstream: Upstream, { span }: Run, work: () => Promise<T>): Promise<T> {
  let count = 0;
  const watcher = (line: string) => {
    if (++count <= MOST_LINES) span.log("info", line, { relayed: true });
    else if (count === MOST_LINES + 1) span.log("warning", "too many lines in one call; the rest are left out");
  };
  upstream.watchers.add(watcher);
  try {
    return await work();
  } finally {
    // Its stderr is another pipe, which may be read just after the answer.
    await nextTurn();
    upstream.watchers.delete(watcher);
  }
}

/** The text blocks of a tool's result, in one piece. */
export function textOfResult({ content }: Fields): string {
  const texts = [content].flat().map((block) => valueAt(block, ["text"]));
  return texts.filter((text) => typeof text === "string").join("\n");
}

function refused({ member, tool }: Found, said: string, data: Fields = {}): RunError {
  const { name: server } = member.served;
  const words = upstreamOf(member).launch.redact(said).slice(0, LONGEST_REASON) || "it gave no reason";
  return new RunError("MCPError", `${tool.name} of mcp/${server} failed: ${words}`, {
    data: { server, tool: tool.name, ...data },
  });
}

function failureOf(error: unknown, found: Found, vitals: Vitals): unknown {
  if (isServersOwn(error)) return refused(found, error.message, { code: error.code });
  if (!(error instanceof LoadoutError)) return error;
  if (error.code === "invalid") return refused(found, error.message);
  vitals.noteLostCall();
  const isSafe = ["readOnlyHint", "idempotentHint"].some((hint) => valueAt(found.tool, ["annotations", hint]) === true);
  return missed("lost", found.member.served.name, error, isSafe);
}

/** One attempt at one server. `from` is who calls, and in which project. */
export async function callServer(
  found: Found,
  input: Fields,
  from: Pick<Call, "client" | "folder">,
  vitals: Vitals,
  run: Run,
): Promise<Fields> {
  const upstream = upstreamOf(found.member);
  const { span, signal } = run;
  const ask = () => Promise.reject(refusal("a skill cannot be asked"));
  // The SDK's listeners then end with the call, while the run's signal may last as long as the process.
  const leaving = new AbortController();
  const stopListening = onAbort(signal, () => leaving.abort(signal.reason));
  // Asking for progress lets a long call outlast the server's `timeout` while it reports some.
  const call = { ...from, capabilities: {}, signal: leaving.signal, ask, notify() {}, onProgress() {} };
  const params = { arguments: input, _meta: { traceparent: span.traceparent } };
  const startedAt = performance.now();
  span.fields.pid = upstream.supervisor.running?.pid;
  span.fields.memory_bytes = vitals.memory();
  let result: Fields;
  try {
    result = await overhearing(upstream, run, () => callTool(found, params, call));
  } catch (error) {
    if (!signal.aborted) throw failureOf(error, found, vitals);
    vitals.doubt();
    throw signal.reason;
  } finally {
    stopListening();
  }
  vitals.noteAnswer();
  if (performance.now() - startedAt > SLOW_MS) span.fields.memory_bytes = await vitals.sample();
  if (result.isError !== true) return result;
  throw refused(found, textOfResult(result));
}
