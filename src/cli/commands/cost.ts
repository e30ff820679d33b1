import { billOf } from "../../cost/bill/bill.ts";
import { targetJson } from "../bill-json.ts";
import { billLines, verdictLines } from "../show-bill.ts";
import { exitCodeOf, problemsJson, showProblems } from "../show-problems.ts";
import type { Context } from "./context.ts";

interface CostFlags {
  targets?: string[];
  budget?: number;
  model?: string;
  refresh?: boolean;
}

export async function costCommand({ host, terminal, flags }: Context<CostFlags>): Promise<number> {
  const bill = await billOf(host, flags);
  const { budget } = flags;
  const over = bill.targets.filter(({ total }) => total > (budget ?? Infinity));
  terminal.json({
    targets: bill.targets.map(targetJson),
    advice: [],
    budget: budget === undefined ? undefined : { tokens: budget, over: over.map(({ id }) => id) },
    ...problemsJson(bill),
  });
  terminal.print(billLines(terminal, bill.targets));
  showProblems(terminal, bill);
  if (budget !== undefined) terminal.message(verdictLines(terminal, bill.targets, over, budget));
  return over.length > 0 ? 1 : exitCodeOf(bill);
}
