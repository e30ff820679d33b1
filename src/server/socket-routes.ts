import type { Socket } from "node:net";
import { GATEWAY } from "../hub/exposure.ts";
import { Gateway, type Scope } from "../mcp/gateway/gateway.ts";
import { Shell } from "../mcp/gateway/shell.ts";
import { projectFolder } from "../mcp/launch.ts";
import { asLine } from "../system/message-lines.ts";
import type { Pool } from "../mcp/upstream/pool.ts";
import { operate } from "../runtime/operations.ts";
import { LoadoutError, messageOf, type Problem, toProblem } from "../system/errors.ts";
import { valueHash } from "../system/hash.ts";
import { isDescendant } from "../system/process-tree.ts";
import { BUILT_IN } from "../targets/catalogue.ts";
import { Expiring } from "./expiring.ts";
import { serveStream } from "./mcp-stream.ts";
import type { Runtimes } from "./runtimes.ts";
import { skillServer } from "./skill-server.ts";
import type { Hello, Reply } from "./wire.ts";

const SHELL_IDLE_MS = 15 * 60_000;
const MOST_SHELLS = 50;

/** Several tools may read one config file. The name that a client gives itself usually tells which it is. */
function targetsFor(targets: string[] | undefined, clientName = ""): string[] | undefined {
  const fitting = targets?.filter((id) => clientName.toLowerCase().includes(id.split("-")[0]!));
  return fitting?.length === 1 ? fitting : targets;
}

function errorReply(error: unknown): Reply {
  if (error instanceof LoadoutError) return { error: { ...toProblem(error, ""), code: error.code } };
  // A server's own error.
  return { error: { path: "", message: messageOf(error), code: "unavailable" } };
}

/** What the daemon does for the requests on its socket that concern MCP or the runtime. */
export class SocketRoutes {
  readonly #pool: Pool;
  readonly #shells = new Expiring<Shell>(SHELL_IDLE_MS, MOST_SHELLS);
  readonly #runtimes: Runtimes;

  constructor(pool: Pool, runtimes: Runtimes) {
    this.#pool = pool;
    this.#runtimes = runtimes;
  }

  async handle(hello: Hello, socket: Socket): Promise<void> {
    const left = new AbortController();
    socket.on("close", () => left.abort("the caller left"));
    try {
      if (hello.ask === "serve") return this.#serve(hello, socket);
      socket.end(asLine({ result: await this.#answer(hello, left.signal) }));
    } catch (error) {
      socket.end(asLine(errorReply(error)));
    }
  }

  #serve({ host, caller, only, clientName }: Hello & { ask: "serve" }, socket: Socket): void {
    // Its list would hold itself, and grow with each notice of that.
    if (clientName === GATEWAY && only === undefined && caller.config === undefined && isDescendant(host.env))
      throw new LoadoutError("invalid", "the gateway cannot be one of its own servers", {
        hint: "Take that entry out of the hub.",
      });
    const scope = { ...caller, host, only, names: BUILT_IN, targets: targetsFor(caller.targets, clientName) };
    socket.write(asLine({ result: this.#problemsOf({ ...scope, era: "legacy", session: "" }) }));
    serveStream(this.#pool, { ...scope, skills: skillServer(this.#runtimes, scope) }, socket);
  }

  /** For the client's own log, which is where its user will look. */
  #problemsOf(scope: Scope): Problem[] {
    const gateway = new Gateway(this.#pool, scope);
    try {
      if (scope.only !== undefined) gateway.member(scope.only);
      return [...gateway.problems, ...gateway.members.flatMap(({ fault }) => (fault ? toProblem(fault, "") : []))];
    } finally {
      gateway.close();
    }
  }

  #answer(hello: Hello, signal: AbortSignal): Promise<unknown> {
    const { host, caller } = hello;
    if (hello.ask === "runtime") {
      const request = { ...hello.request, signal };
      const outcome = this.#runtimes.with(host, caller, (runtime) => operate(runtime, hello.operation, request));
      // The caller's next command may ask for the trace.
      return outcome.finally(() => this.#runtimes.shared.traces.flush());
    }
    const shell = this.#shells.use(valueHash([host, caller]), signal, () => {
      const session = `shell ${projectFolder(host)} ${host.env.LOADOUT_SESSION ?? ""}`;
      return new Shell(this.#pool, { ...caller, host, names: BUILT_IN, session });
    });
    if (hello.ask === "call") return shell.call(hello, signal);
    if (hello.ask === "tools") return shell.tools(hello);
    if (hello.ask === "search") return shell.search(hello);
    throw new LoadoutError("usage", `this daemon does not know the request "${hello.ask}"`, {
      hint: "Run `loadout stop`.",
    });
  }
}
