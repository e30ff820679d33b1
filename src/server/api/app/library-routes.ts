import * as v from "valibot";
import { EXPOSURES } from "../../../hub/exposure.ts";
import { ALL_KINDS } from "../../../hub/items.ts";
import { browse } from "../../../library/browse/browse.ts";
import { overview } from "../../../library/browse/matches.ts";
import { itemWithFiles } from "../../../library/editing/item-files.ts";
import { newItem } from "../../../library/new/new.ts";
import { remove } from "../../../library/sources/remove.ts";
import { switchItems } from "../../../library/switches/switch-items.ts";
import { setTargets } from "../../../library/switches/targets.ts";
import { toolIds } from "../../../sync/hub-catalogue.ts";
import { withRun } from "../../../sync/run/transaction.ts";
import { LIMITS } from "../../../system/limits.ts";
import * as field from "../fields.ts";
import { hubRoute } from "../route.ts";
import { count, flag, listOf, mapOf, oneOf, shape, text } from "../schema.ts";
import { problems } from "../shapes.ts";
import { kind, PROBLEMS, scope, texts } from "./shapes.ts";

const PAGE = 100;

const item = shape({
  kind,
  name: text,
  scope,
  description: text,
  tags: texts,
  enabled: flag,
  "expose?": oneOf(...EXPOSURES),
  "callable?": flag,
  "team?": text,
  path: text,
  tools: mapOf(flag),
  profiles: texts,
  "problem?": text,
  "overruled?": flag,
});

export const switched = listOf(shape({ item: text, scope, enabled: flag, "targets?": texts, "except?": texts }));

const anyKind = v.picklist(ALL_KINDS, `one of ${ALL_KINDS.join(", ")}`);

export const LIBRARY_ROUTES = [
  hubRoute({
    id: "listItems",
    method: "GET",
    path: "/api/items",
    lane: "quick",
    summary: "A page of the hubs' items, each with the tools that are to get it",
    query: v.strictObject({
      text: field.about(field.text, "Search names, descriptions, tags and bodies, the best match first"),
      kind: v.optional(anyKind),
      tag: v.optional(field.text),
      target: field.about(field.text, "Only those that this tool is to get"),
      enabled: v.optional(field.flag),
      offset: v.optional(field.whole(0)),
      limit: field.about(v.pipe(field.whole(0), v.maxValue(LIMITS.itemsPerFolder)), `${PAGE} by default`),
    }),
    reply: shape({
      total: count,
      kinds: mapOf(count),
      tools: texts,
      targets: mapOf(texts),
      items: listOf(item),
      errors: problems,
    }),
    handle: ({ host, hubs, query }) => browse(host, hubs, { offset: 0, limit: PAGE, ...query }),
  }),
  hubRoute({
    id: "listTags",
    method: "GET",
    path: "/api/tags",
    lane: "read",
    summary: "The tags in use, and whatever in the hubs cannot be read",
    reply: shape({ tags: listOf(shape({ tag: text, items: count })), errors: problems }),
    handle: ({ host, hubs }) => overview(host, hubs),
  }),
  hubRoute({
    id: "readItem",
    method: "GET",
    path: "/api/items/{id}",
    lane: "quick",
    summary: "One item by its KIND/NAME, and the files that define it",
    reply: shape({ item, files: texts }),
    handle: ({ host, hubs, name }) => itemWithFiles(host, hubs, name),
  }),
  hubRoute({
    id: "newItem",
    method: "POST",
    path: "/api/items",
    lane: "write",
    summary: "Start an item, as `loadout new` does",
    body: v.strictObject({
      kind: anyKind,
      name: field.text,
      description: v.optional(field.text),
      callable: field.about(v.picklist(["python", "node"], "python or node"), "For a skill that Loadout can run"),
    }),
    reply: shape({ item: text, scope, path: text, enabled: flag, errors: problems }),
    handle: ({ host, hubs, body: { kind, name, ...details } }) => newItem(host, kind, name, { ...hubs, ...details }),
  }),
  hubRoute({
    id: "switchItems",
    method: "POST",
    path: "/api/switches",
    lane: "write",
    summary: "Switch items on or off, as `loadout enable` and `disable` do",
    body: v.strictObject({
      items: field.someTexts,
      enabled: field.flag,
      targets: field.about(field.someTexts, "Only for these tools"),
    }),
    reply: shape({ "run?": text, switched, ...PROBLEMS }),
    handle({ host, hubs, body: { items, enabled, targets } }) {
      const options = { ...hubs, items, targets: targets && toolIds(host, hubs, targets) };
      return withRun(host, (watched) => switchItems(watched, enabled, options));
    },
  }),
  hubRoute({
    id: "removeItems",
    method: "POST",
    path: "/api/removals",
    lane: "write",
    summary: "Take items out of the hub, as `loadout remove` does",
    body: v.strictObject({ items: field.someTexts }),
    reply: shape({ "run?": text, removed: texts, ...PROBLEMS }),
    async handle({ host, hubs, body: { items } }) {
      const report = await withRun(host, (watched) => remove(watched, { ...hubs, items }));
      return { ...report, removed: report.done.map((change) => change.item) };
    },
  }),
  hubRoute({
    id: "setTargets",
    method: "PUT",
    path: "/api/targets",
    lane: "write",
    summary: "Set the tools that a hub is synced to. The next sync takes its copies from any that is left out",
    body: v.strictObject({ targets: field.someTexts }),
    reply: shape({ errors: problems }),
    handle: ({ host, hubs, body }) => setTargets(host, hubs, toolIds(host, hubs, body.targets)),
  }),
];
