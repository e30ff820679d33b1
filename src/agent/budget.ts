import type { StatedPrice } from "../hub/stated-prices.ts";
import { dollarsFor, type Served, type Tariff, tariffFor } from "../models/price-list.ts";
import type { Target } from "../models/roster.ts";
import { inputOf } from "../models/token-usage.ts";
import { originIn } from "../models/usage-log.ts";
import { RunError } from "../system/run-errors.ts";
import type { Metered, Run } from "../system/run.ts";
import { cached } from "../system/values.ts";
import { atLimit } from "./ending.ts";
import type { AgentOptions } from "./published.ts";

type Limits = Pick<AgentOptions, "maxTokens" | "maxCost">;

/** What a run has spent, with its subagents, teammates, summaries and skills. */
export class Budget {
  tokens = 0;
  estimates = 0;
  /** Null once a model without a known price has been used. */
  dollars: number | null = 0;
  readonly #limits: Limits;
  readonly #prices: Map<string, StatedPrice>[];
  readonly #tariffs = new Map<string, Tariff | undefined>();

  constructor(limits: Limits, prices: Map<string, StatedPrice>[]) {
    this.#limits = limits;
    this.#prices = prices;
  }

  /** A project's price counts only where no other is known, or it could make a model free and lift the budget. */
  #tariffOf = (served: Served) =>
    cached(this.#tariffs, `${served.provider}/${served.model}`, () =>
      this.#prices.map((stated) => tariffFor(stated, served)).find(Boolean),
    );

  requirePrices(targets: Target[]): void {
    for (const { provider, model } of this.#limits.maxCost === undefined ? [] : targets) {
      const origin = originIn(provider.connection.base_url ?? "");
      if (this.#tariffOf({ provider: provider.name, origin, model })) continue;
      throw new RunError("ConfigError", `no price is known for ${provider.name}/${model}, so no cost can be kept to`, {
        hint: "State it under `prices` in loadout.yaml, or use `--max-tokens`.",
      });
    }
  }

  readonly add = ({ usage, ...served }: Metered): void => {
    if (!usage) return;
    const rates = this.#tariffOf(served)?.ratesAt(Date.now());
    this.tokens += inputOf(usage) + usage.output;
    this.dollars = rates && this.dollars !== null ? this.dollars + dollarsFor(rates, usage) : null;
  };

  /** Our own count, of what no provider has reported. */
  addEstimate(call: Metered, { spent }: Run): void {
    this.add(call);
    this.estimates += 1;
    spent.fresh += call.usage!.fresh;
    spent.output += call.usage!.output;
  }

  /** Throws unless a request with this much input may be sent. */
  admit(tokens: number): void {
    const { maxTokens = Infinity, maxCost } = this.#limits;
    if (this.tokens + tokens > maxTokens) {
      const message = `${this.tokens} of ${maxTokens} tokens are spent, and the next request has ${tokens}`;
      throw atLimit("token_budget", message, "`--max-tokens` sets that.");
    }
    if (maxCost === undefined || (this.dollars ?? Infinity) < maxCost) return;
    const spent =
      this.dollars === null ? "a model with no known price was used" : `$${this.dollars.toFixed(4)} is spent`;
    throw atLimit("cost_budget", `${spent}, and the budget is $${maxCost}`, "`--max-cost` sets that.");
  }
}
