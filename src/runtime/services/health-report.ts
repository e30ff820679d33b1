import type { RuntimePolicy } from "../../hub/runtime-policy.ts";
import { upstreamOf, type Member } from "../../mcp/gateway/gateway.ts";
import { allowedTools } from "../../mcp/present.ts";
import { probe } from "../../models/probe.ts";
import type { Listed } from "../../models/roster.ts";
import type { PromptSummary } from "../../context/prompts/prompts.ts";
import { nameKey } from "../../hub/callables/types.ts";
import { dependencyId } from "../../hub/dependencies.ts";
import { LoadoutError, type Problem, toError, toProblem } from "../../system/errors.ts";
import { treeMemory } from "../../system/memory.ts";
import { errorFrom, errorJson, RunError } from "../../system/run-errors.ts";
import { type Run, step, warn } from "../../system/run.ts";
import { plural } from "../../system/text.ts";
import { defined, groupBy, nonEmpty, unique, uniqueBy } from "../../system/values.ts";
import { waitFor } from "../../system/waiting.ts";
import type { Runtime } from "../runtime.ts";
import { type VersionStats, versionStats, withTallies } from "../traces/version-stats.ts";
import type { Health, SkillSummary } from "../types.ts";
import { passedUp } from "./graph.ts";
import { missed, overhearing } from "./server-call.ts";
import { serverWarnings } from "./server-warnings.ts";

const DEADLINE_MS = 15_000;

export interface HealthReport {
  /** APIs, servers, skills and prompts, in that order. */
  items: Health[];
  policy: RuntimePolicy;
  /** Faults in the hubs' files that are no one item's. */
  errors: Problem[];
}

/** What is known of an item beforehand, and the look at it, which throws if it is unavailable. */
interface Check extends Pick<Health, "item" | "dependencies"> {
  versions?: { version: string; weight: number }[];
  look(run: Run): Promise<Partial<Health>>;
}

const since = (start: number) => Math.round(performance.now() - start);

function apiCheck({ apis, host }: Runtime, provider: Listed): Check {
  const { name, connection } = provider;
  async function look(run: Run): Promise<Partial<Health>> {
    apis.lineTo(provider);
    const { status, latency_ms, models, error } = await probe(host, provider, undefined, run.signal);
    // Few plain APIs serve their bare address, and some providers list no models.
    const isListless = status === 200 || status === 404 || status === 405;
    const isThere = connection.type === "http" ? status !== null && status < 500 && status !== 401 : isListless;
    if (error && !isThere)
      throw new RunError("APIError", `api/${name}: ${error.message}`, { ...error, data: { status } });
    const detail = [connection.type, ...(models ? [plural(models.length, "model")] : [])].join(", ");
    const isUntried = error && (connection.type !== "http" || !isListless);
    const warnings = isUntried
      ? [
          `it answered the probe with ${status === 200 ? "no list of models" : `HTTP ${status}`}, so its address and key are unproven`,
        ]
      : [];
    return { latency_ms: latency_ms ?? undefined, detail, warnings };
  }
  return { item: `api/${name}`, look };
}

function serverCheck({ graph, shared }: Runtime, member: Member): Check {
  const { served } = member;
  const { capabilities = [], dependencies } = served.serving ?? {};
  async function look(run: Run): Promise<Partial<Health>> {
    if (member.fault) throw member.fault;
    await graph.belowServer(served, run);
    const upstream = upstreamOf(member);
    const vitals = shared.health.of(upstream);
    const check = () =>
      vitals.check().catch((error: unknown) => Promise.reject(missed("down", served.name, error) as Error));
    // The latency is that of an answer, and not of the start.
    if (!upstream.supervisor.running) await overhearing(upstream, run, check);
    const start = performance.now();
    await check();
    const latency_ms = since(start);
    const detail = [plural(allowedTools(served, await upstream.listing()).length, "tool"), ...capabilities].join(", ");
    return { latency_ms, memory_bytes: await vitals.sample(), detail, warnings: serverWarnings(served, upstream) };
  }
  const ids = dependencies?.map((typed) => typed.replace("://", "/"));
  return { item: `mcp/${served.name}`, dependencies: ids, look };
}

function skillCheck(
  { graph, skills }: Runtime,
  { name, type, dependencies, versions, isTrusted }: SkillSummary,
): Check {
  const item = `skill/${name}`;
  async function look(run: Run): Promise<Partial<Health>> {
    // Nothing is started on behalf of a skill that is not trusted. What its dependencies warn of is on their own lines.
    const serving = isTrusted ? skills.trusted(name).skill.versions.filter(({ weight }) => weight > 0) : [];
    const outcomes = await Promise.allSettled(
      serving.map((one) => graph.ready(item, one.dependencies, { ...run, warnings: [] })),
    );
    const failures = outcomes.flatMap((one, at) =>
      one.status === "rejected" ? { error: one.reason as Error, version: serving[at]!.version } : [],
    );
    if (failures[0] && failures.length === serving.length) throw failures[0].error;
    for (const { error, version } of failures) warn(run, `in version ${version}, ${error.message}`);
    const start = performance.now();
    const { isSandboxed, warnings, pid } = await skills.start(name, run);
    const detail = `${type}, ${isSandboxed ? "sandboxed" : "not sandboxed"}`;
    return { latency_ms: since(start), memory_bytes: await treeMemory(pid), detail, warnings };
  }
  return { item, dependencies: nonEmpty(dependencies.map(dependencyId)), versions, look };
}

