import { RunError } from "../system/run-errors.ts";
import { nameKey } from "./callables/types.ts";
import { type Dependency, type DependencyKind, readDependency } from "./dependencies.ts";
import { didYouMean } from "./schema.ts";
import type { Serving } from "./servers.ts";

// What the runtime and `lint` both say of dependencies.

/** The names that each kind has. Those of `mcp` include capabilities. */
export type KnownNames = Record<DependencyKind, string[]>;

const KINDS: Record<DependencyKind, { noun: string; client: string; first: string }> = {
  api: { noun: "an API", client: "get_api_client", first: "`loadout provider add` adds one." },
  mcp: { noun: "an MCP server", client: "get_mcp_client", first: "`loadout mcp add` adds one." },
  skill: { noun: "a callable skill", client: "get_skill_client", first: "A skill.yaml makes a skill callable." },
};

export const isSameName = (a: string, b: string) => a === b || nameKey(a) === nameKey(b);

export const asChain = (ids: string[]) => ids.join(" → ");

export const serverDependencies = (name: string, serving: Serving | undefined): Dependency[] =>
  (serving?.dependencies ?? []).map((typed, at) => readDependency(typed, [name, "dependencies", at]));

/** The server of that name, else those with that capability. */
export function serversNamed<T>(typed: string, all: T[], of: (server: T) => { name: string; serving?: Serving }): T[] {
  const own = all.find((one) => of(one).name === typed) ?? all.find((one) => isSameName(of(one).name, typed));
  return own ? [own] : all.filter((one) => of(one).serving?.capabilities?.some((name) => isSameName(name, typed)));
}

/** For a name that its own kind lacks, and another kind has. */
export function mixUp({ kind, name }: Dependency, known: KnownNames): RunError | undefined {
  const kinds = Object.keys(KINDS) as DependencyKind[];
  const has = (one: DependencyKind) => known[one].some((other) => isSameName(other, name));
  const real = has(kind) ? undefined : kinds.find(has);
  if (!real) return undefined;
  const { noun, client } = KINDS[real];
  const cure = `declare it as ${real}://${name}, and reach it with ${client}(${JSON.stringify(name)})`;
  return new RunError("ConfigError", `${name} is ${noun}, not ${KINDS[kind].noun}: ${cure}`, { data: { kind: real } });
}

export function notKnown({ kind, name }: Dependency, known: KnownNames): RunError {
  const { noun, first } = KINDS[kind];
  const message = `no hub here has ${noun}${kind === "mcp" ? " or a capability" : ""} named "${name}"`;
  return new RunError("NotFoundError", message, { hint: didYouMean(name, known[kind], first) });
}

/** The way from `start` into a cycle and once round it. Nothing in `cleared` leads to one, and it grows. */
export function wayToCycle(
  start: string,
  below: (id: string) => string[],
  cleared = new Set<string>(),
): string[] | undefined {
  // A stack of its own, since a chain may be longer than the call stack is deep.
  const way = new Set([start]);
  const stack = [{ id: start, rest: below(start).values() }];
  for (let top; (top = stack.at(-1));) {
    const next = top.rest.next().value;
    if (next === undefined) {
      cleared.add(top.id);
      way.delete(top.id);
      stack.pop();
    } else if (way.has(next)) return [...way, next];
    else if (!cleared.has(next)) {
      way.add(next);
      stack.push({ id: next, rest: below(next).values() });
    }
  }
  return undefined;
}
