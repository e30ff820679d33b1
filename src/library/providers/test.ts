import { apiNameIn } from "../../hub/items.ts";
import type { Narrowing } from "../../hub/locate.ts";
import { probe } from "../../models/probe.ts";
import { findProvider, type Listed, type ModelRoster, modelsOf, targetsOf } from "../../models/roster.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { uniqueBy } from "../../system/values.ts";
import { providerRoster } from "./list.ts";

function subjectsOf(roster: ModelRoster, word: string): { provider: Listed; model?: string }[] {
  const typed = (roster.providers.has("api") ? undefined : apiNameIn(word)) ?? word;
  const isModel = typed.includes("/") || (!roster.providers.has(typed) && modelsOf(roster, typed)[0] !== typed);
  return isModel ? targetsOf(roster, typed) : [{ provider: findProvider(roster, typed) }];
}

/** Each word is a provider, a model or an alias. Without any, every provider is asked. */
export async function testProviders(host: Host, words: string[], options: Narrowing) {
  const roster = providerRoster(host, options);
  const errors = words.length > 0 ? [] : [...roster.errors];
  const subjects =
    words.length > 0
      ? words.flatMap((word) => attempt(errors, roster.sites[0]!.dir, () => subjectsOf(roster, word)) ?? [])
      : [...roster.providers.values()].map((provider) => ({ provider, model: undefined }));
  if (subjects.length + errors.length === 0)
    throw new LoadoutError("not-found", "there is no provider to test", { hint: "`loadout provider add` adds one." });
  const distinct = uniqueBy(subjects, ({ provider, model }) => `${provider.name}/${model ?? ""}`);
  return { probes: await Promise.all(distinct.map(({ provider, model }) => probe(host, provider, model))), errors };
}
