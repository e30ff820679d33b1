import { basename, dirname } from "node:path";
import type { Scope } from "../../../hub/items.ts";
import { type Site, sitesAround, userSite } from "../../../hub/locate.ts";
import { SETTINGS_FILES } from "../../../hub/settings-file.ts";
import { SKILL_FILE } from "../../../hub/skills.ts";
import type { Source } from "../../../mcp/types.ts";
import { isGeneratedId } from "../../../sync/expose/generated.ts";
import { LINK_SLOT } from "../../../sync/ledger.ts";
import { planHub } from "../../../sync/plan/plan.ts";
import type { Plan } from "../../../sync/plan/settle.ts";
import { chooseTargets } from "../../../sync/plan/targets.ts";
import { defaultTargets, openHubs } from "../../../sync/sync.ts";
import type { Workspace } from "../../../sync/workspace.ts";
import { Parts } from "../../../system/edit/parts.ts";
import { attempt, type Problem } from "../../../system/errors.ts";
import type { Host } from "../../../system/host.ts";
import { LIMITS } from "../../../system/limits.ts";
import { under } from "../../../system/paths.ts";
import { plural } from "../../../system/text.ts";
import { append, cached, unique } from "../../../system/values.ts";
import type { BillOptions } from "../types.ts";
import { PlannedDisk } from "../../../sync/plan/planned-disk.ts";

/** The files of one scope, as the next sync will leave them. */
export class Shelf {
  readonly site: Site;
  readonly disk: PlannedDisk;
  /** None for a scope that is left out, whose settings still count. */
  readonly workspace?: Workspace;
  /** The items that the next sync writes. */
  readonly pending: Set<string>;
  /** The servers whose tools the plan would have liked to know. */
  readonly unlisted: Source[];
  readonly #ours: Set<string>;
  readonly #planned: Map<string, string>;
  readonly #configs = new Map<string, unknown>();
  readonly #errors: Problem[];

  constructor(site: Site, errors: Problem[], workspace?: Workspace, plan?: Plan) {
    const tasks = plan?.tasks ?? [];
    this.site = site;
    this.workspace = workspace;
    this.disk = new PlannedDisk(site.root, tasks);
    this.pending = new Set(tasks.flatMap(({ item, action }) => (action && item.includes("/") ? item : [])));
    this.#ours = new Set([...(workspace?.ledger.byItem.keys() ?? []), ...tasks.map(({ item }) => item)]);
    this.#planned = new Map(tasks.map(({ path, item }) => [path, item]));
    this.unlisted = plan?.unlisted ?? [];
    this.#errors = errors;
  }

  get scope(): Scope {
    return this.site.scope;
  }

  /** Whether the hub has this item and has, or will have, copies of it in the tools. */
  manages(id: string): boolean {
    const hub = this.workspace?.hub;
    return hub !== undefined && this.#ours.has(id) && (hub.items.has(id) || isGeneratedId(hub, id));
  }

  /** The hub's own files but its settings, and every tool's copies of its items. */
  get managedPaths(): string[] {
    const { workspace, site, disk } = this;
    if (!workspace?.hub.exists || this.#ours.size === 0) return [];
    const inHub = attempt([], site.dir, () => disk.list(site.dir))?.map(({ name }) => under(site.dir, name)) ?? [];
    const copies = [...workspace.ledger.byItem.values()].flat().map(({ path }) => path);
    return [...inHub.filter((path) => !SETTINGS_FILES.includes(basename(path))), ...copies, ...this.#planned.keys()];
  }

  /** The item that a file is a copy of. A tool may hold it under a flattened name, or as another kind. */
  ownerOf(path: string): string | undefined {
    const ledger = this.workspace?.ledger;
    const folder = basename(path) === SKILL_FILE ? dirname(path) : path;
    const claim = ledger?.at(path, "-")[0] ?? ledger?.at(folder, LINK_SLOT)[0];
    const id = this.#planned.get(path) ?? this.#planned.get(folder) ?? claim?.item;
    return id !== undefined && this.manages(id) ? id : undefined;
  }

  /** One that cannot be read is an error, since the bill then lacks whatever it holds. */
  config(path: string): unknown {
    const read = () => new Parts(path, this.disk.text(path, LIMITS.configBytes)).get({ key: [] });
    return cached(this.#configs, path, () => attempt(this.#errors, path, read));
  }
}

/** Where a bill is read from. */
export interface Ground {
  host: Host;
  options: BillOptions;
  user: Shelf;
  project?: Shelf;
  /** The tools to bill. */
  targets: string[];
  errors: Problem[];
  warnings: Problem[];
}

/** A hub that lists its targets gives nothing to any other tool. One that does not would follow whatever is asked for. */
function planOf(workspace: Workspace, user: Workspace | undefined, asked: string[]): Plan {
  const usual = () => defaultTargets(workspace, user);
  const requested = workspace.hub.settings.targets || asked.length === 0 ? undefined : [...usual(), ...asked];
  const userHub = workspace.site.scope === "project" ? user?.hub : undefined;
  return planHub(workspace, chooseTargets(workspace, usual, requested), {}, userHub);
}

export function groundOf(host: Host, options: BillOptions): Ground {
  const [errors, warnings]: [Problem[], Problem[]] = [[], []];
  const sites = sitesAround(host, options);
  const { workspaces, user } = openHubs(host, sites, options, errors);
  const found: string[] = [];
  const shelves = sites.map((site) => {
    const workspace = workspaces.find((one) => one.site === site);
    if (!workspace) return new Shelf(site, errors);
    const plan = workspace.hub.exists
      ? attempt(errors, site.dir, () => planOf(workspace, user, options.targets ?? []))
      : undefined;
    append(errors, workspace.hub.errors);
    append(
      found,
      plan?.targets.active ??
        (workspaces.some(({ hub }) => hub.settings.targets) ? [] : defaultTargets(workspace, user)),
    );
    const shelf = new Shelf(site, errors, workspace, plan);
    if (shelf.pending.size > 0) {
      const message = `a sync is pending for ${plural(shelf.pending.size, "item")}; the bill is what the tools will hold after it`;
      warnings.push({ path: site.dir, message, hint: "Run `loadout sync`." });
    }
    return shelf;
  });
  const installed = options.project ? [] : (workspaces[0]?.installed ?? []);
  const targets = unique(options.targets ?? workspaces.at(-1)?.catalogue.inOrder([...found, ...installed]) ?? []);
  const at = (scope: Scope) => shelves.find((shelf) => shelf.scope === scope);
  return {
    host,
    options,
    user: at("user") ?? new Shelf(userSite(host), errors),
    project: at("project"),
    targets,
    errors,
    warnings,
  };
}
