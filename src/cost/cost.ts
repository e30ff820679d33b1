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
