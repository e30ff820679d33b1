import { type Dependency, dependencyId } from "../../hub/dependencies.ts";
import {
  asChain,
  isSameName,
  type KnownNames,
  mixUp,
  notKnown,
  serverDependencies,
  wayToCycle,
} from "../../hub/dependency-graph.ts";
import type { Served } from "../../mcp/types.ts";
import { attempt, blaming, LoadoutError } from "../../system/errors.ts";
import { isRunError, RunError } from "../../system/run-errors.ts";
import type { Run } from "../../system/run.ts";
import { cached, unique } from "../../system/values.ts";
import type { Runtime } from "../runtime.ts";

/** One item, as the hubs stand during one walk. */
interface Node {
  /** With the name as its hub spells it. */
  id: string;
  /** For a capability, its servers, of which one has to be up. */
  below: Dependency[];
  start(walk: Walk): Promise<unknown>;
}

interface Walk {
  run: Run;
  /** By the ids as typed, and as spelt. */
  nodes: Map<string, Node>;
  started: Map<string, Promise<unknown>>;
}

function notReady(chain: string[], cause: unknown, reason = (cause as Error).message): RunError {
  const { path, line, hint } = cause instanceof LoadoutError ? cause.details : {};
  const message = `${chain[0]} is unavailable${chain.length > 1 ? ` (${asChain(chain)})` : ""}: ${reason}`;
  return new RunError("DependencyNotReadyError", message, { path, line, hint, cause, data: { chain } });
}

/** The failure of `id`, as that of something that depends on it. */
export function passedUp(dependent: string, id: string, error: unknown): RunError {
  if (!isRunError(error, "DependencyNotReadyError")) {
    const server = isRunError(error, "MCPError") ? error.data?.server : undefined;
    return notReady([dependent, ...unique([id, ...(typeof server === "string" ? [`mcp/${server}`] : [])])], error);
  }
  return notReady([dependent, ...unique([id, ...(error.data!.chain as string[])])], error.cause);
}

/** What depends on what. It keeps no verdicts, so a tree is back as soon as what failed in it is. */
export class Graph {
  readonly #runtime: Runtime;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /**
   * Starts these and all below them, deepest first, or throws `DependencyNotReadyError`. It is quick when they are up.
   * `dependent` is an id, such as `skill/NAME`.
   */
  async ready(dependent: string, dependencies: Dependency[], run: Run): Promise<void> {
    if (dependencies.length === 0) return;
    const walk: Walk = { run, nodes: new Map(), started: new Map() };
    const below = (id: string) =>
      (id === dependent ? dependencies : walk.nodes.get(id)!.below).map((one) => this.#node(one, walk).id);
    const chain = wayToCycle(dependent, below);
    if (chain) {
      const message = `${dependent} is unavailable, since its dependencies form a cycle: ${asChain(chain)}`;
      const cycle = chain.slice(chain.indexOf(chain.at(-1)!));
      const hint = "Take one of them out of its `dependencies`.";
      throw new RunError("DependencyNotReadyError", message, { hint, data: { chain, cycle } });
    }
    await this.#startAll(dependent, dependencies, walk);
  }

  /** The same, for what a server depends on. */
  async belowServer(served: Served, run: Run): Promise<void> {
    await this.ready(`mcp/${served.name}`, this.#dependenciesOf(served), run);
  }

  #dependenciesOf({ name, serving, file, isTrusted }: Served): Dependency[] {
    try {
      return isTrusted ? blaming(file, () => serverDependencies(name, serving)) : [];
    } catch (error) {
      throw notReady([`mcp/${name}`], error);
    }
  }

  async #startAll(dependent: string, dependencies: Dependency[], walk: Walk): Promise<void> {
    const start = async (dependency: Dependency) => {
      const node = this.#node(dependency, walk);
      try {
        // A turn between the levels, so that a long chain does not fill the stack.
        await cached(walk.started, node.id, () => Promise.resolve().then(() => node.start(walk)));
      } catch (error) {
        throw walk.run.signal.aborted || !(error instanceof LoadoutError) ? error : passedUp(dependent, node.id, error);
      }
    };
    await Promise.all(dependencies.map(start));
  }

  #node(dependency: Dependency, { nodes }: Walk): Node {
    return cached(nodes, dependencyId(dependency), () => {
      try {
        const node = this.#lookUp(dependency);
        return cached(nodes, node.id, () => node);
      } catch (error) {
        return { id: dependencyId(dependency), below: [], start: () => Promise.reject(error) };
      }
    });
  }

  #lookUp(dependency: Dependency): Node {
    const { apis, servers, skills } = this.#runtime;
    const { kind, name } = dependency;
    if (kind === "api") {
      const provider = this.#unlessMixedUp(dependency, () => apis.find(name));
      return { id: `api/${provider.name}`, below: [], start: async () => apis.lineTo(provider) };
    }
    if (kind === "skill") {
      const { name: own, ...skill } = this.#unlessMixedUp(dependency, () => skills.find(name));
      // Nothing is started on behalf of a skill that is not trusted.
      const dependencies = skill.isTrusted ? skill.dependencies : [];
      const start = async (walk: Walk) => {
        await this.#startAll(`skill/${own}`, dependencies, walk);
        return skills.start(own, walk.run);
      };
      return { id: `skill/${own}`, below: dependencies, start };
    }
    const members = servers.members(name);
    const first = members[0]?.served;
    if (!first) throw this.absence(dependency);
    const start = (walk: Walk) =>
      servers.start(name, members, walk.run, async ({ served }) =>
        this.#startAll(`mcp/${served.name}`, this.#dependenciesOf(served), walk),
      );
    if (isSameName(first.name, name)) return { id: `mcp/${first.name}`, below: this.#dependenciesOf(first), start };
    return { id: `mcp/${name}`, below: members.map(({ served }) => ({ kind, name: served.name })), start };
  }

  #known(): KnownNames {
    const { apis, servers, skills } = this.#runtime;
    const { members, withheld } = servers.gateway;
    const { skills: sound = [], broken = new Map<string, unknown>() } = attempt([], "", () => skills.list()) ?? {};
    return {
      api: apis.names(),
      mcp: [
        ...members.flatMap(({ served }) => [served.name, ...(served.serving?.capabilities ?? [])]),
        ...withheld.keys(),
      ],
      skill: [...sound.map(({ name }) => name), ...broken.keys()],
    };
  }

  #unlessMixedUp<T>(dependency: Dependency, find: () => T): T {
    try {
      return find();
    } catch (error) {
      throw mixUp(dependency, this.#known()) ?? error;
    }
  }

  /** Why nothing of that kind has the name. It says so where something of another kind has it. */
  absence(dependency: Dependency): LoadoutError {
    const known = this.#known();
    const mixed = mixUp(dependency, known);
    if (mixed || dependency.kind !== "mcp") return mixed ?? notKnown(dependency, known);
    const { withheld, problems } = this.#runtime.servers.gateway;
    const [name, reason] = [...withheld].find(([other]) => isSameName(other, dependency.name)) ?? [];
    if (reason) return new RunError("ConfigError", `mcp/${name} ${reason}`, { hint: "See `items` in loadout.yaml." });
    const [fault] = problems;
    if (!fault) return notKnown(dependency, known);
    const message = `mcp/${dependency.name} was not found, and may be in what cannot be read: ${fault.message}`;
    return new RunError("ConfigError", message, { ...fault });
  }

  /** Throws if nothing of that kind has the name, and says so where something of another kind has it. */
  expect(dependency: Dependency): void {
    this.#lookUp(dependency);
  }
}
