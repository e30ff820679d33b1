import type { Line } from "../../models/calling/line.ts";
import type { Traffic } from "../../models/calling/traffic.ts";
import type { CallStore } from "../../models/store.ts";
import type { Metrics } from "./metrics.ts";

function measuredTraffic(traffic: Traffic, metrics: Metrics): Traffic {
  const { breakers } = traffic;
  async function hold(line: Line) {
    const held = await breakers.hold(line);
    if (held) metrics.noteBreaker(line.provider.name, line.model, held.retryAfterMs ?? 0);
    return held;
  }
  return {
    ...traffic,
    breakers: {
      hold,
      answered: (line) => breakers.answered(line),
      report(line, failure) {
        breakers.report(line, failure);
        // The failure that opens a breaker may be the last call for a while.
        if (failure) void hold(line);
        else metrics.noteBreaker(line.provider.name, line.model, 0);
      },
    },
    async turn(line, signal) {
      const { provider } = line;
      const startedAt = performance.now();
      const roomInMs = await traffic.turn(line, signal);
      if (provider.connection.rate_limit)
        metrics.noteTurn(provider.name, performance.now() - startedAt, roomInMs !== undefined);
      return roomInMs;
    },
  };
}

/** The same store, embedded or in Redis, with what passes through it told to the metrics. */
export function measuredStore(store: CallStore, metrics: Metrics): CallStore {
  const { redis, usage } = store;
  if (redis) metrics.watch({ name: "redis_up", help: "1 while Redis can be used.", read: () => Number(redis.isUp) });
  return {
    ...store,
    traffic: measuredTraffic(store.traffic, metrics),
    usage: {
      ...usage,
      add(record) {
        usage.add(record);
        metrics.noteModelCall(record);
      },
    },
  };
}
