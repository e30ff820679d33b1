import { loadCallables } from "../../hub/callables/load.ts";
import { type Dependency, readDependency } from "../../hub/dependencies.ts";
import {
  asChain,
  isSameName,
  type KnownNames,
  mixUp,
  notKnown,
  serversNamed,
  wayToCycle,
} from "../../hub/dependency-graph.ts";
import type { Defined } from "../../hub/items.ts";
import { providerNames } from "../../hub/load-providers.ts";
import type { KeyPath } from "../../hub/schema.ts";
import { readToolShapes, schemaPath } from "../../hub/server-schema.ts";
import { serverEntries } from "../../hub/servers.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { parseConfig } from "../../system/edit/config.ts";
import { attempt, type Problem, toProblem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { cached, unique, uniqueBy } from "../../system/values.ts";
import type { Finding, Severity } from "./finding.ts";
import { hubLines } from "./lines.ts";

/** A server or a callable skill. */
interface Dependent {
  id: string;
  name: string;
  workspace: Workspace;
  server?: Defined;
  needs: { dependency: Dependency; at: KeyPath }[];
  /** `at` starts at a skill's file, and at a server's entry. */
  finding: (rule: string, at: KeyPath, problem: Omit<Problem, "path">, severity?: Severity) => Finding;
}

function dependentsOf(workspace: Workspace, findings: Finding[]): { dependents: Dependent[]; broken: string[] } {
  const linesIn = hubLines(workspace);
  const entries = new Map<string, Map<string, string[]>>();
  const entryPaths = (path: string) =>
    new Map(serverEntries(parseConfig("yaml", workspace.file(path).text ?? "")).map(({ at }) => [at.at(-1)!, at]));
  const finder =
    (item: string, path: string, start: () => KeyPath): Dependent["finding"] =>
    (rule, at, { message, hint }, severity = "error") => {
      const line = /\.ya?ml$/i.test(path) ? linesIn(path)([...start(), ...at]) : undefined;
      return { severity, rule, item, path, line, message, hint };
    };
  const servers = [...workspace.hub.items.values()].flatMap((server): Dependent | [] => {
    if (server.kind !== "mcp") return [];
    const { id, name, file, serving } = server;
    const finding = finder(id, file, () => cached(entries, file, () => entryPaths(file)).get(name) ?? []);
    const needs = (serving?.dependencies ?? []).flatMap((typed, index) => {
      const [at, faults]: [KeyPath, Problem[]] = [["dependencies", index], []];
      const dependency = attempt(faults, file, () => readDependency(typed, at));
      findings.push(...faults.map((fault) => finding("unknown-dependency", at, fault)));
      return dependency ? { dependency, at } : [];
    });
    return { id, name, workspace, server, needs, finding };
  });
  const { skills, broken } = loadCallables(workspace.site);
  const callable = [...skills.values()].map(({ id, name, file, versions }): Dependent => {
    const needs = versions.flatMap(({ dependencies, at }) =>
      dependencies.map((dependency, index) => ({ dependency, at: [...at, "dependencies", index] })),
    );
    const distinct = uniqueBy(needs.reverse(), ({ dependency }) => JSON.stringify(dependency)).reverse();
    return { id, name, workspace, needs: distinct, finding: finder(id, file, () => []) };
  });
  return { dependents: [...servers, ...callable], broken: [...broken.keys()] };
}

function* checkServer(host: Host, { id, server, workspace: { site }, finding }: Dependent): Generator<Finding> {
  const { schema, weight = 1, healthCheck } = server?.serving ?? {};
  if (weight < 0) yield finding("key-shape", ["weight"], { message: "a weight below 0 counts as 0" }, "warning");
  if (server?.fields.command && healthCheck && !/^(?:https?:\/\/|\$\{|ping$)/i.test(healthCheck)) {
    const message = `${id} has a command, so its health_check has to be a whole address; a ping stands in`;
    yield finding("key-shape", ["health_check"], { message }, "warning");
  }
  const faults: Problem[] = [];
  if (schema) attempt(faults, "", () => readToolShapes(schemaPath(host, site.dir, schema), site.root));
  for (const { message, line, hint } of faults) {
    const place = line === undefined ? "" : ` (its line ${line})`;
    yield finding("server-schema", ["schema"], { message: `${id} has a bad schema: ${message}${place}`, hint });
  }
}

/** Checks what servers and callable skills depend on. `all` are the hubs that they can count on, the user's first. */
export function checkDependencies(host: Host, checked: Workspace[], all: Workspace[]): Finding[] {
  const findings: Finding[] = [];
  const loaded = all.map((workspace) => dependentsOf(workspace, checked.includes(workspace) ? findings : []));
  const dependents = loaded.flatMap((one) => one.dependents);
  const inUse = new Map(dependents.map((one) => [one.id, one]));
  const servers = [...inUse.values()].flatMap(({ server }) => server ?? []);
  const skills = [...inUse.values()].filter(({ server }) => !server);
  const unreadable = all.flatMap(({ hub }) => [...hub.broken].flatMap((id) => /^mcp\/(.*)/.exec(id)?.[1] ?? []));
  const known: KnownNames = {
    api: all.flatMap(({ hub }) => providerNames(hub.api)),
    mcp: unique([...servers.flatMap(({ name, serving }) => [name, ...(serving?.capabilities ?? [])]), ...unreadable]),
    skill: [...skills.map(({ name }) => name), ...loaded.flatMap(({ broken }) => broken)],
  };
  const idsOf = ({ kind, name }: Dependency) => {
    if (kind === "mcp") return serversNamed(name, servers, (server) => server).map(({ id }) => id);
    return kind === "skill" ? skills.filter((skill) => isSameName(skill.name, name)).map(({ id }) => id) : [];
  };
  const edges = new Map<string, string[]>();
  const below = (id: string) =>
    cached(edges, id, () => inUse.get(id)!.needs.flatMap(({ dependency }) => idsOf(dependency)));
  const cleared = new Set<string>();

  for (const dependent of dependents.filter(({ workspace }) => checked.includes(workspace))) {
    const { id, needs, finding } = dependent;
    findings.push(...checkServer(host, dependent));
    for (const { dependency, at } of needs) {
      if (known[dependency.kind].some((name) => isSameName(name, dependency.name))) continue;
      const error = mixUp(dependency, known) ?? notKnown(dependency, known);
      findings.push(finding("unknown-dependency", at, toProblem(error, "")));
    }
    const way = inUse.get(id) === dependent ? wayToCycle(id, below, cleared) : undefined;
    if (way?.at(-1) !== id) continue;
    // It is named once, at the first of its items.
    for (const member of way) cleared.add(member);
    const { at } = needs.find(({ dependency }) => idsOf(dependency).includes(way[1]!))!;
    const hint = "Take one of them out of its `dependencies`.";
    findings.push(finding("dependency-cycle", at, { message: `the dependencies form a cycle: ${asChain(way)}`, hint }));
  }
  return findings;
}
