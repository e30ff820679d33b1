import { policiesOf } from "../hub/load-settings.ts";
import { locateHubs, type Narrowing } from "../hub/locate.ts";
import { strictestBudget } from "../hub/team/policy.ts";
import { attempt } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { type AdviceOptions, advise } from "./advice/advise.ts";
import { billOf } from "./bill/bill.ts";
import type { BillOptions } from "./bill/types.ts";
import { withUse } from "./usage/figures.ts";

/** The bill, with each item's use and the advice. */
export async function costOf(host: Host, options: BillOptions & AdviceOptions) {
  const bill = await billOf(host, options);
  const { advice, usage, warnings } = await advise(host, bill.targets, options);
  const targets = bill.targets.map((target) => withUse(usage, target));
  return { targets, advice, errors: bill.errors, warnings: [...bill.warnings, ...warnings] };
}

/** The lowest of the one that was asked for and the policies'. A hub that cannot be read is among the bill's errors. */
export function budgetFor(host: Host, { budget, ...narrowing }: Narrowing & { budget?: number }): number | undefined {
  const policies = locateHubs(host, narrowing).flatMap((site) => attempt([], site.dir, () => policiesOf([site])) ?? []);
  const set = strictestBudget(policies)?.budget;
  return set === undefined ? budget : Math.min(set, budget ?? set);
}
