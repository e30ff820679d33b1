import { dirname } from "node:path";
import { hookFault, type Hub, isBroken, loadHub } from "../../hub/load.ts";
import { possibleProject, type Site, userSite } from "../../hub/locate.ts";
import { loadPermissions, PERMISSIONS, type Permissions } from "../../hub/permissions.ts";
import { ANY_TOOL } from "../../hub/tool-rows.ts";
import { filesIn } from "../../hub/walk.ts";
import { Disk } from "../../system/disk.ts";
import { Parts, slotId } from "../../system/edit/parts.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { TreeCache } from "../../system/tree-cache.ts";
import { cached, type Fields, isFields, uniqueBy } from "../../system/values.ts";
import { type OwnRule, RULE_KEEPERS } from "../../targets/guards/own-rules.ts";
import { expand, isDeep, isUserPath, placesOf } from "../../targets/places.ts";
import { ruleSlot } from "../guards/permissions.ts";
import type { Ledger } from "../ledger.ts";
import { readValue } from "../plan/render.ts";
import { knownProjects } from "../projects.ts";
import { Store, type Workspace } from "../workspace.ts";

export interface FoundRule extends OwnRule {
  path: string;
}

/** The guards of the user, or of one project: those in its hub, if it has one, and those in the tools' own files. */
export class Guards {
  readonly site: Site;
  /** Files that may hold a rule, and cannot be read. */
  readonly unreadable: Problem[] = [];
  readonly hub: Hub | undefined;
  readonly permissions: Permissions | undefined;
  readonly #workspace: Workspace;
  readonly #disk: Disk;
  readonly #ledger: Ledger | undefined;
  readonly #rules = new Map<string, FoundRule[]>();
  #agents: { path: string; tools: string[]; fields: Fields }[] | undefined;

  constructor(workspace: Workspace, site: Site) {
    const isOwn = site.dir === workspace.site.dir;
    const disk = isOwn ? workspace.disk : new Disk(site.root);
    const load = () => loadHub(site, { disk, trees: new TreeCache("") }, ANY_TOOL, ["hook"]);
    this.site = site;
    this.#workspace = workspace;
    this.#disk = disk;
    this.hub = isOwn ? workspace.hub : attempt(this.unreadable, site.dir, load);
    this.#ledger = isOwn ? workspace.ledger : attempt([], "", () => new Store(workspace.host, site).ledger);
    const fault = this.hub && hookFault(site, this.hub);
    if (fault) this.unreadable.push(fault);
    this.permissions = loadPermissions(site, disk, workspace.catalogue, this.unreadable);
  }

  /** Whether sync wrote it from permissions.yaml, which may no longer have it. */
  #isHubs({ effect, path, typed = "" }: FoundRule): boolean {
    const slot = effect === "deny" || effect === "ask" ? slotId(ruleSlot(effect, typed)) : "-";
    return [slot, "-"].some((id) => this.#ledger?.at(path, id).some(({ item }) => item === PERMISSIONS));
  }

  /** A tool's own rules. */
  rulesOf(id: string): FoundRule[] {
    return cached(this.#rules, id, () => {
      const { host, catalogue, site } = this.#workspace;
      const { files = [], read } = RULE_KEEPERS[id] ?? {};
      const paths = files
        .filter((file) => isUserPath(file) === (this.site.scope === "user"))
        .map((file) => expand(host, catalogue.byId(id), file, this.site.root))
        .flatMap((path) =>
          path.endsWith("*.toml")
            ? filesIn(this.#disk, dirname(path), ".toml", false, []).map((file) => file.path)
            : path,
        );
      const open = (path: string) =>
        site.dir === this.site.dir
          ? this.#workspace.file(path)
          : new Parts(path, this.#disk.text(path, LIMITS.configBytes));
      return paths.flatMap((path) => {
        const config = attempt(this.unreadable, path, () => open(path).get({ key: [] }));
        const rules = isFields(config) ? read!(config).map((rule) => ({ ...rule, path })) : [];
        return rules.filter((rule) => !this.#isHubs(rule));
      });
    });
  }

  /** The subagents in the tools' folders that the hub at hand does not write. */
  get otherAgents() {
    const { host, tools, ledger, hub } = this.#workspace;
    return (this.#agents ??= placesOf(host, this.site, this.#disk, tools)
      .filter(({ kind, shape }) => kind === "agent" && shape === "files")
      .flatMap((place) =>
        filesIn(this.#disk, place.path, place.ending, isDeep(place), []).flatMap(({ path, name }) => {
          const read = () => readValue(place, this.#disk.text(path), name).fields;
          const fields =
            !ledger.at(path, "-").some(({ item }) => hub.items.has(item) || !isBroken(hub, item)) &&
            attempt([], path, read);
          return fields ? { path, tools: place.readers.map(({ tool }) => tool.id), fields } : [];
        }),
      ));
  }
}

const opened = new WeakMap<Workspace, Map<string, Guards>>();

/**
 * The guards that bear on a hub's servers, its own first. A user's server is used in every project, so a change of its
 * `expose` looks at all that were ever synced, and any other run at the one at hand.
 */
export function guardsAround(workspace: Workspace, isChange: boolean): Guards[] {
  const { host, site } = workspace;
  const projects = () => [possibleProject(host) ?? [], isChange ? knownProjects(host, [], []) : []].flat();
  const sites = uniqueBy([site, ...(site.scope === "project" ? [userSite(host)] : projects())], ({ dir }) => dir);
  const known = cached(opened, workspace, () => new Map<string, Guards>());
  return sites.map((one) => cached(known, one.dir, () => new Guards(workspace, one)));
}
