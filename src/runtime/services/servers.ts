import { serversNamed } from "../../hub/dependency-graph.ts";
import { Gateway, type Member, upstreamOf } from "../../mcp/gateway/gateway.ts";
import { findOwnTool } from "../../mcp/gateway/tools.ts";
import { allowedTools } from "../../mcp/present.ts";
import type { McpTool } from "../../mcp/types.ts";
import { LoadoutError } from "../../system/errors.ts";
import { isRunError, RunError } from "../../system/run-errors.ts";
import { type Run, step, warn } from "../../system/run.ts";
import type { Fields } from "../../system/values.ts";
import { waitFor } from "../../system/waiting.ts";
import type { Runtime } from "../runtime.ts";
import { type Route, routeOf } from "./routing.ts";
import { callServer, missed, missOf, overhearing } from "./server-call.ts";
import { PATIENCE_MS } from "./server-health.ts";
import { serverWarnings } from "./server-warnings.ts";

const SLOW = Symbol("slow");

/** Has the dependencies of a server up. */
type Below = (member: Member) => Promise<void>;
type Work<T> = (member: Member, route: Route) => Promise<T>;

function noneServed(name: string, failures: Map<Member, RunError>): RunError {
  const all = [...failures.values()];
  if (all.length === 1) return all[0]!;
  const cause = all.find((error) => missOf(error) !== "absent") ?? all[0]!;
  const reasons = [...failures].map(([{ served }, { message }]) =>
    message.includes(`mcp/${served.name} `) ? message : `mcp/${served.name}: ${message}`,
  );
  const isSafe = all.every((error) => error.transient || missOf(error) !== "lost");
  return new RunError("MCPError", `no server with the capability ${name} could serve: ${reasons.join("; ")}`, {
    cause,
    transient: isSafe && all.some(({ transient }) => transient),
    data: { capability: name, server: [...failures].find(([, error]) => error === cause)![0].served.name },
  });
}

/** The hubs' MCP servers, by name or by capability. Failures are `MCPError`s. */
export class Servers {
  readonly #runtime: Runtime;
  #gateway: Gateway | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Made when it is first needed, since it reads the hubs and goes on watching them. */
  get gateway(): Gateway {
    const { shared, host, narrowing, names, project } = this.#runtime;
    // As that of `mcp call`, so that both find the same process under `share: session`.
    const session = `shell ${project} ${host.env.LOADOUT_SESSION ?? ""}`;
    const scope = { ...narrowing, host, names, session, era: "legacy" as const, isShell: true };
    return (this.#gateway ??= new Gateway(shared.pool, scope));
  }

  members(name: string): Member[] {
    return serversNamed(name, this.gateway.members, ({ served }) => served);
  }

  /** The servers that a name stands for: the one of that name, else those with that capability. It starts nothing. */
  named(name: string): string[] {
    return this.members(name).map(({ served }) => served.name);
  }

  /** The tool's own result. One with `isError` is thrown. With `among`, no server but those is used. */
  call(name: string, tool: string, input: Fields, run: Run, among?: string[]): Promise<Fields> {
    return this.#route(name, among, run, async (member, route) => {
      const { name: server } = member.served;
      const found = await findOwnTool(member, tool, `\`loadout mcp tools ${server}\` lists them.`).catch(
        (error: unknown) => {
          const isAbsent = error instanceof LoadoutError && ["not-found", "denied"].includes(error.code);
          throw missed(isAbsent ? "absent" : "down", server, error);
        },
      );
      route.noteUse(member);
      return step(run, `mcp/${server}`, tool, async (own) => {
        own.span.method = "tools/call";
        if (server !== name) own.span.fields.capability = name;
        if (own.injection.strikes("mcp", `${name} ${tool}`)) {
          own.span.fields.injected = true;
          const data = { server, reason: "down", injected: true };
          throw new RunError("MCPError", `mcp/${server} met an injected failure`, { transient: true, data });
        }
        const from = { client: this, folder: this.gateway.folder };
        return callServer(found, input, from, this.#runtime.shared.health.of(upstreamOf(member)), own);
      });
    });
  }

  tools(name: string, run: Run, among?: string[]): Promise<McpTool[]> {
    return this.#route(name, among, run, async (member) =>
      allowedTools(member.served, await upstreamOf(member).listing()),
    );
  }

  /** Has one of the servers up: the one that this run's calls will go to. */
  start(name: string, members: Member[], run: Run, below: Below): Promise<void> {
    return this.#along(name, members, run, below, async () => {});
  }

  async #route<T>(name: string, among: string[] | undefined, run: Run, work: Work<T>): Promise<T> {
    const { graph } = this.#runtime;
    const members = this.members(name).filter(({ served }) => among?.includes(served.name) ?? true);
    if (members.length === 0) throw graph.absence({ kind: "mcp", name });
    return this.#along(name, members, run, (member) => graph.belowServer(member.served, run), work);
  }

  /** Goes through the servers until one has served. One that is down or slow to come up gets its turn after the rest. */
  async #along<T>(name: string, members: Member[], run: Run, below: Below, work: Work<T>) {
    const route = routeOf(members, run);
    const queue = route.inOrder(members);
    const failures = new Map<Member, RunError>();
    for (const [at, member] of queue.entries()) {
      const mayPass = at < members.length && at < queue.length - 1 && !route.hasUsed(member);
      try {
        if (mayPass && member.upstream && this.#runtime.shared.health.of(member.upstream).isDown()) throw SLOW;
        await this.#bringUp(member, run, below, mayPass);
        return await work(member, route);
      } catch (error) {
        if (error === SLOW) queue.push(member);
        else if (missOf(error) || isRunError(error, "DependencyNotReadyError")) failures.set(member, error as RunError);
        else throw error;
        if (members.length === 1 || missOf(error) === "absent") continue;
        route.putLast(member);
        if (error !== SLOW && at < queue.length - 1) warn(run, `${name} fails over: ${(error as Error).message}`);
      }
    }
    throw noneServed(name, failures);
  }

  async #bringUp(member: Member, run: Run, below: Below, mayPass: boolean): Promise<void> {
    const { served, upstream, fault } = member;
    if (fault) throw missed("down", served.name, fault);
    await below(member);
    const vitals = this.#runtime.shared.health.of(upstream);
    if (!vitals.isUp()) {
      const wait = async ({ span, signal }: Run) => {
        await vitals.awaitUp(signal).catch((error: unknown) => {
          throw signal.aborted ? error : missed("down", served.name, error);
        });
        Object.assign(span.fields, { pid: upstream.supervisor.running?.pid, memory_bytes: vitals.memory() });
      };
      const name = upstream.supervisor.running ? "check" : "start";
      const up = step(run, `mcp/${served.name}`, name, (own) => overhearing(upstream, own, () => wait(own)));
      await (mayPass ? waitFor(up, run.signal, { ms: PATIENCE_MS, late: () => SLOW }) : up);
    }
    for (const warning of serverWarnings(served, upstream)) warn(run, warning);
  }

  close(): void {
    this.#gateway?.close();
  }
}
