import { apiId } from "../../hub/items.ts";
import { type Narrowing, sitesAround } from "../../hub/locate.ts";
import { isOn } from "../../hub/switches.ts";
import { ownedSightings, unownedSightings } from "../../sync/adopt/scan.ts";
import { defaultTargets, openHubs } from "../../sync/sync.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { otherRedisWarnings } from "../../system/redis/other-redis.ts";
import { append, uniqueBy } from "../../system/values.ts";
import { asFinding, type Finding, inOrder } from "../lint/finding.ts";
import { hubLines } from "../lint/lines.ts";
import { about, subjectReader } from "../lint/subject.ts";
import { checkConfigs } from "./configs.ts";
import { checkCopies, isBrokenLink } from "./copies.ts";
import { checkDuplicates, type Copy } from "./duplicates.ts";
import { checkGateway } from "./gateway.ts";
import { checkRedis } from "./redis.ts";
import { itemLacks, referenceLacks } from "./requirements.ts";

export interface DoctorReport {
  findings: Finding[];
  /** The tools that were found, or that a hub lists. */
  tools: string[];
}

function checkHubItems(workspace: Workspace, problems: Problem[]): Finding[] {
  const { hub } = workspace;
  const read = subjectReader(workspace);
  const items = [...hub.items.values()].filter(({ id }) => isOn(hub, id));
  return items.flatMap((item) => {
    const lacks = attempt(problems, item.file, () => itemLacks(workspace, item)) ?? [];
    if (lacks.length === 0) return [];
    const subject = read(item);
    return about(
      subject,
      lacks.map(({ at, ...lack }) => ({ ...lack, line: subject.lineOf(...at) })),
    );
  });
}

function checkProviders(workspace: Workspace, problems: Problem[]): Finding[] {
  const linesIn = hubLines(workspace);
  return [...workspace.hub.api.providers.values()].flatMap(({ name, file: path, connection }) => {
    const item = apiId(name);
    const lacks = attempt(problems, path, () => referenceLacks(workspace, item, connection)) ?? [];
    return lacks.map(({ at, ...lack }) => ({ ...lack, item, path, line: linesIn(path)([name, ...at]) }));
  });
}

function copiesIn(workspace: Workspace, root: string | undefined, problems: Problem[]): Copy[] {
  const isThere = ({ path, slot }: Copy) =>
    workspace.disk.has(path) && (!slot.key || attempt([], path, () => workspace.file(path).get(slot)) !== undefined);
  return [...ownedSightings(workspace), ...unownedSightings(workspace, problems)]
    .map((sighting) => ({ ...sighting, workspace }))
    .filter((copy) => isThere(copy) && (copy.place.project ?? root) === root);
}

/** Checks what the hubs' items need of this machine, and the tools' own files. It writes nothing and starts nothing. */
export async function doctor(host: Host, narrowing: Narrowing): Promise<DoctorReport> {
  const hubErrors: Problem[] = [];
  // A project's files matter to the tools whether or not it has a hub.
  const sites = sitesAround(host, narrowing);
  const { workspaces, user } = openHubs(host, sites, { ...narrowing, detect: true }, hubErrors);
  const problems: Problem[] = [];
  const findings = [...(await checkRedis(host)), ...otherRedisWarnings(host).map(asFinding("warning", "redis-daemon"))];
  const copies = workspaces.flatMap((workspace) => {
    append(hubErrors, workspace.hub.errors, workspace.ledger.problems);
    append(findings, checkHubItems(workspace, problems), checkProviders(workspace, problems));
    append(findings, checkConfigs(workspace, problems), checkGateway(workspace));
    return copiesIn(workspace, sites.at(-1)?.root, problems);
  });
  const tools = workspaces.flatMap((workspace) => {
    const ids = [...workspace.installed, ...(workspace.hub.settings.targets ?? defaultTargets(workspace, user))];
    return workspace.tools.filter(({ id }) => ids.includes(id));
  });
  const distinct = uniqueBy(tools, ({ id }) => id);
  append(findings, checkCopies(copies, problems), checkDuplicates(copies, distinct));
  append(
    findings,
    hubErrors.map(asFinding("error", "load")),
    problems.map((problem): Finding =>
      isBrokenLink(problem.path)
        ? { ...problem, severity: "warning", rule: "broken-link" }
        : { ...problem, severity: "error", rule: "unreadable" },
    ),
  );
  return { findings: inOrder(findings), tools: distinct.map(({ id }) => id) };
}
