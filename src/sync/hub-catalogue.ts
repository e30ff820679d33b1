import type { Scope } from "../hub/items.ts";
import { loadSettings } from "../hub/load-settings.ts";
import { locateHubs, type Narrowing, type Site, userSite } from "../hub/locate.ts";
import { withLine } from "../hub/schema.ts";
import { settingsPath } from "../hub/settings-file.ts";
import type { Settings } from "../hub/settings.ts";
import { asToolId, type ToolNames, type ToolRow, withRows } from "../hub/tool-rows.ts";
import { Disk } from "../system/disk.ts";
import { lineOfKey } from "../system/edit/config.ts";
import { attempt, type Problem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { BUILT_IN, Catalogue } from "../targets/catalogue.ts";
import { toolFromRow } from "../targets/custom.ts";
import { toolArgument } from "../targets/tool-argument.ts";
import type { Tool } from "../targets/tool.ts";

const ROW_KEYS = ["skills", "mcp", "rules", "agents", "commands"] as const;
const hasPaths = (row: ToolRow, scope: Scope) => ROW_KEYS.some((key) => row[key]?.[scope]?.length);

/** The user's settings, for a project's hub. Their faults are the user hub's to report. */
export function userSettingsFor(host: Host, site: Site): Settings | undefined {
  if (site.scope === "user") return undefined;
  return attempt([], "", () => loadSettings(userSite(host), { disk: new Disk() }, BUILT_IN));
}

export const namesKnownTo = (user: Settings | undefined): ToolNames => withRows(BUILT_IN, user?.tools ?? new Map());

export interface HubCatalogue {
  catalogue: Catalogue;
  /** Tools whose rows are at fault. They get nothing, and lose nothing. */
  unusable: string[];
  errors: Problem[];
  warnings: Problem[];
}

/**
 * A project that lists its targets must give every teammate the same files, so the user's corrections of built-in
 * tools do not reach it. A project's own rows never reach outside it.
 */
export function catalogueFor(site: Site, disk: Disk, settings: Settings, user: Settings | undefined): HubCatalogue {
  const result: HubCatalogue = { catalogue: BUILT_IN, unusable: [], errors: [], warnings: [] };
  if (settings.tools.size === 0 && !user?.tools.size) return result;
  const path = settingsPath(site);
  const tools = new Map<string, Tool>(BUILT_IN.tools.map((tool) => [tool.id, tool]));
  const apply = (id: string, row: ToolRow, scopes: Scope[], problems: Problem[]) => {
    const lineOf = (keyPath: readonly (string | number)[]) => lineOfKey("yaml", disk.text(path) ?? "", keyPath);
    const tool = attempt(problems, path, () =>
      withLine(lineOf, () => toolFromRow(id, row, tools.get(id), scopes, ["tools", id])),
    );
    if (!tool) result.unusable.push(id);
    tools.set(id, tool ?? tools.get(id) ?? toolFromRow(id, {}, undefined, [], []));
  };

  for (const [id, row] of user?.tools ?? []) {
    const isBuiltIn = BUILT_IN.ids.includes(id);
    if (!isBuiltIn || !settings.targets) apply(id, row, ["project"], []);
    if (!settings.targets?.includes(id) || settings.tools.has(id) || (isBuiltIn && !hasPaths(row, "project"))) continue;
    const message = isBuiltIn
      ? `your user hub corrects ${id}, which does not count in a project that lists its targets`
      : `only your user hub defines ${id}, so teammates cannot sync this project`;
    result.warnings.push({ path, message, hint: "Copy its row under `tools` into this file." });
  }
  for (const [id, row] of settings.tools) {
    apply(id, row, site.scope === "user" ? ["user", "project"] : ["project"], result.errors);
    if (site.scope === "project" && hasPaths(row, "user")) {
      const message = `the user paths of ${id} lead out of the project; skipped`;
      result.warnings.push({ path, message, hint: "They belong in the user hub's loadout.yaml." });
    }
  }
  return { ...result, catalogue: new Catalogue([...tools.values()]) };
}

/** Every tool that one of these hubs knows, without loading their items. */
export function catalogueOfAll(host: Host, sites: Site[]): Catalogue {
  const added = sites.flatMap((site) => {
    const [disk, user] = [new Disk(site.root), userSettingsFor(host, site)];
    const settings = attempt([], site.dir, () => loadSettings(site, { disk }, namesKnownTo(user)));
    const known = settings ? catalogueFor(site, disk, settings, user).catalogue.tools : [];
    return known.filter((tool) => BUILT_IN.byId(tool.id) !== tool);
  });
  return added.length > 0 ? new Catalogue([...BUILT_IN.tools, ...added]) : BUILT_IN;
}

export const catalogueHere = (host: Host, narrowing: Narrowing) => catalogueOfAll(host, locateHubs(host, narrowing));

/** The ids for names as they were typed, among the tools that the hubs know. */
export function toolIds(host: Host, narrowing: Narrowing, names: string[]): string[] {
  const tools = catalogueHere(host, narrowing);
  return names.flatMap((name) => (asToolId(name) === "all" ? tools.ids : toolArgument(name, tools)));
}
