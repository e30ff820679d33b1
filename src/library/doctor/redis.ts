import { isLoopback } from "../../models/loop.ts";
import { LoadoutError, toProblem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { REDIS_VARIABLE, type RedisAddress, redisAddress } from "../../system/redis/address.ts";
import { answeredWithin, connect, refuseOtherFormat } from "../../system/redis/connecting.ts";
import { faultOf, REDIS_TIMES } from "../../system/redis/link.ts";
import type { Finding, Remark } from "../lint/finding.ts";

/** By `INFO`, since hosted servers refuse `CONFIG`. */
async function settingsOf(address: RedisAddress): Promise<Map<string, string>> {
  const client = await connect(address, REDIS_TIMES.connectMs);
  try {
    const asked = Promise.all([client.info(), client.hget(`${address.prefix}:format`, "version")]);
    const [info, version] = await answeredWithin(REDIS_TIMES.answerMs, asked);
    if (version !== null) refuseOtherFormat(address, version);
    return new Map([...info.matchAll(/^(\w+):(.*?)\r?$/gm)].map(([, key, value]) => [key!, value!]));
  } finally {
    client.disconnect();
  }
}

function remarksOn(settings: Map<string, string>, { options, shown }: RedisAddress): Remark[] {
  const [major = 0, minor = 0] = (settings.get("redis_version") ?? "").split(".").map(Number);
  const [policy, most] = [settings.get("maxmemory_policy"), Number(settings.get("maxmemory"))];
  const checks: [boolean, Remark["severity"], rule: string, message: string, hint: string][] = [
    [major * 100 + minor < 602, "error", "redis", "this Redis is older than 6.2", "Update it."],
    [settings.get("role") === "slave", "error", "redis", "this Redis is a replica", "Name its primary in the URL."],
    [settings.get("cluster_enabled") === "1", "error", "redis", "this Redis is a cluster", "Use a single server."],
    [
      most > 0 && Number(settings.get("used_memory")) >= most,
      "error",
      "redis",
      "this Redis is out of memory",
      "Raise its maxmemory.",
    ],
    [
      policy !== undefined && policy !== "noeviction",
      "warning",
      "redis-eviction",
      "this Redis evicts keys when it is full, and would lose queued runs",
      "Set maxmemory-policy to noeviction.",
    ],
    [
      settings.get("aof_enabled") === "0",
      "warning",
      "redis-persistence",
      "this Redis keeps no append-only file, so a crash loses queued runs",
      "Set appendonly to yes.",
    ],
    [
      !options.tls && !isLoopback(new URL(shown)),
      "warning",
      "redis-plain",
      "the connection to this Redis is not encrypted",
      "Use rediss://, unless the network is private.",
    ],
  ];
  return checks.flatMap(([isSo, severity, rule, message, hint]) => (isSo ? { severity, rule, message, hint } : []));
}

/** The URL, the server behind it and its settings. It writes nothing there. */
export async function checkRedis(host: Host): Promise<Finding[]> {
  const path = REDIS_VARIABLE;
  try {
    const address = redisAddress(host);
    if (!address) return [];
    const settings = await settingsOf(address).catch((error: unknown) => Promise.reject(faultOf(address, error)));
    return remarksOn(settings, address).map((remark) => ({ ...remark, path }));
  } catch (error) {
    if (!(error instanceof LoadoutError)) throw error;
    return [{ ...toProblem(error, path), severity: "error", rule: "redis" }];
  }
}
