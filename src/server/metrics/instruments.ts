import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import { version } from "../../../package.json";
import type { UsageRecord } from "../../models/usage-record.ts";
import type { SpanRecord } from "../../system/trace.ts";
import { LabelValues } from "./labels.ts";
import type { Reading } from "./metrics.ts";

/** From a cached answer to a model that thinks for minutes. */
const SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];
const TOKEN_TYPES = { fresh: "input", cacheRead: "cache_read", cacheWrite: "cache_write", output: "output" } as const;
/** Gauges with a counter's name, which promtool objects to. Each is the sum of another. */
const MISNAMED = ["handles", "requests", "resources"].map((what) => `nodejs_active_${what}_total`);

/** The daemon's metrics. docs/metrics.md lists them. */
export class Instruments {
  readonly #registry = new Registry();
  readonly #values = {
    provider: new LabelValues(),
    model: new LabelValues(),
    server: new LabelValues(),
    skill: new LabelValues(),
  };
  readonly #breakers = new Map<string, { provider: string; model: string; until: number }>();
  #isScraped = false;

  #about = (name: string, help: string, labelNames: string[]) => ({
    name: `loadout_${name}`,
    help,
    labelNames,
    registers: [this.#registry],
  });
  #counter = (name: string, help: string, ...labels: string[]) =>
    new Counter(this.#about(`${name}_total`, help, labels));
  #seconds = (name: string, help: string, ...labels: string[]) =>
    new Histogram({ ...this.#about(`${name}_seconds`, help, labels), buckets: SECONDS });

  readonly #requests = this.#counter("http_requests", "HTTP requests that have ended.", "route", "status");
  readonly #requestTimes = this.#seconds("http_request_duration", "Time until the end of a response.", "route");
  readonly #tokenRequests = this.#counter("token_requests", "Requests of each named token.", "token", "scope");
  readonly #modelCalls = this.#counter("model_requests", "Requests to models.", "provider", "model");
  readonly #modelFailures = this.#counter(
    "model_failures",
    "Requests to models that failed.",
    "provider",
    "model",
    "kind",
  );
  readonly #modelTokens = this.#counter(
    "model_tokens",
    "Tokens as providers report them.",
    "provider",
    "model",
    "type",
  );
  readonly #modelTimes = this.#seconds(
    "model_request_duration",
    "Time until the end of an answer.",
    "provider",
    "model",
  );
  readonly #firstTimes = this.#seconds("model_first_token", "Time until the first content.", "provider", "model");
  readonly #waits = this.#seconds("rate_limit_wait", "Time that requests waited for a rate_limit.", "provider");
  readonly #turnedAway = this.#counter(
    "rate_limit_refusals",
    "Requests that found a rate_limit's queue full.",
    "provider",
  );
  readonly #toolCalls = this.#counter("mcp_calls", "Calls of MCP servers' tools.", "server", "outcome");
  readonly #toolTimes = this.#seconds("mcp_call_duration", "Time that a tool took.", "server");
  readonly #skillRuns = this.#counter("skill_runs", "Calls of callable skills.", "skill", "outcome");
  readonly #skillTimes = this.#seconds("skill_run_duration", "Time that a skill took.", "skill");

  request({
    kind: route,
    status,
    ms,
    scope,
    token,
  }: {
    kind: string;
    status: number;
    ms?: number;
    scope?: string;
    token?: string;
  }): void {
    this.#requests.inc({ route, status });
    if (ms !== undefined) this.#requestTimes.observe({ route }, ms / 1000);
    if (token && scope) this.#tokenRequests.inc({ token, scope });
  }

  #target = (provider: string, model: string, hasAnswered: boolean) => ({
    provider: this.#values.provider.of(provider),
    model: this.#values.model.of(model, hasAnswered),
  });

  modelCall({ provider, model, usage, ms, firstMs, error }: UsageRecord): void {
    const target = this.#target(provider, model, firstMs !== undefined);
    this.#modelCalls.inc(target);
    if (error === undefined) this.#modelTimes.observe(target, ms / 1000);
    else if (error !== "cancelled") this.#modelFailures.inc({ ...target, kind: error });
    if (firstMs !== undefined) this.#firstTimes.observe(target, firstMs / 1000);
    for (const [key, type] of Object.entries(TOKEN_TYPES)) {
      const count = usage?.[key as keyof typeof TOKEN_TYPES] ?? 0;
      if (count > 0 && Number.isFinite(count)) this.#modelTokens.inc({ ...target, type }, count);
    }
  }

  turn(name: string, ms: number, isRefused: boolean): void {
    const provider = this.#values.provider.of(name);
    if (isRefused) this.#turnedAway.inc({ provider });
    else this.#waits.observe({ provider }, ms / 1000);
  }

  /** `until` is by `performance.now()`. */
  breaker(provider: string, model: string, until: number): void {
    const target = this.#target(provider, model, false);
    this.#breakers.set(`${target.provider}/${target.model}`, { ...target, until });
  }

  span({ component, name, method, duration_ms, error, fields = {} }: SpanRecord): void {
    const item = component.slice(component.indexOf("/") + 1);
    const outcome = error || fields.failed ? "error" : fields.cached ? "cached" : "ok";
    if (method === "tools/call") {
      const server = this.#values.server.of(item);
      this.#toolCalls.inc({ server, outcome });
      this.#toolTimes.observe({ server }, duration_ms / 1000);
    } else if (name === "call" && component.startsWith("skill/")) {
      const skill = this.#values.skill.of(item);
      this.#skillRuns.inc({ skill, outcome });
      this.#skillTimes.observe({ skill }, duration_ms / 1000);
    }
  }

  #total({ name, help, labels = [], read }: Reading): void {
    const counter: Counter = new Counter({
      ...this.#about(name, help, labels),
      async collect() {
        const readout = (await read()) ?? [];
        counter.reset();
        if (typeof readout === "number") counter.inc(readout);
        else for (const [of, value] of readout) counter.inc(of, value);
      },
    });
  }

  #gauge({ name, help, labels = [], read }: Reading): void {
    const gauge: Gauge = new Gauge({
      ...this.#about(name, help, labels),
      async collect() {
        const readout = (await read()) ?? [];
        gauge.reset();
        // Without labels, a gauge that is reset says 0.
        gauge.remove({});
        if (typeof readout === "number") gauge.set(readout);
        else for (const [of, value] of readout) gauge.set(of, value);
      },
    });
  }

  /** Watching the event loop wakes the process all day, so that waits for the first scrape. */
  #beginReading(readings: Reading[]): void {
    this.#isScraped = true;
    collectDefaultMetrics({ register: this.#registry });
    for (const name of MISNAMED) this.#registry.removeSingleMetric(name);
    this.#gauge({ name: "build_info", help: "Always 1.", labels: ["version"], read: () => [[{ version }, 1]] });
    this.#gauge({
      name: "breaker_open",
      help: "1 while a model is left alone after failures, a rate limit or an empty account.",
      labels: ["provider", "model"],
      read: () =>
        [...this.#breakers.values()].map(({ until, ...target }) => [target, Number(until > performance.now())]),
    });
    for (const reading of readings) {
      if (reading.isTotal) this.#total(reading);
      else this.#gauge(reading);
    }
  }

  async scrape(readings: Reading[]): Promise<{ type: string; text: string }> {
    if (!this.#isScraped) this.#beginReading(readings);
    return { type: this.#registry.contentType, text: await this.#registry.metrics() };
  }
}
