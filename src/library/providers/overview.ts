import type { Narrowing } from "../../hub/locate.ts";
import { namesIn } from "../../hub/model-choice.ts";
import { shownAddress } from "../../hub/providers.ts";
import { findProvider, type ModelRoster } from "../../models/roster.ts";
import { valueHash } from "../../system/hash.ts";
import type { Host } from "../../system/host.ts";
import { keyOf } from "./key.ts";
import { listProviders, providerRoster } from "./list.ts";

/** As `provider list`, with where each key comes from. It holds no key and no header. */
export function providerOverview(host: Host, roster: ModelRoster) {
  const { providers, choices, aliases, errors, warnings } = listProviders(roster);
  const chosen = choices.flatMap(({ choice }) => (choice ? namesIn(choice) : [])).map((name) => name.toLowerCase());
  return {
    providers: providers.map((listed) => {
      const base_url = shownAddress(listed.base_url);
      const revision = valueHash([listed.path, listed.type, base_url, listed.api_key]);
      return { ...listed, base_url, key: keyOf(host, roster.providers.get(listed.name)!), revision };
    }),
    aliases: [...aliases].map(([name, models]) => ({ name, models, in_use: chosen.includes(name.toLowerCase()) })),
    errors,
    warnings,
  };
}

export function shownProvider(host: Host, options: Narrowing, typed: string) {
  const roster = providerRoster(host, options);
  const { name } = findProvider(roster, typed);
  return providerOverview(host, roster).providers.find((provider) => provider.name === name)!;
}
