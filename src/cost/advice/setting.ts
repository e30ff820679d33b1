import type { Exposure } from "../../hub/exposure.ts";
import type { Defined } from "../../hub/items.ts";
import type { Server } from "../../hub/servers.ts";
import { skillsByServer } from "../../hub/switches.ts";
import type { Sighting } from "../../sync/adopt/found.ts";
import { sightUnowned } from "../../sync/adopt/plan.ts";
import { exposeBlockers } from "../../sync/expose/review.ts";
import { readAt } from "../../sync/plan/render.ts";
import { chooseTargets } from "../../sync/plan/targets.ts";
import type { Conflict } from "../../sync/report.ts";
import { defaultTargets } from "../../sync/sync.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { Disk } from "../../system/disk.ts";
import { readPage } from "../../system/edit/frontmatter.ts";
import { attempt } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { cached, groupBy, omit, unique } from "../../system/values.ts";
import type { Subject } from "./subject.ts";

const wordsOf = (text: string) => text.toLowerCase().split(/[^\p{L}\p{N}_-]+|__/u);

/** In prose, a plain word such as "search" is seldom meant as a name. */
function namesIn(agent: string): string[] {
  const settings = attempt([], "", () => omit(readPage(agent).fields, ["name", "description"]));
  return [...wordsOf(JSON.stringify(settings) ?? agent), ...wordsOf(agent).filter((word) => /[_-]/.test(word))];
}

/** What advice on one item has to know about the others, and about the hubs. Each answer is found when first asked for. */
export class Setting {
  readonly host: Host;
  readonly subjects: Subject[];
  /** Some tools were left out of the bill. */
  readonly isNarrowed: boolean;
  readonly #user: Workspace | undefined;
  readonly #targets = new Map<Workspace, string[]>();
  readonly #sightings = new Map<Workspace, Map<string, Sighting[]>>();
  readonly #needed = new Map<Workspace, Set<string>>();
  #agentWords: Set<string> | undefined;

  constructor(host: Host, subjects: Subject[], user: Workspace | undefined, isNarrowed: boolean) {
    this.host = host;
    this.subjects = subjects;
    this.#user = user;
    this.isNarrowed = isNarrowed;
  }

  /** The tools that a sync of this hub writes to. */
  targetsOf(workspace: Workspace): string[] {
    const defaults = () => defaultTargets(workspace, this.#user);
    return cached(this.#targets, workspace, () => [...chooseTargets(workspace, defaults).active]);
  }

  /** The copies that `adopt` would take. None for an item that the hub has. */
  originalsOf({ id, workspace }: Subject): Sighting[] {
    if (!workspace || workspace.hub.items.has(id)) return [];
    const sight = () => attempt([], "", () => sightUnowned(workspace, []).sightings) ?? [];
    return cached(this.#sightings, workspace, () => groupBy(sight(), (copy) => copy.id)).get(id) ?? [];
  }

  /** A server's entry, in the hub or where it would be adopted from. */
  definitionOf(subject: Subject): Server | undefined {
    const { id, workspace } = subject;
    const [copy] = this.originalsOf(subject);
    if (!workspace || !copy) return (workspace?.hub.items.get(id) as Defined | undefined)?.fields;
    return attempt([], copy.path, () => readAt(workspace, copy, copy.name).fields);
  }

  isForSomeProjects(subject: Subject): boolean {
    const originals = this.originalsOf(subject);
    if (originals.length > 0) return originals.every(({ place }) => place.project !== undefined);
    return subject.workspace?.hub.settings.items.get(subject.id)?.projects !== undefined;
  }

  /** A restriction that would no longer hold if a server were exposed in another way. */
  blockerOf({ id, held: { name, path }, workspace, targets }: Subject, how: Exposure): Conflict | undefined {
    if (!workspace) return undefined;
    const blank = { description: "", tags: [], fields: {}, body: "", overrides: {} };
    const item = workspace.hub.items.get(id) as Defined | undefined;
    const server = item ?? { kind: "mcp", id, name, file: path, ...blank };
    return attempt(
      [],
      path,
      () => exposeBlockers(workspace, server, how, item ? this.targetsOf(workspace) : targets)[0],
    );
  }

  /** A subagent can preload a skill or be given a tool, and no transcript shows that as a use. */
  isNamedBySubagent(name: string): boolean {
    if (!this.#agentWords) {
      const agents = this.subjects.filter((subject) => subject.is("agent"));
      const paths = unique(agents.flatMap(({ holdings }) => holdings.map(({ held }) => held.path)));
      const texts = paths.map((path) => attempt([], path, () => new Disk().text(path)) ?? "");
      this.#agentWords = new Set(texts.flatMap(namesIn));
    }
    return wordsOf(name).every((word) => this.#agentWords!.has(word));
  }

  isNeededBySkill({ id, workspace }: Subject): boolean {
    return (
      workspace !== undefined &&
      cached(this.#needed, workspace, () => new Set(skillsByServer(workspace.hub).keys())).has(id)
    );
  }
}
