import { budgetFor, costOf } from "../../cost/cost.ts";
import { adviceJson, targetJson } from "../../cost/json.ts";
import { adviceAfterBill } from "../show-advice.ts";
import { billLines, showWait, verdictLines } from "../show-bill.ts";
import { exitCodeOf, problemsJson, showProblems } from "../show-problems.ts";
import type { Context } from "./context.ts";

interface CostFlags {
  targets?: string[];
  budget?: number;
  model?: string;
  refresh?: boolean;
  days?: number;
}

export async function costCommand({ host, terminal, flags }: Context<CostFlags>): Promise<number> {
  const bill = await costOf(host, { ...flags, onWait: showWait(terminal) });
  const { targets, advice } = bill;
  const budget = budgetFor(host, flags);
  // A budget with nothing to measure would pass whatever the hub holds.
  if (budget !== undefined && bill.targets.length === 0)
    bill.errors.push({
      path: "",
      message: "no tool was found to hold to the budget",
      hint: "Name one with --targets, or under `targets` in loadout.yaml.",
    });
  const over = bill.targets.filter(({ total }) => total > (budget ?? Infinity));
  terminal.json({
    targets: targets.map(targetJson),
    advice: advice.map(adviceJson),
    budget: budget === undefined ? undefined : { tokens: budget, over: over.map(({ id }) => id) },
    ...problemsJson(bill),
  });
  terminal.print([...billLines(terminal, targets), ...adviceAfterBill(terminal, targets, advice)]);
  showProblems(terminal, bill);
  if (budget !== undefined && bill.targets.length > 0)
    terminal.insist(verdictLines(terminal, bill.targets, over, budget));
  return over.length > 0 ? 1 : exitCodeOf(bill);
}
