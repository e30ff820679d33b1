import type { Progress } from "../../sync/run/execute.ts";
import type { Problem } from "../../system/errors.ts";
import { billOf } from "../bill/bill.ts";
import type { Bill, BillOptions } from "../bill/types.ts";
import type { Counsel } from "./advise.ts";
import { applyAdvice, toAdopt } from "./apply.ts";
import { shortfalls, totalsOf } from "./totals.ts";
import type { Advice } from "./types.ts";

/** Applies the advice that is wanted, and reads the bill again. In a dry run the totals are what is expected. */
export async function optimize(
  bill: Bill,
  { setting, warnings }: Counsel,
  wanted: Advice[],
  options: BillOptions & { dryRun?: boolean },
  progress?: Progress,
) {
  const chosen = wanted.filter(({ byHand }) => !byHand);
  const refused = wanted.flatMap(({ id, byHand, subjects }): Problem[] =>
    byHand ? [{ path: subjects[0]!.held.path, message: `${id} has to be done by hand`, hint: byHand }] : [],
  );
  const isDone = !options.dryRun && chosen.length > 0;
  const outcome = isDone ? await applyAdvice(setting, chosen, options, progress) : undefined;
  const after = outcome && (await billOf(setting.host, options));
  const totals = totalsOf(bill.targets, outcome?.applied ?? chosen, after?.targets);
  const { applied = [], changes = [], losses = [], conflicts = [] } = outcome ?? {};
  return {
    isDone,
    chosen,
    applied,
    adopted: outcome?.adopted ?? toAdopt(chosen).map(({ id }) => id),
    totals,
    changes,
    losses,
    conflicts,
    errors: [...bill.errors, ...refused, ...(outcome?.errors ?? [])],
    warnings: [...warnings, ...(outcome?.warnings ?? []), ...shortfalls(totals)],
  };
}
