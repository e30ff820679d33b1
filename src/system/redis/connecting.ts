import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import { LoadoutError } from "../errors.ts";
import type { RedisAddress } from "./address.ts";

/** The version of everything that Loadout keeps under one prefix, the queue included. */
const REDIS_FORMAT = 1;

/** Rejects if the work takes longer. Its timer keeps the process alive meanwhile, which the socket does not. */
export function answeredWithin<T>(ms: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    // Timers run before reads, so after a stall of our own the answer may be waiting in the socket.
    const timer = setTimeout(() => setImmediate(() => reject(new Error(`no answer within ${ms} ms`))), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** One connection, which neither queues commands nor reconnects, so that none is ever sent late or twice. */
export async function connect({ options }: RedisAddress, patienceMs: number): Promise<Redis> {
  const { Redis } = await import("ioredis");
  const client = new Redis({
    ...options,
    connectionName: "loadout",
    lazyConnect: true,
    retryStrategy: null,
    enableOfflineQueue: false,
    enableReadyCheck: false,
    disconnectTimeout: 0,
    maintNotifications: "disabled",
  });
  // Only the event names the cause; and after a refused SELECT, ioredis would go on in database 0.
  const failed = new Promise<never>((_, reject) => client.on("error", reject));
  try {
    await answeredWithin(patienceMs, Promise.race([failed, client.connect()]));
  } catch (error) {
    client.disconnect();
    throw error;
  }
  client.stream.unref();
  return client;
}

const CHECK = `
local version, era = unpack(redis.call('HMGET', KEYS[1], 'version', 'era'))
if version and version ~= ARGV[1] then return {version, ''} end
if ARGV[3] == 'write' or not (version and era) then
  era = era or ARGV[2]
  redis.call('HSET', KEYS[1], 'version', ARGV[1], 'era', era)
end
return {ARGV[1], era}`;

/**
 * Refuses data of another version, and marks an empty server with ours. It gives the data's era, a name that changes when
 * the server has lost everything. To `write` shows that the server is neither read-only nor full.
 */
export async function checkFormat(client: Redis, address: RedisAddress, mode: "read" | "write"): Promise<string> {
  const reply = await client.eval(CHECK, 1, `${address.prefix}:format`, REDIS_FORMAT, randomUUID(), mode);
  const [version, era] = reply as [string, string];
  refuseOtherFormat(address, version);
  return era;
}

export function refuseOtherFormat({ prefix }: RedisAddress, version: string): void {
  if (version === String(REDIS_FORMAT)) return;
  if (Number(version) > REDIS_FORMAT) {
    const message = `a newer Loadout wrote its data (format ${Number(version)}; this one reads ${REDIS_FORMAT})`;
    throw new LoadoutError("newer-format", message, { hint: "Update Loadout. Nothing in Redis was changed." });
  }
  throw new LoadoutError("invalid", `its key ${prefix}:format is damaged`, { hint: "Delete that key." });
}
