import * as v from "valibot";
import { searchRemote } from "../../../library/remote/search.ts";
import { add } from "../../../library/sources/add.ts";
import { CHOICES, type Clash } from "../../../library/sources/clash.ts";
import { installedFromSources } from "../../../library/sources/installed.ts";
import { SORTS } from "../../../library/sources/review.ts";
import { acceptingOnly, reviewOf, settlingAs } from "../../../library/sources/reviewed.ts";
import { update } from "../../../library/sources/update.ts";
import { keepArchive } from "../../../library/sources/upload.ts";
import { withRun } from "../../../sync/run/transaction.ts";
import { shellWords } from "../../../system/shell-words.ts";
import * as field from "../fields.ts";
import { hubRoute } from "../route.ts";
import { count, listOf, oneOf, shape, text } from "../schema.ts";
import { problems } from "../shapes.ts";
import { comparison, CONFLICT, conflicts, PROBLEMS, scope, texts } from "./shapes.ts";

const MOST_HITS = 100;

const CHANGE = {
  item: text,
  action: oneOf("create", "update", "repair", "replace", "delete"),
  scope,
  path: text,
  "source?": text,
  "commit?": text,
  "version?": text,
  "step?": text,
  "kept?": texts,
};
const REVIEW = {
  id: text,
  pending: listOf(shape({ ...CHANGE, "texts?": listOf(comparison) })),
  review: listOf(shape({ item: text, sort: oneOf(...SORTS), "file?": text, "line?": count, detail: text })),
  conflicts: listOf(shape({ ...CONFLICT, "texts?": listOf(comparison) })),
  ...PROBLEMS,
};
const done = shape({ "run?": text, done: listOf(shape(CHANGE)), conflicts, ...PROBLEMS });
const side = shape({ source: text, "version?": text });

const source = v.pipe(
  field.text,
  v.description("As for `loadout add`: an address, or the path of a folder or archive"),
);
const reviewed = v.pipe(
  field.text,
  v.description("The id of the review. If anything differs from it, the reply is 409"),
);
const CHOSEN = {
  source,
  items: field.someTexts,
  on_clash: v.optional(v.record(field.text, v.picklist(CHOICES, `one of ${CHOICES.join(", ")}`), "an object")),
};
const UPDATING = {
  items: field.about(field.texts, "By default, all that came from a source"),
  keep: field.about(field.flag, "Where both sides changed the same lines, keep the local ones"),
  force: field.about(field.flag, "Replace local edits"),
};

export const SOURCE_ROUTES = [
  hubRoute({
    id: "listSources",
    method: "GET",
    path: "/api/sources",
    lane: "quick",
    summary: "The items that came from a source, and the marketplaces that are known",
    reply: shape({
      items: listOf(shape({ item: text, scope, source: text, "version?": text, "commit?": text })),
      marketplaces: listOf(shape({ name: text, source: text })),
      errors: problems,
    }),
    handle: ({ host, hubs }) => installedFromSources(host, hubs),
  }),
  hubRoute({
    id: "searchSources",
    method: "GET",
    path: "/api/sources/search",
    lane: "read",
    summary: "Search the MCP registry, the known collections and the marketplaces",
    query: v.strictObject({ text: v.pipe(field.text, v.nonEmpty("some text")) }),
    reply: shape({
      hits: listOf(shape({ kind: text, name: text, description: text, source: text, address: text, "item?": text })),
      warnings: problems,
    }),
    async handle({ host, hubs, query }) {
      const { hits, warnings } = await searchRemote(host, hubs, query.text);
      const withAddresses = hits.slice(0, MOST_HITS).map((hit) => {
        const [, , address = "", item] = shellWords(hit.add).words;
        return { ...hit, address, item };
      });
      return { hits: withAddresses, warnings };
    },
  }),
  hubRoute({
    id: "keepArchive",
    method: "POST",
    path: "/api/sources/archives",
    lane: "read",
    summary: "Keep an archive in the state folder, and give the source to add it by",
    body: v.strictObject({ name: field.text, base64: field.text }),
    reply: shape({ source: text }),
    handle: ({ host, body }) => ({ source: keepArchive(host, body.name, Buffer.from(body.base64, "base64")) }),
  }),
  hubRoute({
    id: "listOffers",
    method: "POST",
    path: "/api/sources/offers",
    lane: "read",
    summary: "Fetch a source, and list what it has",
    body: v.strictObject({ source }),
    reply: shape({
      available: listOf(
        shape({ item: text, kind: text, name: text, description: text, "version?": text, plugins: texts }),
      ),
      ...PROBLEMS,
    }),
    async handle({ host, hubs, body }) {
      const report = await add(host, body.source, { ...hubs, items: [], list: true }, { accept: async () => false });
      return { ...report, available: report.available ?? [] };
    },
  }),
  hubRoute({
    id: "reviewAddition",
    method: "POST",
    path: "/api/sources/review",
    lane: "read",
    summary: "What adding these items would bring in and could run. It changes nothing",
    body: v.strictObject(CHOSEN),
    reply: shape({
      ...REVIEW,
      unchanged: texts,
      clashes: listOf(shape({ id: text, held: side, offered: side, alias: text })),
    }),
    async handle({ host, hubs, body: { source, items, on_clash = {} } }) {
      const clashes: Clash[] = [];
      const settle = settlingAs(on_clash, clashes);
      const report = await reviewOf((accept) =>
        add(host, source, { ...hubs, items, dryRun: true }, { accept, settle }),
      );
      return { ...report, clashes };
    },
  }),
  hubRoute({
    id: "addItems",
    method: "POST",
    path: "/api/sources",
    lane: "write",
    summary: "Add exactly what was reviewed",
    body: v.strictObject({ ...CHOSEN, review: reviewed }),
    reply: done,
    handle({ host, hubs, body: { source, items, on_clash = {}, review } }) {
      const dialogue = { accept: acceptingOnly(review), settle: settlingAs(on_clash) };
      return withRun(host, (watched) => add(watched, source, { ...hubs, items }, dialogue));
    },
  }),
  hubRoute({
    id: "reviewUpdates",
    method: "POST",
    path: "/api/updates/review",
    lane: "read",
    summary: "Ask the sources what is new. It changes nothing",
    body: v.strictObject(UPDATING),
    reply: shape(REVIEW),
    handle: ({ host, hubs, body: { items = [], keep, force } }) =>
      reviewOf((accept) => update(host, { ...hubs, items, keep, force, dryRun: true }, accept)),
  }),
  hubRoute({
    id: "updateItems",
    method: "POST",
    path: "/api/updates",
    lane: "write",
    summary: "Take exactly the updates that were reviewed",
    body: v.strictObject({ ...UPDATING, review: reviewed }),
    reply: done,
    handle: ({ host, hubs, body: { items = [], keep, force, review } }) =>
      withRun(host, (watched) => update(watched, { ...hubs, items, keep, force }, acceptingOnly(review))),
  }),
];
