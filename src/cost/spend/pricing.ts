import { loadSettings } from "../../hub/load-settings.ts";
import { locateHubs } from "../../hub/locate.ts";
import type { StatedPrice } from "../../hub/stated-prices.ts";
import { ANY_TOOL } from "../../hub/tool-rows.ts";
import { dollarsFor, earlierTariff, makerOf, type Tariff, tariffFor } from "../../models/price-list.ts";
import { Disk } from "../../system/disk.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { groupBy, sumBy } from "../../system/values.ts";
import type { ModelCall } from "./model-call.ts";

/** Where the prices of one provider's model came from. */
export interface PriceSource {
  provider: string | null;
  model: string | null;
  requests: number;
  basis: Tariff["basis"] | "unknown";
  entry: string | null;
  /** For an unknown price: what an earlier version of the model would have cost. It is in no total. */
  earlier?: { entry: string; price: number };
}

export function statedPrices(host: Host, config: string | undefined, problems: Problem[]): Map<string, StatedPrice> {
  const entries = locateHubs(host, { config }).flatMap((site) => {
    const settings = attempt(problems, site.dir, () => loadSettings(site, { disk: new Disk(site.root) }, ANY_TOOL));
    return [...(settings?.prices ?? [])];
  });
  return new Map(entries);
}

/** Sums of fractions end in noise. */
export const rounded = (dollars: number) => Math.round(dollars * 1e9) / 1e9;

const priceOf = (tariff: Tariff | undefined, { at, usage, cacheWriteHour }: ModelCall) =>
  tariff && usage && dollarsFor(tariff.ratesAt(at), usage, cacheWriteHour);

/** Gives each request the price of its own date and, where its transcript names no provider, its model's maker. */
export function addPrices(calls: ModelCall[], stated: Map<string, StatedPrice>): PriceSource[] {
  const groups = groupBy(calls, ({ provider, origin, model }) => `${provider}\0${origin}\0${model}`);
  return [...groups.values()].map((group): PriceSource => {
    const { origin, model, provider = model && makerOf(model) } = group[0]!;
    const tariff = tariffFor(stated, { provider, origin, model });
    for (const call of group) [call.provider, call.price] = [provider, priceOf(tariff, call)];
    const earlier = tariff || !model ? undefined : earlierTariff(model);
    return {
      provider: provider ?? null,
      model: model ?? null,
      requests: group.length,
      basis: tariff?.basis ?? "unknown",
      entry: tariff?.entry ?? null,
      earlier: earlier && { entry: earlier.entry, price: rounded(sumBy(group, (call) => priceOf(earlier, call) ?? 0)) },
    };
  });
}
