import { locateHubs, type Narrowing } from "../../hub/locate.ts";
import { namesIn } from "../../hub/model-choice.ts";
import { shownAddress } from "../../hub/providers.ts";
import { findProvider, modelRoster } from "../../models/roster.ts";
import { catalogueOfAll } from "../../sync/hub-catalogue.ts";
import { valueHash } from "../../system/hash.ts";
import type { Host } from "../../system/host.ts";
import { keyOf } from "./key.ts";
import { listProviders } from "./list.ts";

const rosterHere = (host: Host, options: Narrowing) =>
  modelRoster(host, { ...options, names: catalogueOfAll(host, locateHubs(host, options)) });

/** As `provider list`, with where each key comes from. It holds no key and no header. */
export function providerOverview(host: Host, options: Narrowing) {
  const { providers, choices, aliases, errors, warnings } = listProviders(host, options);
  const roster = rosterHere(host, options);
  const chosen = choices.flatMap(({ choice }) => (choice ? namesIn(choice) : [])).map((name) => name.toLowerCase());
  return {
    providers: providers.flatMap((listed) => {
      const found = roster.providers.get(listed.name);
      const base_url = shownAddress(listed.base_url);
      const revision = valueHash([listed.path, listed.type, base_url, listed.api_key]);
      return found ? { ...listed, base_url, key: keyOf(host, found), revision } : [];
    }),
    aliases: [...aliases].map(([name, models]) => ({ name, models, in_use: chosen.includes(name.toLowerCase()) })),
    errors,
    warnings,
  };
}

export function shownProvider(host: Host, options: Narrowing, typed: string) {
  const { name } = findProvider(rosterHere(host, options), typed);
  return providerOverview(host, options).providers.find((provider) => provider.name === name)!;
}
