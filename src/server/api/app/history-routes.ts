import * as v from "valibot";
import { runsInFull, undo } from "../../../sync/undo/undo.ts";
import { RunError } from "../../../system/run-errors.ts";
import { unique } from "../../../system/values.ts";
import * as field from "../fields.ts";
import { hubRoute } from "../route.ts";
import { count, flag, listOf, shape, text } from "../schema.ts";
import { changes, conflicts, PROBLEMS, texts } from "./shapes.ts";

const RUN = { command: text, time: text, changes: count };
const NAMED_ITEMS = 3;

export const HISTORY_ROUTES = [
  hubRoute({
    id: "listHistory",
    method: "GET",
    path: "/api/history",
    lane: "read",
    summary: "The runs that can be taken back, newest first, each with the first of its items",
    query: v.object({ limit: field.about(field.whole(1), "At most this many. 50 by default") }),
    reply: shape({ runs: listOf(shape({ id: text, ...RUN, items: texts, itemCount: count })), hasMore: flag }),
    handle({ host, hubs, query: { limit = 50 } }) {
      const runs = [];
      for (const { changed, ...run } of runsInFull(host, hubs)) {
        if (runs.length === limit) return { runs, hasMore: true };
        const items = unique(changed.map(({ item }) => item));
        runs.push({ ...run, items: items.slice(0, NAMED_ITEMS), itemCount: items.length });
      }
      return { runs, hasMore: false };
    },
  }),
  hubRoute({
    id: "showHistoryRun",
    method: "GET",
    path: "/api/history/{id}",
    lane: "read",
    summary: "What one run changed",
    reply: shape({ changes }),
    handle({ host, hubs, name }) {
      for (const { id, changed } of runsInFull(host, hubs)) if (id === name) return { changes: changed };
      throw new RunError("NotFoundError", `the history has no run ${name}`);
    },
  }),
  hubRoute({
    id: "undo",
    method: "POST",
    path: "/api/undo",
    lane: "write",
    summary: "Take runs back. Unless they are the latest, that is refused with 409",
    body: v.object({
      runs: v.pipe(field.texts, v.nonEmpty(), v.description("Their ids, newest first")),
      edited: field.about(v.picklist(["keep", "overwrite"]), "For files that changed since. By default a conflict"),
    }),
    reply: shape({ undone: listOf(shape(RUN)), changes, conflicts, ...PROBLEMS }),
    handle: ({ host, hubs, body: { runs, edited } }) => undo(host, { ...hubs, steps: runs, edited }),
  }),
];
