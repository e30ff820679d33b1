import { resolve } from "node:path";
import { CONFLICTS_FOLDER } from "../../hub/conflicts.ts";
import { asOneStep, transact } from "../../sync/run/transaction.ts";
import { plainTask } from "../../sync/task.ts";
import { Store } from "../../sync/workspace.ts";
import { LoadoutError } from "../../system/errors.ts";
import { expandHome, type Host } from "../../system/host.ts";
import { isWithin, under } from "../../system/paths.ts";
import { byName, type Piece } from "../sources/content.ts";
import { emptyReport } from "../sources/session.ts";
import { hubChanges, itemsAmong } from "../team/hub-changes.ts";
import { definitionsIn, inTheWayOf, withoutTwins } from "./clashes.ts";
import { HubFiles } from "./hub-files.ts";
import { fetchPinned } from "./join.ts";
import { writesFor } from "./pull.ts";
import { asideFiles, openConflicts, type ShareOptions, siteToShare } from "./standing.ts";

/** Settles the conflicts in these files or folders, or with none named all of them. */
export async function resolveConflicts(caller: Host, typed: string[], side: "mine" | "theirs", options: ShareOptions) {
  const [host, site] = [asOneStep(caller, "hub resolve"), siteToShare(caller, options)];
  const names = (word: string, { name }: Piece) =>
    [site.dir, host.cwd].some((from) => isWithin(resolve(from, expandHome(host, word)), under(site.dir, name)));
  const { plan, errors } = await transact(host, "hub resolve", () => {
    const [store, here, aside] = [new Store(host, site), new HubFiles(host, site, []), asideFiles(site)];
    const unknown = typed.find((word) => !aside.some((piece) => names(word, piece)));
    if (unknown !== undefined)
      throw new LoadoutError("usage", `there is no conflict in ${unknown}`, {
        hint: "`loadout hub status` shows them.",
      });
    const chosen = aside.filter((piece) => typed.length === 0 || typed.some((word) => names(word, piece)));
    const taken = side === "theirs" ? chosen : [];
    const [replaced, isInTheWay, winners] = [byName(taken), inTheWayOf(taken, here.files), definitionsIn(taken)];
    const staying = here.files.filter((piece) => !replaced.has(piece.name) && !isInTheWay(piece));
    const files = [...staying.flatMap((piece) => withoutTwins(piece, winners).rest ?? []), ...taken];
    const folder = under(here.root, CONFLICTS_FOLDER);
    const removals = chosen.map(({ name, exact }) => ({ target: under(folder, name), expected: exact }));
    const task = { path: site.dir, action: "update" } as const;
    const tasks = [
      plainTask(store, "hub", { ...task, folder: here.root, writes: writesFor(here, files) }),
      plainTask(store, "hub", { ...task, folder, writes: removals }),
    ].filter(({ writes }) => writes.length > 0);
    return { hubs: [{ workspace: store, tasks }], chosen, before: here.files, files };
  });
  const { findings } = hubChanges(host, site, itemsAmong(site.dir, plan.before), itemsAmong(site.dir, plan.files));
  const resolved = errors.length > 0 ? [] : plan.chosen.map(({ name }) => name);
  const report = { ...emptyReport(), review: findings, conflicts: openConflicts(host, site), errors };
  if (side === "theirs" && resolved.length > 0) await fetchPinned(host, site, options, report);
  return { resolved, ...report };
}
