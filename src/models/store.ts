import { explain, type Problem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { type RedisLink, redisLinkFor } from "../system/redis/link.ts";
import { localBuckets } from "./calling/bucket.ts";
import { POLICY, type Policy } from "./calling/policy.ts";
import { localTraffic, type Traffic } from "./calling/traffic.ts";
import { sharedBreakers } from "./sharing/breakers.ts";
import { sharedBuckets } from "./sharing/buckets.ts";
import { namesOf } from "./sharing/names.ts";
import { sharedUsage } from "./sharing/usage.ts";
import { type UsageLog, usageLog } from "./usage-log.ts";

/** What a process knows of model calls: embedded, or with `$LOADOUT_REDIS_URL` shared with other processes. */
export interface CallStore {
  redis?: RedisLink;
  traffic: Traffic;
  usage: UsageLog;
  close(): Promise<void>;
}

export interface StoreOptions {
  /** For what happens to providers and to the usage log. */
  log?: (line: string) => void;
  /** Hears once when Redis goes away, and once when it is back. */
  warn?: (line: string) => void;
  policy?: Policy;
  redis?: RedisLink;
}

function tellOfOutages(redis: RedisLink, warn: (line: string) => void): void {
  let wasDown = false;
  redis.watch((fault) => {
    if (fault) warn(`${explain(fault)} Until it is back, rate limits, breakers and caches are not shared.`);
    else if (wasDown) warn(`Redis at ${redis.address.shown} is back, and sharing goes on.`);
    wasDown = fault !== undefined;
  });
}

/** It connects at first use. */
export function openStore(host: Host, options: StoreOptions = {}): CallStore {
  const { log = () => {}, warn = log, policy = POLICY, redis = redisLinkFor(host) } = options;
  const onProblem = ({ path, message }: Problem) => log(`usage is not recorded: ${path}: ${message}`);
  if (!redis) {
    const usage = usageLog(host, onProblem);
    return { traffic: localTraffic(log, policy), usage, close: () => usage.flush() };
  }
  tellOfOutages(redis, warn);
  const buckets = sharedBuckets(redis, policy.longestQueueMs, localBuckets(policy.longestQueueMs));
  const usage = sharedUsage(redis, host, onProblem);
  return {
    redis,
    traffic: {
      breakers: sharedBreakers(redis, policy, log),
      async turn(line, signal) {
        const rate = line.provider.connection.rate_limit;
        return rate && buckets.take(namesOf(line).rate, rate, signal);
      },
    },
    usage,
    async close() {
      usage.stop();
      await usage.flush();
      await redis.close();
    },
  };
}
