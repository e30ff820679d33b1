import { locateHubs, type Narrowing } from "../hub/locate.ts";
import { splitId } from "../hub/items.ts";
import { PERMISSIONS } from "../hub/permissions.ts";
import { parseSlot } from "../system/edit/parts.ts";
import { attempt, type Problem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { isFields } from "../system/values.ts";
import { isLauncher } from "./launcher.ts";
import { transact } from "./run/transaction.ts";
import { bookkeeping } from "./task.ts";
import { Store } from "./workspace.ts";

export interface EjectReport {
  /** The items whose copies are no longer Loadout's to change or remove. */
  released: string[];
  /** Entries that start their server through Loadout, and stop working without it and its hub. */
  stillNeedLoadout: { path: string; item: string }[];
  errors: Problem[];
}

function launcherEntries(store: Store): EjectReport["stillNeedLoadout"] {
  return [...store.ledger.byAddress.values()].flatMap(([claim]) => {
    const { path, slot, item } = claim!;
    const entry = item.startsWith("mcp/") && attempt([], path, () => store.file(path).get(parseSlot(slot)));
    if (!isFields(entry)) return [];
    // OpenCode keeps the arguments in `command`.
    const [command, ...args] = [entry.command, entry.args ?? []].flat();
    return isLauncher({ command, args }) ? [{ path, item }] : [];
  });
}

/** Empties the ledgers. The tools' files and the hub stay exactly as they are. */
export async function eject(host: Host, options: Narrowing): Promise<EjectReport> {
  const { plan, done, errors } = await transact(host, "eject", () => {
    const problems: Problem[] = [];
    const stores = locateHubs(host, options).flatMap(
      (site) => attempt(problems, site.dir, () => new Store(host, site)) ?? [],
    );
    const hubs = stores.map((workspace) => {
      const { lines, mirrorOnly, file } = workspace.ledger;
      const removed = [...lines, ...mirrorOnly];
      return { workspace, tasks: removed.length > 0 ? [bookkeeping(workspace, file, { removed })] : [] };
    });
    return { hubs, problems };
  });
  return {
    released: done.flatMap(({ store }) =>
      [...store.ledger.byItem.keys()].filter((id) => splitId(id) ?? id === PERMISSIONS).sort(),
    ),
    stillNeedLoadout: done.flatMap(({ store }) => launcherEntries(store)),
    errors: [...plan.problems, ...errors],
  };
}
