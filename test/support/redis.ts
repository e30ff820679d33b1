import { Redis } from "ioredis";
import { onTestFinished } from "vitest";
import { type RedisServer, startRedis } from "../../bench/redis-server.mjs";

export { type RedisServer, startRedis };

/** A server that ends with the test. A suite that shares one calls `startRedis` and `remove` itself. */
export async function redisForTest(settings: Record<string, string | number> = {}): Promise<RedisServer> {
  const server = await startRedis(settings);
  onTestFinished(() => server.remove());
  return server;
}

/** Looks at the server, or changes it, behind the product's back. */
export async function inRedis<T>({ url }: Pick<RedisServer, "url">, work: (client: Redis) => Promise<T>): Promise<T> {
  const client = new Redis(url, { retryStrategy: null });
  try {
    return await work(client);
  } finally {
    client.disconnect();
  }
}
