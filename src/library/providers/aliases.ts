import type { Narrowing } from "../../hub/locate.ts";
import { MODEL, readAliases } from "../../hub/model-choice.ts";
import { settingsPath } from "../../hub/settings-file.ts";
import { modelRoster, targetOf } from "../../models/roster.ts";
import { listsTask } from "../../sync/list-edit.ts";
import { transact } from "../../sync/run/transaction.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { isSameWord } from "../../system/text.ts";
import { sameValue, unique } from "../../system/values.ts";
import { hubsToSwitch } from "../switches/settings-edit.ts";
import { modelsNamedIn } from "./named.ts";

interface AliasChange {
  /** In the order in which they are tried. None removes the alias. */
  models: string[];
  /** What the caller takes them to be now. */
  was: string[];
}

/** Edits the hub that has the last word on the alias. A new one goes to the user's, where the tools can use it. */
export async function setAlias(host: Host, options: Narrowing, name: string, { models, was }: AliasChange) {
  readAliases({ [name]: models });
  // A hub's settings are read without this key.
  if (name === "__proto__") throw new LoadoutError("usage", `"${name}" cannot be an alias`);
  if (unique(models).length < models.length) throw new LoadoutError("usage", `${name} would try a model twice`);
  const isIt = (other: string) => isSameWord(other, name);
  const modelsIn = ({ hub }: Workspace) => [...hub.settings.aliases].find(([alias]) => isIt(alias))?.[1];
  const { errors } = await transact(host, "provider failover", () => {
    const { workspaces } = hubsToSwitch(host, options);
    const workspace = workspaces.findLast(modelsIn) ?? workspaces[0]!;
    const { site } = workspace;
    const path = settingsPath(site);
    if (!sameValue(modelsIn(workspace) ?? [], was)) {
      const message = was.length > 0 ? `${name} has changed since it was shown` : `there is an alias ${name} already`;
      throw new LoadoutError("moved", `${message}, and was left as it is`, { path });
    }
    const roster = modelRoster(host, site.scope === "user" ? { config: site.dir } : options);
    for (const model of models) if (!was.includes(model)) targetOf(roster, model);
    const isChosen = workspaces.some(({ hub }) => modelsNamedIn(hub.settings).some(({ typed }) => isIt(typed)));
    if (models.length === 0 && isChosen && workspaces.filter(modelsIn).length === 1)
      throw new LoadoutError("invalid", `${name} is still chosen as a model`, { path, hint: "Choose another first." });
    return {
      hubs: [{ workspace, tasks: listsTask(workspace, MODEL, path, [{ path: ["models", name], names: models }]) }],
    };
  });
  return { errors };
}
