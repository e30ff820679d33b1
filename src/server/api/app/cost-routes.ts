import * as v from "valibot";
import { advise } from "../../../cost/advice/advise.ts";
import { compatible } from "../../../cost/advice/choose.ts";
import { adviceAsShown, factsOf } from "../../../cost/advice/facts.ts";
import { optimize } from "../../../cost/advice/optimize.ts";
import { totalsOf } from "../../../cost/advice/totals.ts";
import { billOf } from "../../../cost/bill/bill.ts";
import { costOf } from "../../../cost/cost.ts";
import { adviceJson, targetJson } from "../../../cost/json.ts";
import { withRun } from "../../../sync/run/transaction.ts";
import * as field from "../fields.ts";
import { hubRoute } from "../route.ts";
import { listOf, shape, text } from "../schema.ts";
import { advice, targetBill, totals } from "./cost-shapes.ts";
import { changes, conflicts, losses, PROBLEMS, texts } from "./shapes.ts";

const days = field.about(field.whole(1), "How far back use is counted. 30 by default");
const idsOf = (pieces: { id: string }[]) => pieces.map(({ id }) => id);

export const COST_ROUTES = [
  hubRoute({
    id: "cost",
    method: "GET",
    path: "/api/cost",
    lane: "read",
    summary: "Each tool's tokens on every request, with use and advice. It starts servers whose tools are not cached",
    query: v.object({ days, refresh: field.about(field.flag, "Ask every server again") }),
    reply: shape({
      targets: listOf(targetBill),
      advice: listOf(advice),
      recommended: shape({ advice: texts, targets: totals }),
      ...PROBLEMS,
    }),
    async handle({ host, hubs, query }) {
      const cost = await costOf(host, { ...hubs, ...query });
      const recommended = compatible(cost.advice.filter(({ isRecommended }) => isRecommended));
      return {
        ...cost,
        targets: cost.targets.map(targetJson),
        advice: cost.advice.map((piece) => ({ ...adviceJson(piece), ...factsOf(piece) })),
        recommended: { advice: idsOf(recommended), targets: totalsOf(cost.targets, recommended) },
      };
    },
  }),
  hubRoute({
    id: "optimize",
    method: "POST",
    path: "/api/optimize",
    lane: "write",
    summary: "Apply advice as one step of the history, and read the bill again",
    body: v.object({
      advice: v.pipe(
        v.array(v.object({ id: field.text, stamp: v.optional(field.text) }), "a list of objects"),
        v.nonEmpty(),
        v.description("A piece with a stamp is refused with 409 if it has changed"),
      ),
      days,
    }),
    reply: shape({
      "run?": text,
      applied: texts,
      adopted: texts,
      targets: totals,
      changes,
      conflicts,
      losses,
      ...PROBLEMS,
    }),
    handle: ({ host, hubs, body }) =>
      withRun(host, async (watched) => {
        const bill = await billOf(watched, hubs);
        const counsel = await advise(watched, bill.targets, { ...hubs, days: body.days });
        const report = await optimize(bill, counsel, adviceAsShown(counsel.advice, body.advice), hubs);
        return { ...report, applied: idsOf(report.applied), targets: report.totals };
      }),
  }),
];
