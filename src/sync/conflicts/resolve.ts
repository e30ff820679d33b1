import { itemId } from "../../hub/items.ts";
import { narrowedTo, type Narrowing } from "../../hub/locate.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { adopt, planAdopt } from "../adopt/adopt.ts";
import { keyKeeper } from "../adopt/providers/take.ts";
import { changesOf, distinctProblems } from "../report.ts";
import { asOneStep, transact } from "../run/transaction.ts";
import { checkShown } from "../shown.ts";
import { reportOf, sync, type SyncReport } from "../sync.ts";
import {
  type CopyName,
  type Dispute,
  disputeId,
  findDispute,
  surveyItem,
  takingOf,
  type Way,
  waysOutOf,
} from "./dispute.ts";
import { forkTasks, nameBeside } from "./fork.ts";

export interface Decision extends CopyName {
  /** The dispute's, as it was shown. */
  id: string;
  keep: Way;
}

/** `conflicts` are those that are left over the item. */
export type Resolution = Pick<SyncReport, "changes" | "conflicts" | "errors" | "warnings"> & { newItem?: string };

function asShown(host: Host, hubs: Narrowing, decision: Decision): Dispute {
  const dispute = findDispute(host, hubs, decision);
  checkShown("the conflict", decision.id, () => dispute && disputeId(dispute));
  return dispute!;
}

async function keepMine(host: Host, hubs: Narrowing, decision: Decision): Promise<Resolution> {
  const { plan, done, errors } = await transact(host, "sync", (refusedLinks) => {
    const found = surveyItem(host, { ...hubs, refusedLinks, overwrite: decision, isForReal: true }, decision.item);
    // A plan is made again if the copy moves before it is written, and would then replace an edit that nobody saw.
    const isStillThere = findDispute(host, hubs, decision) !== undefined;
    if (isStillThere) asShown(host, hubs, decision);
    return found;
  });
  return reportOf(plan, done, errors);
}

const after = (first: Resolution, second: Resolution): Resolution => ({
  ...first,
  changes: [...first.changes, ...second.changes],
  conflicts: [...first.conflicts, ...second.conflicts],
  errors: distinctProblems([...first.errors, ...second.errors]),
  warnings: distinctProblems([...first.warnings, ...second.warnings]),
});

async function keepTheirs(host: Host, hubs: Narrowing, dispute: Dispute): Promise<Resolution> {
  const { adopted, ...problems } = await adopt(host, takingOf(hubs, dispute));
  const taken = { ...problems, changes: adopted.map((one) => ({ ...one, targets: [] })) };
  return adopted.length > 0 ? after(taken, await sync(host, { ...hubs, items: [dispute.item] })) : taken;
}

async function keepBoth(host: Host, hubs: Narrowing, dispute: Dispute, decision: Decision): Promise<Resolution> {
  const { plan, done, errors } = await transact(host, "adopt", () => {
    asShown(host, hubs, decision);
    const intake = planAdopt(host, takingOf(hubs, dispute), keyKeeper(host, true)).hubs[0]!;
    const { workspace } = intake;
    const item = workspace.hub.items.get(dispute.item)!;
    const name = nameBeside(workspace, item, dispute.targets);
    return { hubs: [{ workspace, tasks: forkTasks(intake, item, name) }], newItem: itemId(item.kind, name) };
  });
  const forked = { changes: changesOf(done), conflicts: [], errors, warnings: [] };
  // The tool's copy is replaced only once its edit is safe in the hub.
  if (errors.length > 0) return forked;
  const { newItem } = plan;
  const restored = after({ ...forked, newItem }, await keepMine(host, hubs, decision));
  return after(restored, await sync(host, { ...hubs, items: [newItem] }));
}

/** Settles one copy as one step of the history. Another tool's edit of the same item stays a conflict. */
export function resolveDispute(host: Host, narrowing: Narrowing, decision: Decision): Promise<Resolution> {
  const { keep } = decision;
  const dispute = asShown(host, narrowing, decision);
  const hubs = narrowedTo(dispute.scope, narrowing);
  const { obstacle, reason = obstacle } = waysOutOf(host, hubs, dispute)[keep];
  if (obstacle) throw new LoadoutError("invalid", `"keep ${keep}" does not apply to ${dispute.item} (${reason})`);
  const step = asOneStep(host, `keep ${keep}`);
  if (keep === "mine") return keepMine(step, hubs, decision);
  return keep === "theirs" ? keepTheirs(step, hubs, dispute) : keepBoth(step, hubs, dispute, decision);
}
