import * as v from "valibot";
import type { Narrowing } from "../../../hub/locate.ts";
import { describeDispute, disputesOf, OBSTACLES, surveyItem, WAYS } from "../../../sync/conflicts/dispute.ts";
import { resolveDispute } from "../../../sync/conflicts/resolve.ts";
import { previews } from "../../../sync/plan/preview.ts";
import { withRun } from "../../../sync/run/transaction.ts";
import { checkShown, tasksId } from "../../../sync/shown.ts";
import { reportOf, survey, sync } from "../../../sync/sync.ts";
import { LoadoutError } from "../../../system/errors.ts";
import type { Host } from "../../../system/host.ts";
import * as field from "../fields.ts";
import { hubRoute } from "../route.ts";
import { flag, listOf, oneOf, shape, text } from "../schema.ts";
import { changes, comparison, CONFLICT, conflicts, losses, PROBLEMS, scope, texts } from "./shapes.ts";

function planOf(host: Host, hubs: Narrowing) {
  const found = survey(host, hubs);
  const report = reportOf(found.isEmpty ? { ...found, errors: [] } : found);
  const id = tasksId(found.hubs.flatMap(({ tasks }) => tasks));
  const tokens = new Map(found.hubs.flatMap(({ literalTokens }) => [...literalTokens]));
  return {
    ...report,
    id,
    hasHub: !found.isEmpty,
    conflicts: found.hubs.flatMap(disputesOf),
    literalTokens: [...tokens].map(([{ path }, item]) => ({ item, path })),
    warnings: report.warnings.filter((warning) => !tokens.has(warning)),
  };
}

const COPY = {
  item: v.pipe(field.text, v.description("As the plan names it")),
  path: v.pipe(field.text, v.description("As the plan names it")),
};

const DISPUTE = { ...CONFLICT, scope, "targets?": texts, "cause?": oneOf("edited", "foreign", "unwanted") };
const way = shape({ "obstacle?": oneOf(...OBSTACLES), "reason?": text });

export const SYNC_ROUTES = [
  hubRoute({
    id: "planSync",
    method: "GET",
    path: "/api/sync",
    lane: "read",
    summary: "What a sync would do, without the diffs",
    reply: shape({
      id: text,
      hasHub: flag,
      changes,
      conflicts: listOf(shape(DISPUTE)),
      literalTokens: listOf(shape({ item: text, path: text })),
      losses,
      ...PROBLEMS,
    }),
    handle: ({ host, hubs }) => planOf(host, hubs),
  }),
  hubRoute({
    id: "sync",
    method: "POST",
    path: "/api/sync",
    lane: "write",
    summary: "Write the hubs to the tools. `run` is for /api/undo",
    body: v.object({
      items: field.about(v.pipe(field.texts, v.nonEmpty()), "Only these, as KIND/NAME"),
      rewrite: field.about(field.flag, "With items: rewrite their originals too, which moves literal tokens out"),
      plan: field.about(field.text, "The id of the whole plan as it was shown. Any other is refused with 409"),
    }),
    reply: shape({ "run?": text, changes, conflicts, losses, ...PROBLEMS }),
    handle({ host, hubs, body: { plan, ...which } }) {
      const vet = () => checkShown("the plan", plan, () => planOf(host, hubs).id);
      return withRun(host, (watched) => sync(watched, { ...hubs, ...which }, undefined, vet));
    },
  }),
  hubRoute({
    id: "diffChange",
    method: "GET",
    path: "/api/sync/diff",
    lane: "read",
    summary: "The files or entries of one of the plan's changes, before and after",
    query: v.object(COPY),
    reply: shape({ comparisons: listOf(comparison) }),
    handle({ host, hubs, query: { item, path } }) {
      const all = surveyItem(host, hubs, item).hubs.flatMap(({ tasks }) => tasks);
      const tasks = all.filter((task) => task.action && task.item === item && task.path === path);
      if (tasks.length === 0) throw new LoadoutError("not-found", `the plan has no change to ${item} in ${path}`);
      return { comparisons: previews(tasks.flatMap(({ writes }) => writes)) };
    },
  }),
  hubRoute({
    id: "showConflict",
    method: "GET",
    path: "/api/sync/conflict",
    lane: "read",
    summary: "One of the plan's conflicts, the hub's side before the tool's, and what stands in the way of each choice",
    query: v.object(COPY),
    reply: shape({
      id: text,
      "hubPath?": text,
      "newItem?": text,
      comparisons: listOf(comparison),
      ways: shape({ mine: way, theirs: way, both: way }),
    }),
    handle: ({ host, hubs, query }) => describeDispute(host, hubs, query),
  }),
  hubRoute({
    id: "resolveConflict",
    method: "POST",
    path: "/api/sync/conflict",
    lane: "write",
    summary: "Settle one conflict. Any other copy that was edited stays as it is",
    body: v.object({
      ...COPY,
      id: v.pipe(field.text, v.description("Of the conflict as it was shown. Any other is refused with 409")),
      keep: v.pipe(v.picklist(WAYS), v.description("mine is the hub's version, and theirs the tool's")),
    }),
    reply: shape({ "run?": text, "newItem?": text, changes, conflicts, ...PROBLEMS }),
    handle: ({ host, hubs, body }) => withRun(host, (watched) => resolveDispute(watched, hubs, body)),
  }),
];
