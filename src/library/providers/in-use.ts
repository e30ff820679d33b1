import { locateHubs, type Narrowing } from "../../hub/locate.ts";
import { choiceIn, MODEL } from "../../hub/model-choice.ts";
import { modelLayers } from "../../hub/settings.ts";
import type { Routing } from "../../sync/report.ts";
import { previewSwitch } from "../../sync/switching/run.ts";
import type { Host } from "../../system/host.ts";
import { SWITCHABLE } from "../../targets/switching/index.ts";

/** The hub's choice, and the way of each of its tools that can be switched. It writes nothing. */
export function modelInUse(host: Host, options: Narrowing) {
  const report = previewSwitch(host, { site: locateHubs(host, options)[0]!, command: "sync" });
  const { workspace, targets } = report.plans[0]!;
  const layers = modelLayers(workspace.hub.settings);
  const pending = report.changes.flatMap((change) => (change.item === MODEL ? change.targets : []));
  const routed = report.routes.map(({ target }) => target);
  const switchable = targets.all.filter((id) => SWITCHABLE.some((tool) => tool.id === id));
  const routes = workspace.catalogue.inOrder([...switchable, ...routed]).map((target) => {
    const model = choiceIn(layers, target)?.default;
    const unplanned: Routing = model
      ? { target, route: "none", model, reason: "a conflict or an error stands in the way" }
      : { target, route: "own", reason: "the hub chooses no model for it" };
    return { ...(report.routes[routed.indexOf(target)] ?? unplanned), pending: pending.includes(target) };
  });
  return { model: choiceIn(layers)?.default, routes, conflicts: report.conflicts, errors: report.errors };
}
