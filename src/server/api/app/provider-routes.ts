import * as v from "valibot";
import { apiId } from "../../../hub/items.ts";
import { PROVIDER_TYPES, shownAddress } from "../../../hub/providers.ts";
import { addProvider } from "../../../library/providers/add.ts";
import { KEY_SOURCES, replaceKey } from "../../../library/providers/key.ts";
import { providerRoster } from "../../../library/providers/list.ts";
import { providerOverview, shownProvider } from "../../../library/providers/overview.ts";
import { testProviders } from "../../../library/providers/test.ts";
import { wishOf } from "../../../library/providers/wish.ts";
import { remove } from "../../../library/sources/remove.ts";
import { PRESETS } from "../../../models/presets.ts";
import { withRun } from "../../../sync/run/transaction.ts";
import { LoadoutError, toError } from "../../../system/errors.ts";
import * as field from "../fields.ts";
import { hubRoute } from "../route.ts";
import { count, flag, listOf, oneOf, orNull, shape, text } from "../schema.ts";
import { problems } from "../shapes.ts";
import { PROBLEMS, scope, texts } from "./shapes.ts";

const type = oneOf(...PROVIDER_TYPES);
const store = oneOf("keychain", "file");
const KEY = "The key, which goes to the secret store, or a reference such as ${MY_KEY}";

export const PROVIDER_ROUTES = [
  hubRoute({
    id: "listProviders",
    method: "GET",
    path: "/api/providers",
    lane: "read",
    summary: "The providers, each with where its key comes from and never the key, and the aliases",
    reply: shape({
      providers: listOf(
        shape({
          name: text,
          scope,
          type,
          base_url: text,
          description: text,
          trusted: flag,
          in_use: texts,
          path: text,
          key: shape({ source: oneOf(...KEY_SOURCES), "name?": text, missing: flag }),
          revision: text,
        }),
      ),
      aliases: listOf(shape({ name: text, models: texts, in_use: flag })),
      ...PROBLEMS,
    }),
    handle: ({ host, hubs }) => providerOverview(host, providerRoster(host, hubs)),
  }),
  hubRoute({
    id: "listProviderPresets",
    method: "GET",
    path: "/api/provider-presets",
    lane: "quick",
    summary: "The providers that Loadout knows the address of",
    reply: shape({ presets: listOf(shape({ id: text, name: text, type, base_url: text, "variable?": text })) }),
    handle: () => ({ presets: PRESETS }),
  }),
  hubRoute({
    id: "addProvider",
    method: "POST",
    path: "/api/providers",
    lane: "write",
    summary: "Add a provider, as `provider add` does",
    body: v.strictObject({
      name: field.text,
      preset: v.optional(field.text),
      type: v.optional(v.picklist(PROVIDER_TYPES, PROVIDER_TYPES.join(", "))),
      base_url: v.optional(field.text),
      api_key: field.about(field.text, KEY),
      auth: field.about(field.text, "bearer, or the header that holds the key"),
      header: field.about(field.texts, "Each Name: value"),
    }),
    reply: shape({
      added: listOf(
        shape({
          item: text,
          name: text,
          scope,
          path: text,
          type,
          base_url: text,
          secrets: listOf(shape({ name: text, store })),
        }),
      ),
      ...PROBLEMS,
    }),
    async handle({ host, hubs, body: { name, base_url: baseUrl, api_key: apiKey, ...flags } }) {
      const report = await addProvider(host, wishOf(name, { ...flags, baseUrl, apiKey }), hubs);
      return { ...report, added: report.added.map((one) => ({ ...one, base_url: shownAddress(one.base_url) })) };
    },
  }),
  hubRoute({
    id: "testProvider",
    method: "POST",
    path: "/api/providers/{name}/test",
    lane: "read",
    summary: "Ask a provider for its models, or send one of them a request of a few tokens",
    body: v.strictObject({ model: v.optional(v.pipe(field.text, v.nonEmpty("text"))) }),
    reply: shape({
      name: text,
      "model?": text,
      ok: flag,
      status: orNull(count),
      latency_ms: orNull(count),
      models: orNull(texts),
      "problem?": shape({ kind: text, message: text, "hint?": text }),
    }),
    async handle({ host, hubs, name, body: { model } }) {
      const own = shownProvider(host, hubs, name).name;
      const { probes, errors } = await testProviders(host, [model ? `${own}/${model}` : own], hubs);
      if (!probes[0]) throw toError(errors[0]!);
      return { ...probes[0], problem: probes[0].error };
    },
  }),
  hubRoute({
    id: "replaceProviderKey",
    method: "PUT",
    path: "/api/providers/{name}/key",
    lane: "write",
    summary: "Give a provider another key",
    body: v.strictObject({ api_key: v.pipe(field.text, v.description(KEY)) }),
    reply: shape({ "store?": store, errors: problems }),
    handle: ({ host, hubs, name, body }) => replaceKey(host, hubs, name, body.api_key),
  }),
  hubRoute({
    id: "removeProvider",
    method: "POST",
    path: "/api/providers/{name}/remove",
    lane: "write",
    summary: "Take a provider out of its hub. Its key stays in the secret store, for an undo",
    body: v.strictObject({ revision: v.pipe(field.text, v.description("As GET /api/providers gave it")) }),
    reply: shape({ "run?": text, ...PROBLEMS }),
    handle({ host, hubs, name, body }) {
      const provider = shownProvider(host, hubs, name);
      if (provider.revision !== body.revision)
        throw new LoadoutError("moved", `${apiId(name)} has changed since it was shown, and was not removed`);
      return withRun(host, (watched) => remove(watched, { ...hubs, items: [apiId(provider.name)] }));
    },
  }),
];
