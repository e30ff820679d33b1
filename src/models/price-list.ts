import { calcPrice, findProvider, type ModelPrice, type PriceOptions } from "@pydantic/genai-prices";
import type { StatedPrice } from "../hub/stated-prices.ts";
import { cached } from "../system/values.ts";
import type { Usage } from "./message.ts";
import { earlierVersions, withoutMaker } from "./prices.ts";

/** Who served a request, as far as that is known. */
export interface Served {
  provider?: string;
  origin?: string;
  model?: string;
}

export interface Tariff {
  /** `stated` in a hub, from the `provider`'s own list, or from that of the model's `maker`. */
  basis: "stated" | "provider" | "maker";
  /** The entry of the list, as `provider/model`. */
  entry: string;
  ratesAt(time: number): ModelPrice;
}

/** Some prices change with the time of day, on the hour or the half hour. */
const STEP_MS = 30 * 60_000;
/** The maker's prices say nothing of a model that runs on the user's own machine. */
const LOCAL_RUNNER = /ollama|lm-?studio|llama[.-]?cpp|vllm/i;

function listed(basis: Tariff["basis"], model: string, options: PriceOptions): Tariff | undefined {
  const lookUp = (time: number) => calcPrice({}, model, { ...options, timestamp: new Date(time) });
  const found = lookUp(Date.now());
  // An entry without prices is a free model, or one that comes with a subscription.
  if (!found || (found.model_price.input_mtok === undefined && !model.endsWith(":free"))) return undefined;
  const rates = new Map<number, ModelPrice>();
  const stepOf = (time: number) => (Array.isArray(found.model.prices) ? time - (time % STEP_MS) : 0);
  return {
    basis,
    entry: `${found.provider.id}/${found.model.id}`,
    ratesAt: (time) => cached(rates, stepOf(time), () => lookUp(time)!.model_price),
  };
}

function statedFor(stated: Map<string, StatedPrice>, { provider, model }: Served): Tariff | undefined {
  const entry = [`${provider}/${model}`, `${model}`, `${provider}/*`].find((key) => stated.has(key.toLowerCase()));
  if (entry === undefined) return undefined;
  const { input, output, cache_read, cache_write } = stated.get(entry.toLowerCase())!;
  const rates = { input_mtok: input, output_mtok: output, cache_read_mtok: cache_read, cache_write_mtok: cache_write };
  return { basis: "stated", entry, ratesAt: () => rates };
}

/** From the data that the library bundles; nothing is fetched. Undefined where the price is unknown. */
export function tariffFor(stated: Map<string, StatedPrice>, served: Served): Tariff | undefined {
  const { provider = "", origin, model } = served;
  const own = statedFor(stated, served);
  if (own || !model) return own;
  const seller = (origin && findProvider({ providerApiUrl: origin })) || findProvider({ providerId: provider });
  const sold = seller && listed("provider", model, { providerId: seller.id });
  // A name with a colon is a tag of Ollama's, or a variant with a price of its own.
  return (
    sold ?? (LOCAL_RUNNER.test(provider) || model.includes(":") ? undefined : listed("maker", withoutMaker(model), {}))
  );
}

/** For a model that is newer than the bundled data. */
export const earlierTariff = (model: string): Tariff | undefined =>
  earlierVersions(withoutMaker(model))
    .map((earlier) => listed("maker", earlier, {}))
    .find(Boolean);

export const makerOf = (model: string) => findProvider({ modelId: model.toLowerCase() })?.id;

/** US dollars. The library's own sum checks the whole entry each time, which is too slow for a year of requests. */
export function dollarsFor(
  rates: ModelPrice,
  { fresh, cacheRead, cacheWrite, output }: Usage,
  cacheWriteHour = 0,
): number {
  const rate = (key: string) => {
    const price = rates[key];
    if (typeof price !== "object") return price;
    return price.tiers.findLast(({ start }) => fresh + cacheRead + cacheWrite > start)?.price ?? price.base;
  };
  const input = rate("input_mtok") ?? 0;
  const write = rate("cache_write_mtok") ?? input;
  const forHour = Math.min(cacheWriteHour, cacheWrite);
  const perMillion =
    fresh * input +
    cacheRead * (rate("cache_read_mtok") ?? input) +
    (cacheWrite - forHour) * write +
    forHour * (rate("cache_write_1h_mtok") ?? write) +
    output * (rate("output_mtok") ?? 0);
  return perMillion / 1e6 + (rate("requests_kcount") ?? 0) / 1000;
}
