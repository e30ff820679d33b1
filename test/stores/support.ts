import { afterAll, beforeAll, onTestFinished } from "vitest";
import type { Line } from "../../src/models/calling/line.ts";
import { POLICY, type Policy } from "../../src/models/calling/policy.ts";
import { openStore } from "../../src/models/store.ts";
import { redisAddress } from "../../src/system/redis/address.ts";
import { RedisLink } from "../../src/system/redis/link.ts";
import { hostOf } from "../support/host.ts";
import { type Machine, machine } from "../support/machine.ts";
import { type RedisServer, startRedis } from "../support/redis.ts";

export const KEY = "canary-key-7be1d07c55a9";

/** One server for a suite, on which each call of `newUrl` gives a prefix that nobody has used. */
export function suiteRedis() {
  let teams = 0;
  const redis = { server: undefined as unknown as RedisServer, newUrl: () => `${redis.server.url}?prefix=t${++teams}` };
  beforeAll(async () => void (redis.server = await startRedis()));
  afterAll(() => redis.server.remove());
  return redis;
}

/** It tries again soon, and takes no slow test machine for a server that hangs. */
export const eagerLink = (url: string) =>
  new RedisLink(redisAddress({ env: { LOADOUT_REDIS_URL: url } })!, {
    beatMs: 20,
    answerMs: 20_000,
    connectMs: 20_000,
  });

/** The store of one process on a machine of its own: the embedded one if there is no URL. */
export function storeAt(url: string | undefined, policy: Partial<Policy> = {}, m: Machine = machine()) {
  if (url) m.env.LOADOUT_REDIS_URL = url;
  const logged: string[] = [];
  const store = openStore(hostOf(m), {
    log: (line) => logged.push(line),
    policy: { ...POLICY, ...policy },
    redis: url ? eagerLink(url) : undefined,
  });
  onTestFinished(() => store.close());
  return { ...store, m, logged };
}

interface LineKeys {
  model?: string;
  base?: string;
  key?: string;
  hub?: string;
  rate_limit?: { rpm: number; burst?: number };
}

export function lineWith({ model = "m", base = "https://a.example/v1", key = KEY, hub = "/hub", ...rest }: LineKeys) {
  return {
    provider: { name: "a", site: { dir: hub }, connection: rest },
    model,
    origin: `a/${model}`,
    endpoint: { base, key, secrets: [key] },
    account: `a ${base} ${key}`,
  } as Line;
}

export const PATIENT = { timeout: 30_000, interval: 10 };
