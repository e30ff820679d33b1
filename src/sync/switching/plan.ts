import { choiceIn, type Choices, MODEL } from "../../hub/model-choice.ts";
import { settingsPath } from "../../hub/settings-file.ts";
import { modelLayers } from "../../hub/settings.ts";
import { type ModelRoster, modelRoster } from "../../models/roster.ts";
import { attempt } from "../../system/errors.ts";
import { SWITCHABLE } from "../../targets/switching/index.ts";
import type { Plan } from "../plan/settle.ts";
import type { Workspace } from "../workspace.ts";
import { readOriginals } from "./originals.ts";
import { Router } from "./route.ts";
import { folderOf, ToolPlan } from "./tool-plan.ts";

export const CANNOT_SWITCH = "Loadout knows no file in which this tool takes a provider";

export interface SwitchScope {
  /** In place of the hub's, for a run that also edits them. */
  layers?: Choices[];
  /** Tools that were asked for and cannot be switched, so the hub does not name them. */
  unswitchable?: string[];
  /** Also take back what the ledger no longer lists. */
  isReset?: boolean;
  /** Where a switch ends, even an edited address or key stays. */
  keepsEdits?: boolean;
  /** Only tools that are switched, where they are. */
  isFollowing?: boolean;
}

/** The user hub's providers alone: a tool's own settings hold for every project. */
export const rosterOf = ({ host, site, catalogue }: Workspace): ModelRoster =>
  modelRoster(host, { config: site.dir, names: catalogue });

function noteProjectModel({ workspace, warnings }: Plan): void {
  warnings.push({
    path: settingsPath(workspace.site),
    message: "a project's model is not written to the tools, whose provider is one for the whole machine",
    hint: "`loadout exec -- COMMAND` uses it.",
  });
}

function planTools(
  plan: Plan,
  layers: Choices[],
  { isReset, keepsEdits, isFollowing, unswitchable }: SwitchScope,
): boolean {
  const { workspace, targets, routes, options } = plan;
  const { catalogue, hub, site } = workspace;
  const originals = readOriginals(workspace.host);
  const router = new Router(workspace, rosterOf(workspace), options.isForReal);
  const named = layers.flatMap((layer) => Object.keys(layer.for));
  let runsLoadout = false;
  for (const id of catalogue.inOrder([...targets.all, ...named, ...SWITCHABLE.map((tool) => tool.id)])) {
    if (targets.isNarrowed && !targets.active.has(id)) continue;
    const tool = SWITCHABLE.find((one) => one.id === id);
    const share = tool && new ToolPlan(plan, tool, originals);
    const isSwitched = Boolean(share?.claimed.length) || (isReset && share?.isRemembered);
    // Only an edit of the hub's own list takes a tool away, never detection.
    const isTarget = targets.all.includes(id) || named.includes(id) || (isSwitched && !hub.settings.targets);
    const choice = isTarget ? choiceIn(layers, id) : undefined;
    if (!tool || !share) {
      if (!isReset && (choice ?? unswitchable?.includes(id)))
        routes.push({ target: id, route: "none", reason: CANNOT_SWITCH });
      continue;
    }
    if (isFollowing ? !(choice && share.isSwitchedHere) : !choice && !isSwitched && !(isReset && isTarget)) continue;
    const found = choice && attempt(plan.errors, settingsPath(site), () => router.route(tool, choice));
    if (choice && !found) continue;
    const before = plan.tasks.length;
    const outcome = attempt(plan.errors, folderOf(workspace, tool), () =>
      found ? share.point(found.route, isFollowing) : share.release(keepsEdits),
    );
    if (outcome === undefined || outcome === "conflict") continue;
    runsLoadout ||= Boolean(found?.route.keyCommand ?? found?.route.wake);
    if (found) routes.push({ ...found.routing, isOverridden: outcome === "picked" || undefined });
    else if (plan.tasks.length > before) routes.push({ target: id, route: "own", reason: "as before the switch" });
  }
  return runsLoadout;
}

/** Plans the keys that point the tools at the hub's model. Returns whether any of them runs the launcher. */
export function planModel(plan: Plan, scope: SwitchScope = {}): boolean {
  const { hub, ledger, site } = plan.workspace;
  const { layers = modelLayers(hub.settings), isReset } = scope;
  const claims = ledger.byItem.get(MODEL) ?? [];
  plan.keep(claims);
  if ((layers.length + claims.length === 0 && !isReset) || !plan.includes(MODEL)) return false;
  if (site.scope === "user") return attempt(plan.errors, site.dir, () => planTools(plan, layers, scope)) ?? false;
  if (layers.length > 0) noteProjectModel(plan);
  return false;
}