function promptCheck({ name, parameters, model, window, versions, warnings, error }: PromptSummary): Check {
  async function look(): Promise<Partial<Health>> {
    if (error) throw errorFrom(error);
    const detail = [plural(parameters.length, "parameter"), model, window && `window ${window}`].filter(Boolean);
    return { detail: detail.join(", "), warnings };
  }
  return { item: `prompt/${name}`, versions, look };
}

const brokenChecks = (kind: string, broken: Map<string, Problem>) =>
  [...broken].map(([name, problem]): Check => {
    const look = () => Promise.reject(toError(problem));
    return { item: `${kind}/${name}`, look };
  });

async function lineOf(check: Check, run: Run, stats: Promise<VersionStats>, ms: number): Promise<Health> {
  const { item, dependencies } = check;
  const late = () => new RunError("DependencyNotReadyError", `${item} was not ready in ${ms / 1000} s`);
  const warnings: string[] = [];
  const found = await step({ ...run, warnings }, item, "health", (own) =>
    waitFor(check.look(own), run.signal, { ms, late }),
  ).catch((error: unknown): Partial<Health> => ({ status: "unavailable", error: errorJson(error) }));
  const versions = check.versions && withTallies(await stats, item, check.versions);
  const all = unique([...warnings, ...(found.warnings ?? [])]);
  return defined<Health>({ item, status: "ready", ...found, dependencies, warnings: all, versions });
}

/** One server's line of the report. */
export const serverHealth = (runtime: Runtime, member: Member, run: Run) =>
  lineOf(serverCheck(runtime, member), run, Promise.resolve(new Map()), DEADLINE_MS);

/** A call sends nothing to find out whether an API is up, but this report has. */
function markAboveApis({ servers }: Runtime, items: Health[]): void {
  // A capability needs only one of its servers.
  const choicesOf = (id: string) =>
    id.startsWith("mcp/") ? servers.named(id.slice(4)).map((one) => `mcp/${one}`) : [id];
  const needs = items.flatMap((line) =>
    (line.dependencies ?? []).map(choicesOf).flatMap((choices) => choices.map((id) => ({ line, id, choices }))),
  );
  const above = groupBy(needs, ({ id }) => nameKey(id));
  const byId = new Map(items.map((line) => [nameKey(line.item), line]));
  const failed = items.filter(({ item, error }) => error && item.startsWith("api/"));
  for (const { item, error } of failed) {
    for (const { line, choices } of above.get(nameKey(item)) ?? []) {
      if (line.error || !choices.every((id) => byId.get(nameKey(id))?.error)) continue;
      line.status = "unavailable";
      line.error = errorJson(passedUp(line.item, item, errorFrom(error!)));
      failed.push(line);
    }
  }
}

/** Looks at everything at once, which starts the trusted servers and skills. No model is called. */
export async function healthReport(runtime: Runtime, run: Run, deadlineMs = DEADLINE_MS): Promise<HealthReport> {
  const { host, apis, servers, skills, prompts, shared } = runtime;
  const errors: Problem[] = [];
  const noting = <T>(work: Promise<T>, otherwise: T) =>
    work.catch((error: unknown) => (errors.push(toProblem(error, "")), otherwise));
  shared.traces.flush();
  const stats = noting<VersionStats>(versionStats(host), new Map());
  const done = new AbortController();
  const own = { ...run, signal: AbortSignal.any([run.signal, done.signal]) };
  const lines = (checks: Check[]) => Promise.all(checks.map((check) => lineOf(check, own, stats, deadlineMs)));

  const [roster, callable] = [apis.roster(), skills.list()];
  const running = lines([
    ...[...roster.providers.values()].map((provider) => apiCheck(runtime, provider)),
    ...brokenChecks("api", roster.broken),
    ...servers.gateway.members.map((member) => serverCheck(runtime, member)),
    ...callable.skills.map((skill) => skillCheck(runtime, skill)),
    ...brokenChecks("skill", callable.broken),
  ]);
  const late = () => new LoadoutError("unavailable", `the prompts were not read in ${deadlineMs / 1000} s`);
  const listed = await noting(waitFor(prompts.list(), run.signal, { ms: deadlineMs, late }), {
    prompts: [],
    errors: [],
  });
  const items = [...(await running), ...(await lines(listed.prompts.map(promptCheck)))];
  markAboveApis(runtime, items);
  await stats;
  done.abort();

  const keyOf = ({ path, line, message }: Partial<Problem>) => [path, line, message].join("\0");
  const shown = new Set(items.flatMap(({ error }) => (error ? keyOf(error) : [])));
  const faults = [
    roster.errors,
    servers.gateway.problems,
    callable.errors,
    listed.errors,
    errors,
    shared.traces.problem ?? [],
  ];
  const rest = uniqueBy(faults.flat(), keyOf).filter((problem) => !shown.has(keyOf(problem)));
  return { items, policy: runtime.policy(), errors: rest };
}
