import * as v from "valibot";
import type { Narrowing } from "../../../hub/locate.ts";
import { withRun } from "../../../sync/run/transaction.ts";
import { checkShown, tasksId } from "../../../sync/shown.ts";
import { reportOf, survey, sync } from "../../../sync/sync.ts";
import type { Host } from "../../../system/host.ts";
import * as field from "../fields.ts";
import { hubRoute } from "../route.ts";
import { flag, shape, text } from "../schema.ts";
import { changes, conflicts, losses, PROBLEMS } from "./shapes.ts";

function planOf(host: Host, hubs: Narrowing) {
  const found = survey(host, hubs);
  const id = tasksId(found.hubs.flatMap(({ tasks }) => tasks));
  return { ...reportOf(found.isEmpty ? { ...found, errors: [] } : found), id, hasHub: !found.isEmpty };
}

export const SYNC_ROUTES = [
  hubRoute({
    id: "planSync",
    method: "GET",
    path: "/api/sync",
    lane: "read",
    summary: "What a sync would do, without the diffs",
    reply: shape({ id: text, hasHub: flag, changes, conflicts, losses, ...PROBLEMS }),
    handle: ({ host, hubs }) => planOf(host, hubs),
  }),
  hubRoute({
    id: "sync",
    method: "POST",
    path: "/api/sync",
    lane: "write",
    summary: "Write the hubs to the tools. `run` is for /api/undo",
    body: v.object({
      items: field.about(v.pipe(v.array(field.text, "a list of text"), v.nonEmpty()), "Only these, as KIND/NAME"),
      plan: field.about(field.text, "The id of the whole plan as it was shown. Any other is refused with 409"),
    }),
    reply: shape({ "run?": text, changes, conflicts, losses, ...PROBLEMS }),
    handle({ host, hubs, body: { items, plan } }) {
      checkShown("the plan", plan, () => planOf(host, hubs).id);
      return withRun(host, (watched) => sync(watched, { ...hubs, items }));
    },
  }),
];
