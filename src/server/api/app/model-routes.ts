import * as v from "valibot";
import { DIMENSIONS } from "../../../cost/spend/dimensions.ts";
import { spendingOf } from "../../../cost/spend/spending.ts";
import type { Narrowing } from "../../../hub/locate.ts";
import { didYouMean } from "../../../hub/schema.ts";
import { setAlias } from "../../../library/providers/aliases.ts";
import { modelInUse } from "../../../library/providers/in-use.ts";
import { switchModel } from "../../../library/providers/switch.ts";
import { catalogueHere } from "../../../sync/hub-catalogue.ts";
import { withRun } from "../../../sync/run/transaction.ts";
import { conflictsId } from "../../../sync/shown.ts";
import { resetting, usingModel } from "../../../sync/switching/choose.ts";
import { previewSwitch } from "../../../sync/switching/run.ts";
import { LoadoutError } from "../../../system/errors.ts";
import type { Host } from "../../../system/host.ts";
import { wakeProxy } from "../../control.ts";
import * as field from "../fields.ts";
import { hubRoute } from "../route.ts";
import { amount, count, flag, listOf, oneOf, orNull, shape, text } from "../schema.ts";
import { problems } from "../shapes.ts";
import { changes, conflicts, losses, PROBLEMS } from "./shapes.ts";

const names = field.texts;
const targets = field.about(v.pipe(names, v.nonEmpty("at least one tool")), "Only these tools");
const MOST_DAYS = 366;

const ROUTING = {
  target: text,
  route: oneOf("direct", "proxy", "own", "none"),
  "model?": text,
  reason: text,
  "wakesProxy?": flag,
  "isOverridden?": flag,
};
const SWITCHED = { changes, conflicts, losses, routes: listOf(shape(ROUTING)), ...PROBLEMS };
const FIGURES = {
  requests: count,
  failed: count,
  tokens: shape({ fresh: count, cacheRead: count, cacheWrite: count, output: count }),
  price: orNull(amount),
  unpriced: shape({ requests: count, tokens: count }),
};
const named = orNull(text);

function withTargets(host: Host, hubs: Narrowing, asked: string[] | undefined) {
  const { ids } = catalogueHere(host, hubs);
  const unknown = asked?.find((id) => !ids.includes(id));
  if (unknown === undefined) return { ...hubs, targets: asked };
  throw new LoadoutError("usage", `there is no tool named "${unknown}"`, { hint: didYouMean(unknown, ids) });
}

export const MODEL_ROUTES = [
  hubRoute({
    id: "readModel",
    method: "GET",
    path: "/api/model",
    lane: "read",
    summary: "The model that the hub has chosen, and how each tool reaches its own. A pending tool waits for a sync",
    reply: shape({ "model?": text, routes: listOf(shape({ ...ROUTING, pending: flag })), conflicts, errors: problems }),
    handle: ({ host, hubs }) => modelInUse(host, hubs),
  }),
  hubRoute({
    id: "useModel",
    method: "PUT",
    path: "/api/model",
    lane: "write",
    summary: "Point the tools at a model, as `provider use` does",
    body: v.strictObject({
      model: v.pipe(field.text, v.description("PROVIDER/MODEL, or an alias")),
      targets,
      haiku: v.optional(field.text),
      sonnet: v.optional(field.text),
      opus: v.optional(field.text),
      proxy: field.about(field.flag, "Go through the proxy even where a tool could go direct"),
    }),
    reply: shape(SWITCHED),
    handle({ host, hubs, body: { model, targets: asked, ...rest } }) {
      return switchModel(
        host,
        usingModel(host, withTargets(host, hubs, asked), { default: model, ...rest }),
        wakeProxy,
      );
    },
  }),
  hubRoute({
    id: "resetModel",
    method: "POST",
    path: "/api/model/reset",
    lane: "write",
    summary: "Give the tools their own providers back, as `provider reset` does",
    body: v.strictObject({
      targets,
      keep: field.about(field.flag, "Keep an address or key that was edited in a tool"),
      force: field.about(field.text, "Put those back too: the `seen` of the reply that had the conflicts"),
    }),
    reply: shape({ ...SWITCHED, seen: text }),
    async handle({ host, hubs, body: { targets: asked, keep, force } }) {
      const options = withTargets(host, hubs, asked);
      const seenNow = () => conflictsId(previewSwitch(host, resetting(host, options)).conflicts);
      if (force !== undefined && force !== seenNow())
        throw new LoadoutError("moved", "the tools' files have changed since they were shown, so nothing was put back");
      const report = await switchModel(host, resetting(host, { ...options, keep, force: !!force }), wakeProxy);
      return { ...report, seen: seenNow() };
    },
  }),
  hubRoute({
    id: "setAlias",
    method: "PUT",
    path: "/api/aliases/{name}",
    lane: "write",
    summary: "Set the models that an alias tries, in their order. None removes it",
    body: v.strictObject({
      models: names,
      was: v.pipe(names, v.description("Its models as they were shown, and none for a new alias")),
    }),
    reply: shape({ "run?": text, errors: problems }),
    handle: ({ host, hubs, name, body }) => withRun(host, (watched) => setAlias(watched, hubs, name, body)),
  }),
  hubRoute({
    id: "readSpend",
    method: "GET",
    path: "/api/spend",
    lane: "read",
    summary: "Requests, tokens and US dollars, as `usage` gives them",
    query: v.strictObject({
      by: v.optional(v.array(v.picklist(DIMENSIONS, DIMENSIONS.join(", ")))),
      days: v.optional(v.pipe(field.whole(1), v.maxValue(MOST_DAYS))),
    }),
    reply: shape({
      since: text,
      until: text,
      rows: listOf(
        shape({ "day?": named, "provider?": named, "model?": named, "tool?": named, "project?": named, ...FIGURES }),
      ),
      total: shape(FIGURES),
      ...PROBLEMS,
    }),
    handle: ({ host, hubs, query: { by = DIMENSIONS, days } }) => spendingOf(host, { ...hubs, by, days }),
  }),
];
