import * as v from "valibot";
import { adoptAsShown, holdingsOfTools, previewAdoption } from "../../../sync/adopt/first-run.ts";
import { init } from "../../../sync/init.ts";
import { withRun } from "../../../sync/run/transaction.ts";
import * as field from "../fields.ts";
import { hubRoute } from "../route.ts";
import { count, flag, listOf, oneOf, shape, text } from "../schema.ts";
import { changes, comparison, CONFLICT, conflicts, kind, PROBLEMS, scope, texts } from "./shapes.ts";

const action = oneOf("create", "update");
const ADOPTION = {
  adopted: listOf(shape({ item: text, kind: text, scope, action, path: text, from: texts, sources: texts })),
  skipped: listOf(shape({ item: text, path: text, reason: text })),
  ...PROBLEMS,
};

const choice = shape({ path: text, targets: texts });
const compared = listOf(shape({ ...CONFLICT, "choices?": listOf(choice), comparisons: listOf(comparison) }));

const hubToAdoptInto = v.object({ scope: v.picklist(["user", "project"]), id: v.optional(field.text) });

export const ADOPT_ROUTES = [
  hubRoute({
    id: "listHoldings",
    method: "GET",
    path: "/api/holdings",
    lane: "read",
    summary: "The tools that are installed, and how many items of each kind they read",
    reply: shape({
      tools: listOf(shape({ id: text, kinds: listOf(shape({ kind, count })), unmanaged: count })),
      errors: PROBLEMS.errors,
    }),
    handle: ({ host, hubs }) => holdingsOfTools(host, hubs),
  }),
  hubRoute({
    id: "previewAdopt",
    method: "GET",
    path: "/api/adopt",
    lane: "read",
    summary: "What adopt would take into each hub, the project's included even if it has none yet",
    reply: shape({
      hubs: listOf(shape({ id: text, scope, dir: text, ...ADOPTION, conflicts: compared, secrets: texts })),
    }),
    handle: async ({ host, hubs }) => ({ hubs: await previewAdoption(host, hubs) }),
  }),
  hubRoute({
    id: "adopt",
    method: "POST",
    path: "/api/adopt",
    lane: "write",
    summary: "Take what the tools hold into the hubs, and change no tool's file",
    body: v.object({
      hubs: v.pipe(
        v.array(hubToAdoptInto, "a list of objects"),
        v.nonEmpty(),
        v.description("One with the id of its preview is refused with 409 if that has changed"),
      ),
      picks: field.about(
        v.array(v.object({ item: field.text, path: field.text }), "a list of objects"),
        "Which of a conflict's choices counts",
      ),
    }),
    reply: shape({ "run?": text, ...ADOPTION, conflicts }),
    handle: ({ host, hubs, body }) => withRun(host, (watched) => adoptAsShown(watched, hubs, body)),
  }),
  hubRoute({
    id: "init",
    method: "POST",
    path: "/api/init",
    lane: "write",
    summary: "Make an empty hub where there is none",
    reply: shape({
      "run?": text,
      hubs: listOf(shape({ scope, path: text, created: flag })),
      changes,
      errors: PROBLEMS.errors,
    }),
    handle: ({ host, hubs }) => withRun(host, (watched) => init(watched, hubs)),
  }),
];
