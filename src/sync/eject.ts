import { basename, join } from "node:path";
import { locateHubs, type Narrowing } from "../hub/locate.ts";
import { FOLDERS, splitId } from "../hub/items.ts";
import { MODEL } from "../hub/model-choice.ts";
import { PERMISSIONS } from "../hub/permissions.ts";
import { readSkill } from "../hub/skills.ts";
import { layersOf } from "../hub/team/layers.ts";
import { parseSlot } from "../system/edit/parts.ts";
import { attempt, type Problem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { isFields, nonEmpty, unique } from "../system/values.ts";
import { FINDER_ID } from "./expose/generated.ts";
import { isLauncher } from "./launcher.ts";
import { LINK_SLOT } from "./ledger.ts";
import { unlinking } from "./plan/compare-skill.ts";
import { copiesInto } from "./plan/skill-writes.ts";
import { prunedWarnings } from "./run/pruning.ts";
import { transact } from "./run/transaction.ts";
import { needsLoadout } from "./switching/route.ts";
import { bookkeeping, plainTask, type Task } from "./task.ts";
import { Store } from "./workspace.ts";

export interface EjectReport {
  /** The items whose copies are no longer Loadout's to change or remove. */
  released: string[];
  /** Entries and generated skills that run Loadout, and stop working without it and its hub. */
  stillNeedLoadout: { path: string; item: string }[];
  errors: Problem[];
  /** Only if older runs are gone, so that `undo --all` is no longer another way out. */
  warnings?: Problem[];
}

function launcherEntries(store: Store): EjectReport["stillNeedLoadout"] {
  return [...store.ledger.byAddress.values()].flatMap(([claim]) => {
    const { path, slot, item } = claim!;
    const isGeneratedText =
      item === FINDER_ID || (item.startsWith("mcp/") && (slot === "-" || slot.includes("rule/skill-")));
    if (isGeneratedText) return [{ path, item }];
    const entry = item.startsWith("mcp/") && attempt([], path, () => store.file(path).get(parseSlot(slot)));
    if (!isFields(entry)) return [];
    // OpenCode keeps the arguments in `command`, and Goose says `cmd`.
    const [command, ...args] = [entry.command ?? entry.cmd, entry.args ?? []].flat();
    return isLauncher({ command, args }) ? [{ path, item }] : [];
  });
}

/** The configs in which a switch left Loadout's key command or the proxy's address. */
function switchedFiles(store: Store): EjectReport["stillNeedLoadout"] {
  const claims = (store.ledger.byItem.get(MODEL) ?? []).filter(({ path, slot }) =>
    needsLoadout(attempt([], path, () => store.file(path).get(parseSlot(slot)))),
  );
  return unique(claims.map(({ path }) => path)).map((path) => ({ path, item: MODEL }));
}

/** Puts a copy in place of each link into the hub, so that the hub can be deleted. */
function copiesForLinks(store: Store, problems: Problem[]): Task[] {
  const links = [...store.ledger.byAddress.values()].flatMap(([claim]) => (claim?.slot === LINK_SLOT ? claim : []));
  return links.flatMap(({ path, item }) => {
    const copy = (): Task | undefined => {
      const unlink = unlinking(store, path);
      const inHub = layersOf(store.site, store.disk)
        .map(({ dir }) => join(dir, FOLDERS.skill, basename(path)))
        .find((folder) => unlink && store.disk.real(path) === store.disk.real(folder));
      const skill = unlink && inHub && readSkill(store, inHub, basename(path), []);
      if (!skill) return undefined;
      const folder = unlink.target;
      const writes = [unlink, ...copiesInto(skill, folder)];
      return plainTask(store, item, { path, folder, action: "update", writes });
    };
    return attempt(problems, path, copy) ?? [];
  });
}

/** Empties the ledgers. The hub stays exactly as it is, and so do the tools' files, but for links into it. */
export async function eject(host: Host, options: Narrowing): Promise<EjectReport> {
  const { plan, done, errors } = await transact(host, "eject", () => {
    const problems: Problem[] = [];
    const stores = locateHubs(host, options).flatMap(
      (site) => attempt(problems, site.dir, () => new Store(host, site)) ?? [],
    );
    const hubs = stores.map((workspace) => {
      const { lines, mirrorOnly, file } = workspace.ledger;
      const removed = [...lines, ...mirrorOnly];
      const releasing = removed.length > 0 ? [bookkeeping(workspace, file, { removed })] : [];
      return { workspace, tasks: [...releasing, ...copiesForLinks(workspace, problems)] };
    });
    return { hubs, problems };
  });
  const stores = done.flatMap(({ store, isShared }) => (isShared ? store : []));
  return {
    released: stores.flatMap((store) =>
      [...store.ledger.byItem.keys()].filter((id) => splitId(id) ?? [PERMISSIONS, MODEL].includes(id)).sort(),
    ),
    stillNeedLoadout: stores.flatMap((store) => [...launcherEntries(store), ...switchedFiles(store)]),
    errors: [...plan.problems, ...errors],
    warnings: nonEmpty(
      prunedWarnings(
        host,
        stores.map(({ stateDir }) => basename(stateDir)),
      ),
    ),
  };
}
