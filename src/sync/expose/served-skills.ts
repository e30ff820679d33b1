import { DECLARATION_FILES } from "../../hub/callables/files.ts";
import type { Callable } from "../../hub/callables/types.ts";
import { type Dependency, dependencyId } from "../../hub/dependencies.ts";
import { isSameName, serverDependencies, serversNamed } from "../../hub/dependency-graph.ts";
import { type Defined, FOLDERS, itemId } from "../../hub/items.ts";
import { connectionOf } from "../../hub/servers.ts";
import { layersOf } from "../../hub/team/layers.ts";
import { attempt } from "../../system/errors.ts";
import { under } from "../../system/paths.ts";
import type { Fields } from "../../system/values.ts";
import { callablesOf, switchablesOf } from "../callables.ts";
import type { Workspace } from "../workspace.ts";
import type { Behind } from "./gateway.ts";

/** From what a sync has read anyway, so that a hub without any pays nothing. */
function mayHaveCallables({ hub, site, disk }: Workspace): boolean {
  const entries = layersOf(site, disk).flatMap(
    ({ dir }) => attempt([], dir, () => disk.list(under(dir, FOLDERS.skill))) ?? [],
  );
  return entries.some(({ name }) => {
    const item = hub.items.get(itemId("skill", name));
    return item?.kind !== "skill" || item.files.some((file) => DECLARATION_FILES.test(file.name));
  });
}

/** Whatever in this hub may refer to a variable that the skill's calls need. */
function connectionsBelow(workspace: Workspace, start: Callable): Fields[] {
  const { hub } = workspace;
  const skills = [...callablesOf(workspace).skills.values()];
  const servers = [...hub.items.values()].filter((item): item is Defined => item.kind === "mcp");
  const found: Fields[] = [];
  const all = new Map<string, Dependency>([[start.id, { kind: "skill", name: start.name }]]);
  const note = (connection: Fields, below: Dependency[] = []) => {
    found.push(connection);
    for (const one of below) all.set(dependencyId(one), one);
  };
  for (const { kind, name } of all.values()) {
    const versions = kind === "skill" ? skills.find((one) => isSameName(one.name, name))?.versions : [];
    for (const { env, dependencies } of versions ?? []) note({ env }, dependencies);
    for (const server of kind === "mcp" ? serversNamed(name, servers, (one) => one) : [])
      note(
        connectionOf(server.fields),
        attempt([], server.file, () => serverDependencies(server.name, server.serving)),
      );
    for (const provider of kind === "api" ? hub.api.providers.values() : [])
      if (isSameName(provider.name, name)) note(provider.connection);
  }
  return found;
}

/** The callable skills that the gateway serves. One that cannot be read may still need its entry. */
export function servedSkills(workspace: Workspace, all: string[]): { served: Behind[]; hasBroken: boolean } {
  if (!mayHaveCallables(workspace)) return { served: [], hasBroken: false };
  const { skills, broken } = callablesOf(workspace);
  const switches = switchablesOf(workspace).settings.items;
  const served = [...skills.values()].flatMap((skill) => {
    const { enabled, targets } = switches.get(skill.id) ?? {};
    const wanted = all.filter((tool) => targets?.includes(tool) ?? true);
    return enabled === false || !skill.isServed
      ? []
      : { item: skill, wanted, connections: connectionsBelow(workspace, skill) };
  });
  return { served, hasBroken: broken.size > 0 };
}
