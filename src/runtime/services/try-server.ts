import { mapStrings } from "../../hub/references.ts";
import { MASK } from "../../hub/tokens.ts";
import { type Member, upstreamOf } from "../../mcp/gateway/gateway.ts";
import { callTool, findOwnTool } from "../../mcp/gateway/tools.ts";
import { loginFile, readLogin } from "../../mcp/oauth/store.ts";
import { refusal } from "../../mcp/upstream/questions.ts";
import { attempt, errorCode, LoadoutError } from "../../system/errors.ts";
import { RunError } from "../../system/run-errors.ts";
import { Span } from "../../system/trace.ts";
import { type Fields, isFields, omit } from "../../system/values.ts";
import type { Runtime } from "../runtime.ts";
import { serverHealth } from "./health-report.ts";

// A person's look at one server. It is no run, so it leaves no trace.

function memberOf({ servers }: Runtime, name: string): Member {
  try {
    return servers.gateway.member(name);
  } catch (error) {
    if (!(error instanceof LoadoutError) || error.code !== "unresolved") throw error;
    throw new LoadoutError("not-found", error.message, error.details);
  }
}

function grantOf({ upstream }: Member) {
  const { host, server } = upstream?.launch ?? {};
  const url = server?.url;
  return host && url && URL.canParse(url) ? attempt([], "", () => readLogin(loginFile(host, url)).grant) : undefined;
}

/** Starts it if need be, or anew. */
export async function checkServer(runtime: Runtime, name: string, signal: AbortSignal, restarts = false) {
  const member = memberOf(runtime, name);
  if (restarts) {
    member.upstream?.supervisor.retire("a restart was asked for");
    member.upstream?.supervisor.forgive();
  }
  const run = { ...runtime.begin("health", { signal }), span: new Span(() => {}, "runtime", "health") };
  const { error, ...health } = await serverHealth(runtime, member, run);
  const code = error && errorCode(member.fault ?? member.upstream.supervisor.lastFailure);
  return {
    ...health,
    problem: error && { path: error.path, message: error.message, hint: error.hint },
    needs: code === "login" ? ("login" as const) : code === "untrusted" ? ("trust" as const) : undefined,
    logged_in: grantOf(member) !== undefined,
  };
}

/** A picture or a sound is named, and not carried. */
function blockOf(block: Fields) {
  const inner = isFields(block.resource) ? block.resource : block;
  const rest = () => JSON.stringify(omit(inner, ["type", "data", "blob"]));
  return { type: String(block.type), text: typeof inner.text === "string" ? inner.text : rest() };
}

/** One call under the hubs' filters and denies. The server's own secrets are taken out of what it says. */
export async function tryTool(runtime: Runtime, name: string, tool: string, input: Fields, signal: AbortSignal) {
  const member = memberOf(runtime, name);
  const hidden = (text: string) => {
    const token = grantOf(member)?.accessToken;
    return upstreamOf(member).launch.redact(token ? text.replaceAll(token, MASK) : text);
  };
  const { servers } = runtime;
  const ask = () => Promise.reject(refusal("nobody is there to ask"));
  const call = { client: servers, capabilities: {}, folder: servers.gateway.folder, signal, ask, notify: () => {} };
  try {
    const found = await findOwnTool(member, tool);
    const start = performance.now();
    const { content, structuredContent, isError } = mapStrings(
      await callTool(found, { arguments: input }, call),
      hidden,
    );
    return {
      isError: isError === true,
      content: (Array.isArray(content) ? content : []).filter(isFields).map(blockOf),
      structuredContent,
      duration_ms: Math.round(performance.now() - start),
    };
  } catch (error) {
    const { code, details } = error instanceof LoadoutError ? error : { code: undefined, details: {} };
    if (code === "denied" || code === "not-found" || code === "untrusted") throw error;
    const message = member.fault?.message ?? hidden((error as Error).message);
    throw new RunError(code === "invalid" ? "InvalidInputError" : "MCPError", message, { hint: details.hint });
  }
}
