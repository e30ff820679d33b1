import { calcPrice } from "@pydantic/genai-prices";

/** US dollars for a million input tokens. */
export interface Prices {
  input: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface ModelFacts {
  window?: number;
  prices?: Prices;
  /** The earlier version that these facts are those of, for a model that is newer than the bundled data. */
  pricedAs?: string;
}

const TURNS = 1000;
/** A cache does not outlive a conversation, so one turn in this many is taken to write it afresh. */
const TURNS_PER_CACHE_WRITE = 20;

function lookUp(id: string): ModelFacts | undefined {
  const found = calcPrice({ input_tokens: 1 }, id);
  if (!found) return undefined;
  const [input, cacheRead, cacheWrite] = ["input_mtok", "cache_read_mtok", "cache_write_mtok"].map((key) => {
    const price = found.model_price[key];
    // A higher tier starts only with a very long conversation.
    return typeof price === "object" ? price.base : price;
  });
  return {
    window: found.model.context_window,
    prices: input === undefined ? undefined : { input, cacheRead, cacheWrite },
  };
}

/** `name-5-2-x` gives `name-5-1-x` and `name-5-x`. */
export function earlierVersions(id: string): string[] {
  const [, major, dot, minor, rest] = /^(\D+\d+)([.-])(\d)(?!\d)(.*)$/.exec(id) ?? [];
  const lower = Array.from({ length: Number(minor ?? 0) }, (_, at) => Number(minor) - 1 - at);
  return lower.map((number) => `${major}${number > 0 ? `${dot}${number}` : ""}${rest}`);
}

export const withoutMaker = (model: string) => model.slice(model.lastIndexOf("/") + 1);

/** From the data that the library bundles; nothing is fetched. What it does not know stays undefined. */
export function modelFacts(model: string): ModelFacts {
  const id = withoutMaker(model);
  const known = lookUp(id);
  if (known) return known;
  const pricedAs = earlierVersions(id).find((earlier) => lookUp(earlier));
  return pricedAs === undefined ? {} : { ...lookUp(pricedAs), pricedAs };
}

/** Dollars for sending `tokens` on each of 1,000 turns. */
export function moneyFor(tokens: number, { input, cacheRead, cacheWrite = input }: Prices) {
  const dollars = (price: number) => Math.round((tokens * TURNS * price) / 100) / 10_000;
  const writes = 1 / TURNS_PER_CACHE_WRITE;
  return {
    uncached: dollars(input),
    cached: cacheRead === undefined ? null : dollars(writes * cacheWrite + (1 - writes) * cacheRead),
  };
}
